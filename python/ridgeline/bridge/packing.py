"""Moves what a kernel's `pack` returns into the harness's guarded memory, which a captured graph reads."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ridgeline.bridge.arrays import Arrays
from ridgeline.bridge.case import Tensor
from ridgeline.bridge.outcome import Crashed

_ALIGNMENT = 256


def _map_arrays(value: Any, arrays: Arrays, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, arrays.array_class):
        return change(value)
    if type(value) is dict:
        return {key: _map_arrays(each, arrays, change) for key, each in value.items()}
    if isinstance(value, tuple | list):
        changed = [_map_arrays(each, arrays, change) for each in value]
        return getattr(value, "_make", type(value))(changed)
    return value


def _arrays_in(packed: Any, arrays: Arrays) -> list[Any]:
    found: list[Any] = []
    _map_arrays(packed, arrays, found.append)
    return found


def _bits_like(array: Any, arrays: Arrays) -> Tensor:
    """With the same strides, unless they repeat elements or run backwards."""
    sizes, strides = tuple(array.shape), arrays.strides(array)
    if any(stride <= 0 for stride in strides):
        strides = (1,)[: len(sizes)]
        for size in reversed(sizes[1:]):
            strides = (strides[0] * size, *strides)
    return Tensor("packed", "operand", f"int{8 * array.itemsize}", array.itemsize, 0, sizes, strides)


def _room(tensor: Tensor) -> int:
    return -(-tensor.span_bytes // _ALIGNMENT) * _ALIGNMENT


def packed_bytes(packed: Any, arrays: Arrays) -> int:
    """At least 1, since to the harness 0 means that there is no pack."""
    return max(1, sum(_room(_bits_like(each, arrays)) for each in _arrays_in(packed, arrays)))


class PackedMemory:
    def __init__(self, arrays: Arrays, address: int, size: int) -> None:
        self._arrays = arrays
        self._free = range(address, address + size)
        self._views: Any = None

    def _allot(self, array: Any) -> Any:
        tensor = replace(_bits_like(array, self._arrays), address=self._free.start)
        if tensor.span_bytes > len(self._free):
            raise Crashed("pack returned larger arrays than in its first call on this case")
        self._free = self._free[_room(tensor) :]
        return self._arrays.view(tensor).view(array.dtype)

    def take(self, packed: Any) -> Any:
        """Gives the same views each time, and anything but arrays as it was the first time."""
        arrays = self._arrays
        if self._views is None:
            self._views = _map_arrays(packed, arrays, self._allot)
        views, given = _arrays_in(self._views, arrays), _arrays_in(packed, arrays)
        if [(each.shape, each.dtype) for each in views] != [(each.shape, each.dtype) for each in given]:
            raise Crashed("pack returned arrays of other shapes or types than in its last call")
        with arrays.plainly():
            for view, array in zip(views, given, strict=True):
                arrays.bits(view)[...] = arrays.bits(array)
        return self._views
