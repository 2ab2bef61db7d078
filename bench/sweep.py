"""Time each command on shapes and sizes of data far from the usual, to show what grows too fast."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from turns import COSEN


class Case(NamedTuple):
    images: int
    side: int
    channels: int
    classes: int
    options: str = ""


CASES = [
    Case(100, 28, 1, 2),
    Case(20_000, 8, 1, 2),
    Case(200_000, 8, 1, 2),
    Case(6000, 28, 1, 2),
    Case(6000, 28, 1, 1000),
    Case(6000, 28, 1, 1000, "--method cosen-paper"),
    Case(1000, 75, 3, 10, "--batch-size 1"),
    Case(1000, 75, 3, 10, "--batch-size 7"),
    Case(1000, 75, 3, 10, "--batch-size 256"),
    Case(1000, 75, 3, 10, "--batch-size 256 --threads 1"),
    Case(100, 300, 3, 2, "--model resnet18 --image-size 300 --batch-size 7"),
]


def write_noise(case: Case, path: Path) -> None:
    random = np.random.default_rng(0)
    shape = (case.images, case.side, case.side, case.channels)
    labels = np.arange(case.images) % case.classes
    np.savez(path, x=random.integers(256, size=shape, dtype=np.uint8), y=labels)


def time_commands(case: Case, folder: Path) -> list[str]:
    write_noise(case, folder / "noise.npz")
    cells = []
    for command in (
        "inspect noise.npz",
        f"train noise.npz --weights none --epochs 2 --out run {case.options}",
        "evaluate run noise.npz",
        "predict run noise.npz",
        "export run --out model.onnx",
    ):
        start = time.perf_counter()
        subprocess.run(
            [COSEN, *command.split()],
            cwd=folder,
            env=os.environ | {"COSEN_CACHE": str(folder)},
            check=True,
            capture_output=True,
        )
        cells.append(f"{time.perf_counter() - start:.1f}")
    trained = json.loads((folder / "run/metrics.json").read_text())["images_trained"]
    return [*cells, f"{trained:,}"]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print(
        "| Images | Pixels | Classes | Training options | `inspect` | `train` | `evaluate`"
        " | `predict` | `export` | Images trained |\n|--:|---|--:|---|--:|--:|--:|--:|--:|--:|"
    )
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            cells = time_commands(case, Path(scratch))
        pixels = f"{case.side}, {'grey' if case.channels == 1 else 'colour'}"
        options = f"`{case.options}`" if case.options else ""
        row = [f"{case.images:,}", pixels, f"{case.classes:,}", options, *cells]
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
