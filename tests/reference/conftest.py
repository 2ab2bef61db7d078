import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture
def probe() -> Callable[..., None]:
    """Runs probe.cpp's program, from the folder that COSEN_BIN names or else from build/bin."""
    folder = Path(os.environ.get("COSEN_BIN", Path(__file__).parents[2] / "build/bin"))

    def run(*arguments: str | Path) -> None:
        subprocess.run([folder / "reference_probe", *arguments], check=True)

    return run
