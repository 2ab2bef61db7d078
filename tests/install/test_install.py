"""Installs the build into an empty folder, and uses that copy as another project would."""

import csv
import os
import random
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("COSEN_BIN", ROOT / "build" / "bin")).resolve().parent


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, so that nothing may rely on where it was put."""
    folder = tmp_path_factory.mktemp("install")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def example(prefix):
    build = prefix.parent / "example"
    source = prefix / "share/doc/cosen/examples"
    output_of("cmake", "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", build)
    return build / "classify"


def test_example_trains_a_model_that_the_installed_program_reads(
    prefix, example, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COSEN_CACHE", str(tmp_path / "cache"))
    noise = random.Random(0)
    for name, shade, images in [("dark", 0, 30), ("light", 190, 12)]:
        for folder, count in [(Path("photos", name), images), (Path("new", name), 2)]:
            folder.mkdir(parents=True)
            for index in range(count):
                pixels = bytes(shade + noise.randrange(60) for _ in range(8 * 8))
                (folder / f"{index}.pgm").write_bytes(b"P5 8 8 255\n" + pixels)

    table = output_of(example, "photos", "new")
    labels = [row["label"] for row in csv.DictReader(table.splitlines())]
    assert labels == ["dark", "dark", "light", "light"]
    assert output_of(prefix / "bin/cosen", "predict", "runs/photos", "new") == table


def test_error_reaches_the_program_that_called(example, tmp_path):
    result = subprocess.run([example, "absent", "new"], cwd=tmp_path, capture_output=True)
    assert result.returncode == 1
    assert b"absent" in result.stderr


def test_headers_include_only_each_other_and_the_standard_library(prefix):
    text = "".join(header.read_text() for header in (prefix / "include/cosen").iterdir())
    included = set(re.findall(r"#include (\S+)", text))
    assert {name for name in included if not re.fullmatch(r'<\w+>|"cosen/\w+\.h"', name)} == set()


def test_library_exports_only_its_own_namespace(prefix):
    library = next(prefix.rglob("libcosen.so"))
    symbols = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert symbols
    assert [symbol for symbol in symbols if "5cosen" not in symbol] == []
