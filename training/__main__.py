"""Rebuild the shipped networks from public handwriting and procedural strokes."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from training import datasets
from training.fit import fit
from training.lessons import LESSONS
from training.workspace import arguments
from village.scanner.networks import MODELS

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=LESSONS, default=list(LESSONS), help="networks to train")
    options = parser.parse_args()
    for source in {LESSONS[name].source for name in options.only}:
        datasets.make(options.data, source)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for trained in pool.map(fit, options.only):
            shutil.copy(trained, MODELS)
