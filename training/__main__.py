"""Rebuild the shipped networks from public handwriting and procedural strokes."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import onnx

from training import datasets
from training.fit import fit
from training.half_precision import save_halved
from training.lessons import LESSONS
from training.workspace import arguments
from village.scanner.recognise.networks import MODELS
from village.tuning import tune_process

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=LESSONS, default=list(LESSONS), help="networks to train")
    parser.add_argument("--further", type=int, metavar="STEPS", help="go on from the shipped weights for this long")
    parser.add_argument("--examples", type=int, default=1, metavar="N", help="make N times the usual examples")
    options = parser.parse_args()
    for source in {LESSONS[name].source for name in options.only}:
        datasets.make(options.data, source, options.examples)
    # `presence` learns from what `cells` says, so it comes after it.
    rounds = ([name for name in options.only if name != "presence"], {"presence"} & set(options.only))
    for names in rounds:
        with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=tune_process) as pool:
            for trained in pool.map(partial(fit, further_steps=options.further), names):
                save_halved(onnx.load(trained), MODELS / f"{trained.stem}.onnx")
