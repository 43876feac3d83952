"""The harness as a library. src/python/bridge.h describes each function."""

import ctypes
import os
from collections.abc import Callable
from typing import Any

_SERVER = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p)


def _text(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


class Harness:
    def __init__(self, executable: str) -> None:
        self._executable = os.fsencode(executable)
        # PyDLL keeps the interpreter's lock, so that no thread of a kernel gets ahead between two requests.
        self._library: Any = ctypes.PyDLL(
            os.path.join(os.path.dirname(executable), "lib", "modules", "python.so")
        )
        self._library.ridgeline_python_stand_ins.restype = ctypes.c_char_p

    def work(self, server: Callable[[bytes, int, bytes], int]) -> int:
        return int(self._library.ridgeline_python_work(self._executable, _SERVER(server)))

    def explain(self, text: str, cause: str) -> None:
        self._library.ridgeline_python_explain(_text(text), _text(cause))

    def declare(
        self, name: str, accepts: str, versions: str, code_hash: int, interpreted: bool, is_baseline: bool
    ) -> None:
        self._library.ridgeline_python_declare(
            _text(name),
            _text(accepts),
            _text(versions),
            ctypes.c_uint64(code_hash),
            ctypes.c_bool(interpreted),
            ctypes.c_bool(is_baseline),
        )

    def offer(
        self, name: str, notes: str, flags: int, choice: int, tile: tuple[int, ...], packed_bytes: int
    ) -> None:
        self._library.ridgeline_python_offer(
            _text(name), _text(notes), flags, choice, *tile, ctypes.c_size_t(packed_bytes)
        )

    def stand_ins(self) -> bytes | None:
        details: bytes | None = self._library.ridgeline_python_stand_ins()
        return details

    def set_compiling(self, compiling: bool) -> None:
        self._library.ridgeline_python_set_compiling(ctypes.c_bool(compiling))

    def close_gate(self, most_seconds: float) -> None:
        self._library.ridgeline_python_close_gate(ctypes.c_double(most_seconds))

    def open_gate(self) -> None:
        self._library.ridgeline_python_open_gate()

    def wait(self) -> None:
        self._library.ridgeline_python_wait()
