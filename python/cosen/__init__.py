"""Trains image classifiers on data where the classes that matter are rare.

    model = cosen.train("photos/", objective="worst-class")
    model.predict("new/")

`cosen.sklearn` has a scikit-learn classifier, and `cosen.torch` a loss for PyTorch.
"""

import os

from cosen import _core
from cosen._errors import DataWarning, Error
from cosen._model import Model, Prediction
from cosen._report import Report
from cosen._verbs import compare, inspect, load, train

__all__ = [
    "DataWarning",
    "Error",
    "Model",
    "Prediction",
    "Report",
    "compare",
    "inspect",
    "load",
    "train",
]
__version__ = _core.version()

# A forked child inherits OpenMP's list of threads but not the threads, and would wait for them.
os.register_at_fork(before=_core.end_idle_threads)
