"""Times loading with an empty cache beside Pillow in a process pool, on generated files.

    python bench/loading.py build/bin/loading SCRATCH [--counts 1000 10000 100000]

Both sides read every file, stretch it with the same filter and put the pixels into one mapped file.
They take turns, and the ratio is the median over the rounds.
"""

import argparse
import functools
import mmap
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

PHOTO_COUNT = 64
PHOTO_SIZE = (4000, 3000)
SMALL_SIZE = (32, 32)


def make_picture(size: tuple[int, int], seed: int) -> Image.Image:
    """Smooth shapes under fine noise, which compress about as a photo does."""
    random = np.random.default_rng(seed)
    coarse = random.integers(20, 235, (size[1] // 16 + 2, size[0] // 16 + 2, 3), dtype=np.uint8)
    smooth = np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC))
    noise = random.integers(-4, 5, (size[1], size[0], 1), dtype=np.int16)
    return Image.fromarray((smooth + noise).clip(0, 255).astype(np.uint8))


def make_folder(folder: Path, count: int, size: tuple[int, int], suffix: str, kinds: int) -> Path:
    """Fills a folder with `count` files that repeat `kinds` pictures, unless it is there."""
    if not folder.exists():
        folder.mkdir(parents=True)
        for index in range(count):
            path = folder / f"{index}{suffix}"
            if index < kinds:
                make_picture(size, index).save(path, quality=85)
            else:
                path.write_bytes((folder / f"{index % kinds}{suffix}").read_bytes())
    return folder


def time_cosen(program: Path, folder: Path, side: int) -> float:
    with tempfile.TemporaryDirectory(dir=folder.parent) as cache:
        command = [str(program), str(folder), str(side), str(side)]
        # The line of an unreadable file is no number, and stops the benchmark.
        return float(subprocess.check_output(command, env=os.environ | {"COSEN_CACHE": cache}))


def decode_share(store: str, side: int, draft: bool, files: list[tuple[int, str]]) -> None:
    size = side * side * 3
    with open(store, "r+b") as file, mmap.mmap(file.fileno(), 0) as pixels:
        for index, path in files:
            with Image.open(path) as image:
                if draft:
                    image.draft("RGB", (side, side))
                small = image.resize((side, side), Image.Resampling.BILINEAR)
                pixels[index * size : (index + 1) * size] = small.tobytes()


def time_pillow(folder: Path, side: int, draft: bool) -> float:
    files = list(enumerate(str(path) for path in folder.iterdir()))
    cores = len(os.sched_getaffinity(0))
    shares = [files[first::cores] for first in range(cores)]
    with (
        tempfile.NamedTemporaryFile(dir=folder.parent) as store,
        multiprocessing.Pool(cores) as pool,
    ):
        store.truncate(len(files) * side * side * 3)
        start = time.perf_counter()
        pool.map(functools.partial(decode_share, store.name, side, draft), shares)
        return time.perf_counter() - start


def compare(program: Path, folder: Path, side: int, rounds: int, draft: bool = False) -> None:
    times = [
        (time_cosen(program, folder, side), time_pillow(folder, side, draft)) for _ in range(rounds)
    ]
    ours, theirs = (statistics.median(column) for column in zip(*times, strict=True))
    ratio = statistics.median(pillow / cosen for cosen, pillow in times)
    rival = "Pillow with draft" if draft else "Pillow"
    print(f"{folder.name}: cosen {ours:.2f} s, {rival} {theirs:.2f} s, {ratio:.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path)
    parser.add_argument("scratch", type=Path, help="keeps the generated files for the next run")
    parser.add_argument("--counts", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    Image.init()

    photos = make_folder(options.scratch / "12-megapixel-jpeg", PHOTO_COUNT, PHOTO_SIZE, ".jpg", 2)
    for draft in (False, True):
        compare(options.program, photos, 224, options.rounds, draft)
    for count in options.counts:
        for suffix in (".png", ".jpg"):
            name = f"{count}-small-{suffix[1:]}"
            folder = make_folder(options.scratch / name, count, SMALL_SIZE, suffix, 100)
            compare(options.program, folder, SMALL_SIZE[0], options.rounds)


if __name__ == "__main__":
    main()
