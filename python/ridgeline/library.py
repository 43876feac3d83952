"""libridgeline, through ctypes."""

import ctypes
import functools
import os
from ctypes import POINTER, Structure, byref, c_char, c_char_p, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path

from ridgeline.command import RidgelineError, executable

_MEMBERS = ("a", "b", "c", "d", "b1", "c1", "a_scale", "b_scale", "b_zero", "offsets")
_CUDA, _EMULATED = 0, 2


class _Error(Structure):
    _fields_ = (("text", c_char * 1024),)


class _Tensor(Structure):
    """The start of rl_named_tensor."""

    _fields_ = (
        ("name", c_char_p),
        ("role", c_int),
        ("type", c_int),
        ("data", c_void_p),
        ("batch_stride", c_int64),
        ("items", c_void_p),
        ("item_count", c_int64),
        ("item_bytes", c_size_t),
        ("rank", c_int),
        ("sizes", c_int64 * 6),
        ("strides", c_int64 * 6),
    )


@dataclass(frozen=True)
class Layout:
    """How a plan wants a tensor, with the batch as its first axis."""

    sizes: tuple[int, ...]
    strides: tuple[int, ...]


@functools.cache
def _functions() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(Path(executable()).resolve().parent / "lib" / "libridgeline.so"))
    error = POINTER(_Error)
    signatures: dict[str, tuple[type, list[type]]] = {
        "rl_open": (c_void_p, [c_int, error]),
        "rl_load_winners": (c_int, [c_void_p, c_char_p, error]),
        "rl_plan_case": (c_void_p, [c_void_p, c_char_p, error]),
        "rl_release": (c_int, [c_void_p]),
        "rl_workspace_bytes": (c_size_t, [c_void_p]),
        "rl_plan_tensor": (POINTER(_Tensor), [c_void_p, c_char_p]),
        "rl_run": (c_int, [c_void_p, c_void_p, c_void_p, error]),
    }
    for name, (result, arguments) in signatures.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def _failure(error: _Error, status: int) -> RidgelineError:
    return RidgelineError(error.text.decode(errors="replace"), status)


@functools.cache
def _library(card: int | None) -> int:
    error = _Error()
    library: int | None = _functions().rl_open(_EMULATED if card is None else _CUDA, byref(error))
    if not library:
        raise _failure(error, 3)
    winners = os.getenv("RIDGELINE_WINNERS")
    if winners and _functions().rl_load_winners(library, os.fsencode(winners), byref(error)) < 0:
        raise _failure(error, 2)
    return library


class Plan:
    """For the card of that number, which must be the current one; or with None for the emulator."""

    def __init__(self, card: int | None, case: str) -> None:
        self._functions, self._handle, error = _functions(), None, _Error()
        self._handle = self._functions.rl_plan_case(_library(card), case.encode(), byref(error))
        if not self._handle:
            raise _failure(error, 2)
        self.workspace_bytes: int = self._functions.rl_workspace_bytes(self._handle)
        self.layouts: dict[str, Layout] = {}
        for member in _MEMBERS:
            if found := self._functions.rl_plan_tensor(self._handle, member.encode()):
                tensor = found.contents
                self.layouts[member] = Layout(
                    (tensor.item_count if tensor.batch_stride else 1, *tensor.sizes[: tensor.rank]),
                    (tensor.batch_stride, *tensor.strides[: tensor.rank]),
                )

    def __del__(self) -> None:
        self._functions.rl_release(self._handle)

    def run(self, addresses: dict[str, int], workspace: int, stream: int) -> None:
        arguments, error = (c_void_p * (2 + 2 * len(_MEMBERS)))(workspace), _Error()
        for member, address in addresses.items():
            arguments[2 + 2 * _MEMBERS.index(member)] = address
        if self._functions.rl_run(self._handle, arguments, stream, byref(error)) != 0:
            raise _failure(error, 3)
