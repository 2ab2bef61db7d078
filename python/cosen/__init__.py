"""Trains image classifiers on data where the classes that matter are rare."""

from cosen import _core
from cosen._core import Error

__all__ = ["Error"]
__version__ = _core.version()
