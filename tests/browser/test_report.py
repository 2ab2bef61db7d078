"""Opens the report of a real training run in headless Chromium."""

import json
import os
import random
import struct
import subprocess
import zlib
from html.parser import HTMLParser
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ.get("COSEN_BIN", Path(__file__).parents[2] / "build" / "bin"))
MARKUP = "<img src=x onerror=alert(1)>"
SIDE = 32


class Page(HTMLParser):
    """A page as Chromium built it, and what it wrote to the console meanwhile."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.elements: list[dict[str, str | None]] = []
        self.texts: list[str] = []
        self.text_by_id: dict[str | None, str] = {}
        browser = subprocess.run(
            [
                "chromium",
                "--headless",
                "--no-sandbox",  # The sandbox cannot start as root or in most containers.
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                f"--user-data-dir={file.parent / 'profile'}",
                "--enable-logging=stderr",
                "--dump-dom",
                file.as_uri(),
            ],
            capture_output=True,
            encoding="utf-8",
            check=True,
            timeout=120,
        )
        self.console = [line for line in browser.stderr.splitlines() if ":CONSOLE" in line]
        self.feed(browser.stdout)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append({"tag": tag, **dict(attrs)})

    def handle_data(self, data: str) -> None:
        self.texts.append(data)
        if self.elements:
            self.text_by_id.setdefault(self.elements[-1].get("id"), data)

    def values_of(self, *attributes: str) -> list[str]:
        return [value for e in self.elements for name in attributes if (value := e.get(name))]


def grey_png(brightness: int, noise: random.Random) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(
        b"\0" + bytes(brightness + noise.randrange(128) for _ in range(SIDE)) for _ in range(SIDE)
    )
    header = b"IHDR" + struct.pack(">IIBBBBB", SIDE, SIDE, 8, 0, 0, 0, 0)
    chunks = [header, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


@pytest.fixture(scope="module")
def run(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A run on three classes. Two look the same, so that there are mistakes to show."""
    root = tmp_path_factory.mktemp("report")
    noise = random.Random(0)
    for name, images, brightness in [("dark", 80, 0), ("light", 60, 120), (MARKUP, 40, 120)]:
        folder = root / "photos" / name
        folder.mkdir(parents=True)
        for index in range(images):
            (folder / f"{index}.png").write_bytes(grey_png(brightness, noise))
    options = ["--out", "run", "--epochs", "1", "--weights", "none"]
    subprocess.run(
        [PROGRAMS.resolve() / "cosen", "train", "photos", *options],
        cwd=root,
        env={**os.environ, "COSEN_CACHE": str(root / "cache")},
        check=True,
    )
    return root / "run"


@pytest.fixture(scope="module")
def page(run: Path) -> Page:
    return Page(run / "report.html")


def test_console_is_silent(page: Page) -> None:
    assert page.console == []


def test_nothing_is_requested_from_outside(page: Page) -> None:
    addresses = page.values_of("src", "href")
    assert any(address.startswith("data:image/") for address in addresses)
    assert [address for address in addresses if not address.startswith(("data:", "#"))] == []


def test_a_request_would_be_blocked_and_show_in_the_console(run: Path, tmp_path: Path) -> None:
    altered = tmp_path / "report.html"
    report = (run / "report.html").read_bytes()
    altered.write_bytes(report.replace(b"<main>", b'<main><img src="beside.png">'))
    assert any("beside.png" in line and "Security Policy" in line for line in Page(altered).console)


def test_headline_equals_metrics_json(run: Path, page: Page) -> None:
    metrics = json.loads((run / "metrics.json").read_bytes())
    assert page.text_by_id["headline"] == f"{100 * metrics['balanced_accuracy']:.1f}%"


def test_a_class_named_like_markup_shows_as_text(page: Page) -> None:
    assert MARKUP in page.texts
    assert page.values_of("onerror") == []
