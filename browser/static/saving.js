// Handing a file to the player: by the share sheet on a phone, and otherwise as a download.
const URL_KEPT_MS = 60000;

function download(file) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_KEPT_MS);
}

// A computer's share sheet has no way to keep a file.
const hasShareSheetFor = (file) => matchMedia("(pointer: coarse)").matches && navigator.canShare?.({ files: [file] });

export async function save(file) {
  if (!hasShareSheetFor(file)) return download(file);
  try {
    await navigator.share({ files: [file] });
  } catch (error) {
    if (error.name === "AbortError") return;
    // Android refuses a zip only now. In an iPhone's home-screen app a download is a dead end, and the likely cause
    // is that the file took so long that the tap has lapsed.
    if (!navigator.standalone) return download(file);
    const { tell, words } = await import("./toast.js");
    tell(words.notShared, "problem", () => {
      tell("");
      save(file);
    });
  }
}
