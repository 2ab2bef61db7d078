"""Times Python's calls against the command line, and a one-image call against the C++ call.

PYTHONPATH=build/python build/venv/bin/python bench/python_overhead.py TRAINING_DATA IMAGES
"""

import argparse
import statistics
import subprocess
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import cosen

PROGRAMS = Path(__file__).parents[1] / "build/bin"
RUN = Path("runs/overhead")
REPORT = Path("runs/overhead-evaluation")
KINDS = ["train", "predict", "evaluate", "one-image"]
SIDE = 32
CALLS = 200

Timer = Callable[[], float]


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def program(name: str, *arguments: object) -> bytes:
    command = [str(part) for part in (PROGRAMS / name, *arguments)]
    return subprocess.run(command, capture_output=True, check=True).stdout


def in_turn(first: Timer, second: Timer, rounds: int) -> list[tuple[float, float]]:
    """Alternates the two, so that a slow spell of the machine falls on both."""
    return [(first(), second()) for _ in range(rounds)]


def compare_with_command(arguments: list[object], call: Callable[[], object], rounds: int) -> None:
    pairs = in_turn(
        lambda: timed(lambda: program("cosen", *arguments)), lambda: timed(call), rounds
    )
    theirs, ours = np.median(pairs, axis=0)
    ratio = statistics.median(python / command for command, python in pairs)
    print(f"{arguments[0]}: command {theirs:.2f} s, Python {ours:.2f} s, ratio {ratio:.3f}")


def compare_one_image(run: Path, rounds: int) -> None:
    model = cosen.load(run)
    array = np.full((SIDE, SIDE, 3), 128, np.uint8)

    def median_call(image: np.ndarray | Image.Image) -> Timer:
        return lambda: statistics.median(timed(lambda: model.predict(image)) for _ in range(CALLS))

    def in_cpp() -> float:
        return float(program("one_image", run, SIDE, CALLS))

    for name, timer in [
        ("array", median_call(array)),
        ("PIL", median_call(Image.fromarray(array))),
    ]:
        theirs, ours = 1000 * np.median(in_turn(in_cpp, timer, rounds), axis=0)
        print(f"one image, {name}: C++ {theirs:.3f} ms, Python {ours:.3f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="what to train on, for one epoch")
    parser.add_argument("images", type=Path, help="class folders to predict and evaluate")
    parser.add_argument("--calls", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    data, images = given.data, given.images
    warnings.simplefilter("ignore", cosen.DataWarning)

    def train() -> None:
        cosen.train(data, epochs=1, out=RUN, overwrite=True, verbose=False)

    def evaluate() -> None:
        cosen.load(RUN).evaluate(images, out=REPORT, overwrite=True, verbose=False)

    def predict() -> None:
        cosen.load(RUN).classify(images)

    verbs: dict[str, tuple[list[object], Callable[[], None]]] = {
        "train": ([data, "--epochs", 1, "--out", RUN, "--overwrite"], train),
        "predict": ([RUN, images], predict),
        "evaluate": ([RUN, images, "--out", REPORT, "--overwrite"], evaluate),
    }
    if not (RUN / "model.safetensors").exists():
        train()
    for kind in given.calls:
        if kind == "one-image":
            compare_one_image(RUN, given.rounds)
        else:
            arguments, call = verbs[kind]
            compare_with_command([kind, *arguments], call, given.rounds)


if __name__ == "__main__":
    main()
