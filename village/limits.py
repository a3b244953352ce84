"""The largest inputs that we read.

Each limit is well above what players bring, and is checked before the input is decoded.
"""

# The size of one photo or PDF, whether it is a file of its own or comes in a zip.
MAX_PHOTO_BYTES = 200 * 10**6

# Each of the four limits on pixels keeps the memory for decoding within about 1 GB.
# The biggest phone sensors have 200 megapixels, and a JPEG from such a phone must fit.
MAX_JPEG_PIXELS = 220 * 10**6
# Those phones also save HEIC, with 8 bits a colour and no transparency.
MAX_HEIC_PIXELS = 201 * 10**6
# This limit is for the other formats, such as PNG and TIFF, and for a picture inside a PDF.
MAX_PIXELS = 110 * 10**6
# The decoders of WebP, of AVIF, and of HEIC with more than 8 bits a colour or with transparency
# hold several copies of a picture, so those formats get a lower limit.
MAX_COSTLY_PIXELS = 52 * 10**6

# The number of files in one zip that may be sheets.
MAX_ZIP_FILES = 500
# The size of those files together, once they are unpacked. A small zip can unpack to any size.
MAX_UNZIPPED_BYTES = 1000 * 10**6
# The number of photos of one sheet that are read together, such as a photo after each turn.
MAX_PHOTOS_OF_A_SHEET = 60
# The number of pages in one PDF or TIFF.
MAX_PAGES = 100
# The long side of a PDF's page. A scanner app may give a page one point (1/72 inch) for each pixel
# of the photo, which makes the page metres long.
MAX_PAGE_MM = 4000

# The size of a dice log, and of the text in one form of the web page.
MAX_LOG_BYTES = 64 * 10**3
# The size of a game record.
MAX_RECORD_BYTES = 10 * 10**6
# The number of sheets in one game record.
MAX_RECORD_SHEETS = 2000
# A longer name is cut to this many characters.
MAX_NAME_LENGTH = 200
# The size of a list of names. A school's export has many more columns than we need.
MAX_NAME_LIST_BYTES = 10**6
# The number of names in one list.
MAX_LISTED_NAMES = 500
# The number of pages that `village sheet` puts into one PDF.
MAX_BLANK_PAGES = 1000
# The size of one upload to the web page.
MAX_UPLOAD_BYTES = 40 * 10**6
