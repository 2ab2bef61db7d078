"""Runs the Python examples of each page, in order, in a folder with the files that they name."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# The names that a page's fragments leave to the reader.
GIVEN = {
    "images.md": """
import numpy
from PIL import Image, ImageOps
path, left, top, crop_width, crop_height, width, height = "new/nevus/063.png", 1, 1, 6, 6, 4, 4
""",
    "pretrained.md": "import safetensors.torch, torch; model = torch.nn.Linear(2, 2)",
}


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if examples(page)]


@pytest.mark.filterwarnings("ignore::cosen.DataWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, photos, new_photos, run):
    for folder in (photos, new_photos, run):
        shutil.copytree(folder, folder.name)
    Path("examples.py").write_text("\n".join([GIVEN.get(page.name, ""), *examples(page)]))
    runpy.run_path("examples.py")
