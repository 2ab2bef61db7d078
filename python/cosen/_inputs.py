"""Brings paths, arrays and PIL images into the few forms that the extension takes."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from cosen._errors import Error
from cosen._types import Inputs, Labels

if TYPE_CHECKING:
    from PIL.Image import Image

Plain: TypeAlias = bytes | NDArray[Any]
Samples: TypeAlias = tuple[list[Plain], list[str], list[str]]
Data: TypeAlias = tuple[bytes | Samples, Samples | None, Samples | None]

_READ_IN_PLACE = {np.dtype(name) for name in ("u1", "u2", "i2", "i4", "f4", "f8")}
_PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "I", "F", "I;16", "I;16L", "I;16B")


def is_path(value: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(value, str | os.PathLike)


def holds_images(inputs: object) -> bool:
    """Whether `inputs` are files or pixels, as opposed to a table of numbers or anything else."""
    if is_path(inputs) or _is_picture(inputs):
        return True
    if hasattr(inputs, "__array__"):
        array = np.asarray(inputs)
        if array.ndim > 2:
            return True
        inputs = list(array.flat[:1])
    if not isinstance(inputs, Sequence) or not inputs:
        return False
    return is_path(inputs[0]) or _is_picture(inputs[0]) or np.ndim(inputs[0]) > 1


def plain_inputs(inputs: object) -> list[Plain]:
    """An array's first axis counts its images or vectors. An item of a list is a single one."""
    if is_path(inputs) or _is_picture(inputs):
        return [_plain_item(inputs)]
    if hasattr(inputs, "__array__"):
        array = np.asarray(inputs)
        if array.dtype.kind not in "OU":
            return [_numbers(array)]
        inputs = array[:, 0] if array.shape[1:] == (1,) and is_path(array.flat[0]) else array
    if not isinstance(inputs, Iterable) or isinstance(inputs, bytes):
        raise TypeError(f"Give paths, arrays or PIL images, not {type(inputs).__name__}.")
    return [_plain_item(item) for item in inputs]


def plain_data(
    data: Inputs, labels: Labels | None, groups: Labels | None, options: dict[str, Any]
) -> Data:
    """Takes `val` and `test` out of `options` where they are samples in memory."""
    val, test = (_take_samples(name, options) for name in ("val", "test"))
    if labels is not None:
        return _samples(data, labels, groups), val, test
    if not is_path(data) or groups is not None:
        raise TypeError("Give the labels too, or else only the path of labelled data.")
    return os.fsencode(data), val, test


def _take_samples(name: str, options: dict[str, Any]) -> Samples | None:
    if options.get(name) is None or is_path(options[name]):
        return None
    given = options.pop(name)
    if not isinstance(given, tuple) or len(given) not in (2, 3):
        raise TypeError(f"{name} takes a path, (inputs, labels) or (inputs, labels, groups).")
    return _samples(*given)


def _samples(inputs: Inputs, labels: Labels, groups: Labels | None = None) -> Samples:
    group_names = [] if groups is None else _names(groups, "groups")
    return plain_inputs(inputs), _names(labels, "labels"), group_names


def _names(values: Labels, what: str) -> list[str]:
    """As text. A missing value is empty: no label, or no group."""
    array = np.asarray(values if hasattr(values, "__array__") else list(values), dtype=object)
    if is_path(values) or isinstance(values, Mapping | set) or array.shape[1:] not in ((), (1,)):
        raise Error(f"The {what} must be a list with one for each image or vector.")
    return [name_of(value) for value in array.flat]


def name_of(value: object) -> str:
    """The class or group that a value stands for. 1, 1.0 and "1" are the same one."""
    if hasattr(value, "item"):  # one of NumPy's or PyTorch's scalars
        value = value.item()
    if value is None or (value != value) is not False:  # NaN, or pandas' NA
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def _plain_item(item: object) -> Plain:
    if is_path(item):
        return os.fsencode(item)
    if _is_picture(item):
        if file := _untouched_file(item):
            return file
        item = _pixels(item)
    array = _numbers(np.asarray(item))
    if array.ndim == 0:
        raise TypeError(f"Give paths, arrays or PIL images, not a list of {type(item).__name__}.")
    if array.ndim == 2:
        array = array[..., np.newaxis]
    return array if array.ndim > 3 else array[np.newaxis]


def _numbers(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind not in "buifO":
        raise Error(f"An array of {array.dtype} holds neither images nor feature vectors.")
    native = array.dtype.newbyteorder("=")
    return np.require(array, native if native in _READ_IN_PLACE else np.float32, ["C", "A", "E"])


def _is_picture(value: object) -> TypeGuard["Image"]:
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(value, pillow.Image)


def _untouched_file(picture: "Image") -> bytes | None:
    """The file of a picture that Pillow has opened and not yet decoded.

    cosen reads it on all cores, in full depth, and to the very pixels that the path would give.
    """
    name, file = getattr(picture, "filename", ""), getattr(picture, "fp", None)
    if not (name and file and getattr(picture, "tile", None)) or picture.tell() > 0:
        return None
    drafted = getattr(picture, "decoderconfig", None)
    if drafted or picture.format not in ("JPEG", "MPO", "PNG", "TIFF"):
        return None
    same = os.path.exists(name) and os.path.samestat(os.fstat(file.fileno()), os.stat(name))
    return os.fsencode(name) if same else None


def _pixels(picture: "Image") -> NDArray[Any]:
    from PIL import ImageOps

    picture = ImageOps.exif_transpose(picture)
    if picture.mode not in _PLAIN_MODES or "transparency" in picture.info:
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    return np.asarray(picture)
