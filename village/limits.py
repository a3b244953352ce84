"""The largest inputs that are read. Each is well above what players bring, and is checked before decoding."""

MAX_PHOTO_BYTES = 200 * 10**6
# Each keeps memory within about 1 GB. The biggest phone sensors have 200 megapixels, saved as a plain JPEG or HEIC.
MAX_JPEG_PIXELS = 220 * 10**6
MAX_HEIC_PIXELS = 201 * 10**6
MAX_PIXELS = 110 * 10**6
# The decoders of WebP, AVIF and deep or transparent HEIC hold several copies of a picture.
MAX_COSTLY_PIXELS = 52 * 10**6
MAX_ZIP_FILES = 500
MAX_UNZIPPED_BYTES = 1000 * 10**6
MAX_PHOTOS_OF_A_SHEET = 60
MAX_PAGES = 100
# Scanner apps may give a page one point for each pixel of the photo, which makes it metres long.
MAX_PAGE_MM = 4000
MAX_LOG_BYTES = 64 * 10**3
MAX_RECORD_BYTES = 10 * 10**6
MAX_RECORD_SHEETS = 2000
MAX_NAME_LENGTH = 200
MAX_BLANK_PAGES = 1000
MAX_UPLOAD_BYTES = 40 * 10**6
