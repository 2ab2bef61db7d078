"""Loads every image below a folder, and checks the pixels where the right ones are known.

    python bench/formats.py build/bin/loading FOLDER

PngSuite's expected pixels are read from `json/NAME.json` beside the folder that holds `NAME.png`.
The 8-bit files that Pillow reads are also compared with its result, which checks the resize rule.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

SUFFIXES = {".bmp", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
BACKDROP = np.array([80, 128, 176])
SIDE = 24


def load(program: Path, files: list[Path], size: tuple[int, int]) -> tuple[np.ndarray, set[int]]:
    """The files' pixels, and the positions of those that are unreadable."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "files").mkdir()
        for index, file in enumerate(files):
            (scratch / "files" / f"{index:06}").symlink_to(file.resolve())
        command = [str(program), "files", str(size[0]), str(size[1]), "pixels"]
        environment = os.environ | {"COSEN_CACHE": name}
        lines = subprocess.check_output(command, cwd=name, env=environment, text=True).splitlines()
        pixels = np.fromfile(scratch / "pixels", np.uint8).reshape(-1, size[1], size[0], 3)
    return pixels, {int(line.removeprefix("files/").split(":")[0]) for line in lines[:-1]}


def on_backdrop(rgba: np.ndarray) -> np.ndarray:
    alpha = rgba[..., 3:] / 255
    return alpha * rgba[..., :3] + (1 - alpha) * BACKDROP


def expected_pixels(png: Path) -> Path:
    return png.parent.parent / "json" / f"{png.stem}.json"


def check_pngsuite(program: Path, files: list[Path]) -> bool:
    by_size: dict[tuple[int, int], list[Path]] = {}
    for file in files:
        with Image.open(file) as image:
            by_size.setdefault(image.size, []).append(file)
    wrong = 0
    for size, group in by_size.items():
        for file, pixels in zip(group, load(program, group, size)[0], strict=True):
            rgba = np.array(json.loads(expected_pixels(file).read_text()), float)
            rgba = rgba.reshape(size[1], size[0], 4) / (257 if file.stem.endswith("16") else 1)
            error = np.abs(on_backdrop(rgba) - pixels).max()
            if error > 1:
                wrong += 1
                print(f"{file}: off by {error:.0f}")
    print(f"PngSuite: {len(files) - wrong} of {len(files)} within one level of the expected pixels")
    return wrong == 0


def pillow_pixels(file: Path) -> np.ndarray | None:
    try:
        with Image.open(file) as image:
            if image.mode not in {"1", "L", "P", "RGB"} or image.has_transparency_data:
                return None
            upright = ImageOps.exif_transpose(image).convert("RGB")
            return np.asarray(upright.resize((SIDE, SIDE), Image.Resampling.BILINEAR), float)
    except (OSError, ValueError):
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=lambda text: Path(text).resolve())
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    files = sorted(file for file in options.folder.rglob("*") if file.suffix in SUFFIXES)

    pixels, unreadable = load(options.program, files, (SIDE, SIDE))
    errors = []
    for index, file in enumerate(files):
        if index in unreadable:
            print(f"{file}: unreadable")
        elif (reference := pillow_pixels(file)) is not None:
            errors.append(np.abs(reference - pixels[index]).mean())
            if errors[-1] > 1:
                print(f"{file}: {errors[-1]:.1f} levels from Pillow on average")
    print(f"Read {len(files) - len(unreadable)} of {len(files)} files")
    print(f"Pillow: {sum(error <= 1 for error in errors)} of {len(errors)} within one level")
    known = [file for file in files if expected_pixels(file).exists()]
    raise SystemExit(0 if check_pngsuite(options.program, known) else 1)


if __name__ == "__main__":
    main()
