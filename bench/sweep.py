"""Time each command and Python call on unusual shapes and sizes, to show what grows too fast."""

import argparse
import json
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from turns import COSEN

import cosen


class Case(NamedTuple):
    images: int
    side: int
    channels: int
    classes: int
    options: dict[str, Any]


CASES = [
    Case(100, 28, 1, 2, {}),
    Case(20_000, 8, 1, 2, {}),
    Case(200_000, 8, 1, 2, {}),
    Case(6000, 28, 1, 2, {}),
    Case(6000, 28, 1, 1000, {}),
    Case(6000, 28, 1, 1000, {"method": "cosen-paper"}),
    Case(1000, 75, 3, 10, {"batch_size": 1}),
    Case(1000, 75, 3, 10, {"batch_size": 7}),
    Case(1000, 75, 3, 10, {"batch_size": 256}),
    Case(1000, 75, 3, 10, {"batch_size": 256, "threads": 1}),
    Case(100, 300, 3, 2, {"model": "resnet18", "image_size": 300, "batch_size": 7}),
]


def as_flags(options: dict[str, Any]) -> str:
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())


def seconds(call: Callable[[], object]) -> str:
    start = time.perf_counter()
    call()
    return f"{time.perf_counter() - start:.1f}"


def time_case(case: Case, folder: Path) -> list[str]:
    """The commands read the images from a file, and Python has them in memory."""
    shape = (case.images, case.side, case.side, case.channels)
    images = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    labels = np.arange(case.images) % case.classes
    np.savez(folder / "noise.npz", x=images, y=labels)
    os.environ["COSEN_CACHE"] = str(folder)
    run = folder / "run"
    options: dict[str, Any] = {"weights": "none", "epochs": 2} | case.options

    def both(command: str, call: Callable[[], object]) -> str:
        words = [str(COSEN), *command.split()]
        shell = seconds(lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True))
        return f"{shell} / {seconds(call)}"

    return [
        both("inspect noise.npz", lambda: cosen.inspect(images, labels, verbose=False)),
        both(
            f"train noise.npz --out run {as_flags(options)}",
            lambda: cosen.train(images, labels, out=folder / "python", verbose=False, **options),
        ),
        both(
            "evaluate run noise.npz",
            lambda: cosen.load(run).evaluate(images, labels, out=folder / "test", verbose=False),
        ),
        both("predict run noise.npz", lambda: cosen.load(run).predict(images)),
        both("export run --out a.onnx", lambda: cosen.load(run).export(folder / "b.onnx")),
        f"{json.loads((run / 'metrics.json').read_text())['images_trained']:,}",
    ]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    warnings.simplefilter("ignore", cosen.DataWarning)
    print(
        "| Images | Pixels | Classes | Training options | `inspect` | `train` | `evaluate`"
        " | `predict` | `export` | Images trained |\n|--:|---|--:|---|--:|--:|--:|--:|--:|--:|"
    )
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            cells = time_case(case, Path(scratch))
        pixels = f"{case.side}, {'grey' if case.channels == 1 else 'colour'}"
        options = f"`{as_flags(case.options)}`" if case.options else ""
        row = [f"{case.images:,}", pixels, f"{case.classes:,}", options, *cells]
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
