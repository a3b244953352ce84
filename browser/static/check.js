// Tells an old browser what it lacks, so this file keeps to the oldest JavaScript.
(function () {
  var wanted = (navigator.languages || [navigator.language]).join().match(/\b(en|fr)\b/);
  document.documentElement.lang = wanted ? wanted[1] : "en";

  function hasModuleWorkers() {
    var asked = false;
    try {
      // No worker starts: reading the option throws first.
      new Worker("check.js", { get type() { asked = true; throw new Error(); } });
    } catch (error) {}
    return asked;
  }

  function has(check) {
    try {
      return Boolean(check());
    } catch (error) {
      return false;
    }
  }

  // A module that only declares the type of a function that returns a vector.
  var WITH_A_VECTOR = window.Uint8Array && new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123]);
  var secure = window.isSecureContext !== false && location.protocol !== "file:";
  var needs = {
    https: secure,
    wasm: has(function () { return WebAssembly.Exception && WebAssembly.validate(WITH_A_VECTOR); }),
    workers: hasModuleWorkers(),
    canvas: has(function () { return window.createImageBitmap && new OffscreenCanvas(1, 1).getContext("2d").roundRect; }),
    storage: !secure || has(function () { return window.indexedDB && navigator.locks; }),
    offline: !secure || has(function () { return navigator.serviceWorker && window.BroadcastChannel; })
  };
  for (var need in needs) {
    if (!needs[need]) document.getElementById("lacking").hidden = document.getElementById("lacks-" + need).hidden = false;
  }
})();
