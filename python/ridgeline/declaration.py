"""What a Python kernel says about itself."""

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, overload

LIBRARIES = ("torch", "cupy", "numpy")
# The RL_ flags of kernel.h.
FLAGS = {"transform": 2, "rounds_early": 4, "flushes_subnormals": 8, "saturates": 16}
HOST_OFFSETS = 32


@dataclass(frozen=True)
class Declaration:
    accepts: str = ""
    configs: tuple[Mapping[str, Any], ...] = ()
    pack: Callable[..., Any] | None = None
    arrays: str | None = None
    name: str | None = None
    flags: int = 0
    baseline: bool = False


class Kernel:
    """A function with its declaration. Calling it calls the function."""

    def __init__(self, function: Callable[..., Any], declaration: Declaration) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.declaration = declaration

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)


def _flag_bits(flags: str | Iterable[str]) -> int:
    names = set(flags.split() if isinstance(flags, str) else flags)
    if unknown := names - FLAGS.keys():
        raise ValueError(f"there is no flag {min(unknown)!r}; there are {', '.join(FLAGS)}")
    return sum(FLAGS[name] for name in names)


@overload
def kernel(function: Callable[..., Any], /, **declared: Any) -> Kernel: ...


@overload
def kernel(
    *,
    accepts: str = ...,
    configs: Iterable[Mapping[str, Any]] = ...,
    pack: Callable[..., Any] | None = ...,
    arrays: str | None = ...,
    name: str | None = ...,
    flags: str | Iterable[str] = ...,
    baseline: bool = ...,
) -> Callable[[Callable[..., Any]], Kernel]: ...


def kernel(
    function: Callable[..., Any] | None = None,
    /,
    *,
    accepts: str = "",
    configs: Iterable[Mapping[str, Any]] = (),
    pack: Callable[..., Any] | None = None,
    arrays: str | None = None,
    name: str | None = None,
    flags: str | Iterable[str] = (),
    baseline: bool = False,
    **unknown: Any,
) -> Kernel | Callable[[Callable[..., Any]], Kernel]:
    """Declares a function a kernel, whose parameters are then given by name.

    accepts: the cases that it takes, such as "gemm type=f16,bf16 layout alpha beta k%16".
    configs: keyword arguments for each candidate, the default first.
    pack:    rearranges the weights before each launch, untimed.
    arrays:  "torch", "cupy" or "numpy"; by default the first of these that the file imports.
    name:    what reports call it.
    flags:   any of "rounds_early", "transform", "flushes_subnormals" and "saturates".
    baseline: whether speed-ups are measured against it, as against the vendor's libraries.
    """
    if unknown:
        raise TypeError(f"ridgeline.kernel has no option {min(unknown)!r}")
    if function is not None and not callable(function):
        raise TypeError(f"ridgeline.kernel takes its options by name, as in accepts={function!r}")
    if not isinstance(accepts, str):
        raise TypeError('accepts is one string, such as "gemm layout; conv pad stride"')
    if arrays is not None and arrays not in LIBRARIES:
        raise ValueError(f"arrays is one of {', '.join(LIBRARIES)}, not {arrays!r}")
    listed = tuple(configs)
    if not all(isinstance(config, Mapping) for config in listed):
        raise TypeError('configs is a list of dictionaries, such as [{"BM": 128}, {"BM": 64}]')
    declaration = Declaration(accepts, listed, pack, arrays, name, _flag_bits(flags), baseline)

    def declare(declared: Callable[..., Any]) -> Kernel:
        return Kernel(declared.function if isinstance(declared, Kernel) else declared, declaration)

    return declare if function is None else declare(function)
