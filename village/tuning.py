"""Settings for a process of our own: the command line and its workers, never a program that imports the package."""

import gc
import os
import sys
import warnings

# glibc's mallopt parameters.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def tune_process() -> None:
    # The matrices here are tiny: starting threads for them costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pillow warns of odd metadata and of large pictures, for which we have limits and messages of our own.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Imports and searches make many objects and almost no cycles.
    gc.set_threshold(100_000)
    if sys.platform == "linux":
        import ctypes

        # Keeping freed images for the next photo spares faulting their pages in again, a fifth of a photo's time.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(M_MMAP_THRESHOLD, 16 * 2**20)
            mallopt(M_TRIM_THRESHOLD, 96 * 2**20)
