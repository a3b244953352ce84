"""Settings for a process that is all ours, which means the command line and its workers.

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
# The code of glibc's setting for the size from which a block is mapped on its own. Such a block
# goes back to the system as soon as it is freed.
M_MMAP_THRESHOLD = -3
# The code of glibc's setting for how much free memory the heap keeps before it gives any back.
M_TRIM_THRESHOLD = -1
# An image that is smaller than this comes from the heap, where its memory can be used again.
MIN_MAPPED_BLOCK_BYTES = 16 * 2**20
# The heap keeps up to this much freed memory for the next photo.
MAX_KEPT_FREE_BYTES = 96 * 2**20


def tune_process() -> None:
    # Our matrices are tiny, so starting threads for them costs more time than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pillow warns of odd metadata and of large pictures. We have our own limits and messages.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS)
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """Ask glibc to keep the memory of freed images for the next photo.

    Otherwise the system must fault those pages in again, which takes a fifth of a photo's time.
    """
    if sys.platform == "linux":
        import ctypes

        # Not every C library on Linux has `mallopt`.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(M_MMAP_THRESHOLD, MIN_MAPPED_BLOCK_BYTES)
            mallopt(M_TRIM_THRESHOLD, MAX_KEPT_FREE_BYTES)
