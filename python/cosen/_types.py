"""What the package's functions take."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike


class Picture(Protocol):
    """A PIL image. Pillow is optional, so its own type cannot be named here."""

    def getexif(self) -> Any: ...  # noqa: ANN401


Path: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Path | ArrayLike | Picture
Inputs: TypeAlias = Input | Iterable[Input]
Labels: TypeAlias = Iterable[object]
Setting: TypeAlias = Path | float | Mapping[Any, float] | Iterable[object] | None
