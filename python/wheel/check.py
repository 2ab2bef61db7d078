"""Checks an installed wheel: it trains, reads every format, and uses only its own libraries.

Run it with the Python that holds the wheel. The system's `vips` command writes the pictures.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import cosen

FORMATS = ("jpg", "png", "tif", "webp", "heic", "avif", "gif", "bmp", "ppm", "jp2", "jxl")
SHADES = {"dark": 0, "light": 190}
SIDE = 16
# The C and C++ runtimes, which every Linux has.
RUNTIMES = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z))\.so.*")


def mapped_libraries() -> set[Path]:
    return set(map(Path, re.findall(r"/.*\.so[.\d]*$", Path("/proc/self/maps").read_text(), re.M)))


def write_pictures(folder: Path, name: str, count: int) -> None:
    folder.mkdir(parents=True)
    noise = np.random.default_rng([SHADES[name], count])
    for index in range(count):
        pixels = SHADES[name] + noise.integers(60, size=(SIDE, SIDE, 3), dtype=np.uint8)
        (folder / f"{index}.ppm").write_bytes(b"P6 %d %d 255\n" % (SIDE, SIDE) + pixels.tobytes())


def misread_pictures() -> list[str]:
    for name, count in [("dark", 30), ("light", 12)]:
        write_pictures(Path("photos", name), name, count)
        write_pictures(Path("new", name), name, 1)
        for suffix in FORMATS:
            subprocess.check_call(["vips", "copy", "0.ppm", f"1.{suffix}"], cwd=Path("new", name))
    model = cosen.train("photos", verbose=False)
    return [
        f"{row.path}: {row.problem or f'is taken for {row.label}'}"
        for name in SHADES
        for row in model.classify(sorted(Path("new", name).iterdir()))
        if row.label != name
    ]


def foreign_libraries() -> list[str]:
    """Those that are neither the environment's nor in use by Python and NumPy alone."""
    script = "import ctypes, numpy.random, tempfile; print(open('/proc/self/maps').read())"
    baseline = subprocess.check_output([sys.executable, "-c", script], text=True)
    return [
        f"{library}: is not part of the wheel"
        for library in sorted(mapped_libraries())
        if not library.is_relative_to(Path(sys.prefix).resolve())
        and "lib-dynload" not in library.parts
        and not RUNTIMES.fullmatch(library.name)
        and str(library) not in baseline
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["COSEN_CACHE"] = folder
        if faults := misread_pictures() + foreign_libraries():
            sys.exit("\n".join(faults))
    print(f"The wheel trains, and reads {len(FORMATS)} formats with its own libraries.")


if __name__ == "__main__":
    main()
