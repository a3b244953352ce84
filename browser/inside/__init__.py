"""The Python that runs only inside the browser. `host` is the JavaScript that `static/runtime.js` gives it."""
