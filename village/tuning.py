"""Settings for the processes that run only our code, such as the command line and its workers.

The settings affect the whole process, so they are never applied to a program that only imports the
package.
"""

import gc
import os
import sys
import warnings

# Python looks for reference cycles after this many new objects. Our imports and searches make many
# objects and almost no cycles, so the default of a few hundred or thousand wastes time.
NEW_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# glibc, the usual C library on Linux, knows each setting of `mallopt` by a number. This setting is
# the size from which a block of memory comes straight from the system and not from the heap. Such a
# block goes back to the system as soon as it is freed.
M_MMAP_THRESHOLD = -3
# This setting of `mallopt` is how much free memory the heap keeps before it gives any back.
M_TRIM_THRESHOLD = -1
# An image that is smaller than this comes from the heap, where its memory can be used again.
MIN_MAPPED_BLOCK_BYTES = 16 * 2**20
# The heap keeps up to this much freed memory for the next photo.
MAX_KEPT_FREE_BYTES = 96 * 2**20


def tune_process() -> None:
    # Our matrices are tiny, so starting threads for them costs more time than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Tesseract's threads wait for each other by spinning, so on a busy computer they make
    # Tesseract many times slower. Tesseract inherits this setting from our process.
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")
    # Pillow warns of odd metadata and of large pictures. We have our own limits and messages.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS)
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """Ask glibc to keep the memory of freed images for the next photo.

    Otherwise the system must hand out that memory again, with a page fault for each page. That
    takes a fifth of the time that is spent on a photo.
    """
    if sys.platform == "linux":
        import ctypes

        # Not every C library on Linux has `mallopt`.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(M_MMAP_THRESHOLD, MIN_MAPPED_BLOCK_BYTES)
            mallopt(M_TRIM_THRESHOLD, MAX_KEPT_FREE_BYTES)
