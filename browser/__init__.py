"""The static site: all that is particular to running the package in a browser. It is built, not shipped.

Read `build.py` first. It writes the site from these parts:

- `packages.toml` pins Pyodide, OpenCV.js, NumPy and the other libraries by checksum, and `packages.py` fetches them.
- `bundle.py` and `compile.mjs` compile our Python and our templates ahead of time, with Pyodide under Node.js.
- `top/` has the first page, the manifest and the service worker. Its `keep.js` keeps the current version of the site
  and the version before, so that an upgrade is all or nothing.
- `static/` has the scripts. `worker.js` runs the ASGI app, and `host.js` sends the page's requests to that worker.
- `inside/` is the Python that runs only in the browser. `program.py` answers each request, and `shelf.py` keeps the
  saved tables in IndexedDB. The rest stands in for the native libraries. A browser has no Pillow and no `tesseract`.

If you add a `cv2` call to `village`, `tests/browser/test_opencv.py` fails until `inside/opencv` has that call too.
"""
