"""The static site: all that is particular to running the package in a browser. It is built, not shipped.

Read `build.py` first. It writes the site from these parts:

- `packages.toml` pins Pyodide, OpenCV.js, NumPy and the other libraries by checksum, and `packages.py` fetches them.
- `bundle.py` and `under_node/` compile our Python, our templates and the library modules that we use. They also record
  the pages that a first visit shows before the program has arrived.
- `downloads.py` says which files arrive first, and packs the large ones.
- `top/` has the first page, the manifest and the service worker. Its `keep.js` keeps the current version of the site
  and the version before, so that an upgrade is all or nothing.
- `static/` has the scripts. `worker.js` runs the ASGI app, and `host.js` sends the page's requests to that worker.
  `program.js` makes a request wait for the part of the site that it needs, and `download.js` follows the download.
- `inside/` is the Python that runs only in the browser. `program.py` answers each request, and `shelf.py` keeps the
  saved tables in IndexedDB. The rest stands in for the native libraries. A browser has no Pillow and no `tesseract`.

If you add a `cv2` call to `village`, `tests/browser/test_opencv.py` fails until `inside/opencv` has that call too.
If you import a library module that `under_node/modules.toml` leaves out, the build fails and names that module.
"""
