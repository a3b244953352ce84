"""Build the static site, which runs village inside a browser."""

import argparse
import sys
from pathlib import Path

from browser.build import build
from browser.packages import BuildError


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py site", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new or empty folder, or an earlier build")
    folder = parser.parse_args().output
    try:
        build(folder)
    except BuildError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or folder}: {error.strerror}. Choose a folder that can be written to.")
    print(f"The site is in {folder}. Copy it to any HTTPS file host, or try it at http://localhost:8000 with:")
    print(f'    python3 -m http.server --bind 127.0.0.1 --directory "{folder}"')


main()
