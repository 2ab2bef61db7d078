"""Puts the package of the build folder on the path, for the tests and the programs they start."""

import os
import sys
from pathlib import Path

PROGRAMS = Path(os.environ.get("COSEN_BIN", Path(__file__).parents[2] / "build/bin")).resolve()

os.environ["PYTHONPATH"] = str(PROGRAMS.parent / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])
