"""Turns keywords into the command line's flags, whose own code then reads and checks them."""

import difflib
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from cosen import _core
from cosen._inputs import is_path, name_of

Function = TypeVar("Function", bound=Callable[..., Any])


class Keywords:
    """The flags of one verb."""

    def __init__(self, flags: Iterable[_core.Keyword]) -> None:
        self._flags = {name.replace("-", "_"): flag for flag in flags for name in flag.names}

    def names(self) -> list[str]:
        return list(self._flags)

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._flags:
                close = difflib.get_close_matches(name, self._flags, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(self._flags)}."
                raise TypeError(f"No option is named {name}. {hint}")

    def settings(self, options: Mapping[str, object]) -> list[tuple[str, bytes]]:
        """Each flag with its value as it would be typed. None leaves a flag out."""
        self.check(options)
        return [
            (self._flags[name].names[0], os.fsencode(text))
            for name, value in options.items()
            if value is not None
            for text in _typed(name, self._flags[name], value)
        ]

    def document(self, function: Function) -> Function:
        """Adds the flags' help to a function's docstring."""
        lines = [f"    {name}: {flag.help}" for name, flag in self._flags.items()]
        function.__doc__ = "\n".join(
            [inspect.cleandoc(function.__doc__ or ""), "", "Options:", *lines]
        )
        return function


def describe_call(function: str, data: object, options: Mapping[str, object]) -> str:
    """How a report says to repeat a run. It shows nothing of data that lies in memory."""

    def shown(value: object) -> str:
        return repr(os.fspath(value) if is_path(value) else value)

    keywords = (f"{name}={shown(value)}" for name, value in options.items() if value is not None)
    return (
        f"{function}({', '.join([shown(data) if is_path(data) else 'inputs, labels', *keywords])})"
    )


def _typed(name: str, flag: _core.Keyword, value: object) -> list[str]:
    if (flag.kind == _core.Kind.toggle) != isinstance(value, bool | np.bool_):
        wanted = "True or False" if flag.kind == _core.Kind.toggle else flag.value_name
        raise TypeError(f"{name} takes {wanted}, not {value!r}.")
    if flag.kind == _core.Kind.toggle:
        return [""] if value else []
    if is_path(value):
        return [os.fspath(value)]
    if not isinstance(value, Iterable):
        return [name_of(value) + "s" if flag.value_name == "TIME" else str(value)]
    if flag.value_name in ("FILE", "DIR", "FROM"):
        raise TypeError(f"{name} takes a path, not {type(value).__name__}.")
    if isinstance(value, Mapping):
        value = [f"{name_of(key)}={share}" for key, share in value.items()]
    items = [str(item) for item in value]
    return items if flag.kind == _core.Kind.repeated_text else [",".join(items)]


_FLAGS = _core.keywords()
TRAIN = Keywords(_FLAGS["Train"])
COMPARE = Keywords(_FLAGS["Compare"])
INSPECT = Keywords(_FLAGS["Inspect"])
EVALUATE = Keywords(_FLAGS["Evaluate"])
GOAL = Keywords(_FLAGS["Goal"])
