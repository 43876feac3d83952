"""A case and its tensors, as the harness describes them."""

from dataclasses import dataclass, replace
from typing import Any

from ridgeline.bridge.outcome import Declined


@dataclass(frozen=True)
class Case:
    operation: str
    flops: float
    keys: dict[str, Any]

    @property
    def identity(self) -> tuple[Any, ...]:
        return (self.operation, *self.keys.values())


@dataclass(frozen=True)
class Tensor:
    """Strides count elements."""

    name: str
    role: str
    format: str
    element_bytes: int
    address: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def span_bytes(self) -> int:
        if 0 in self.sizes:
            return 0
        last = sum((size - 1) * stride for size, stride in zip(self.sizes, self.strides, strict=True))
        return (last + 1) * self.element_bytes

    def holds(self, address: int) -> bool:
        return self.address <= address < self.address + self.span_bytes

    def as_bytes(self) -> "Tensor":
        return replace(self, format="u8", element_bytes=1, sizes=(self.span_bytes,), strides=(1,))

    def transposed(self) -> "Tensor":
        return replace(self, sizes=self.sizes[::-1], strides=self.strides[::-1])


def _has_item_axis(details: dict[str, Any], case: Case, batched: bool) -> bool:
    if details["role"] == "offsets" or (details["role"] == "addend" and len(details["sizes"]) == 1):
        return False
    if case.operation != "grouped":
        return batched
    if case.keys["ragged"] == "k":
        return details["role"] in ("addend", "result")
    return bool(details["name"].lower().partition("_")[0] == "b")


def _in_pairs(tensor: Tensor, first_axis: int) -> Tensor:
    """No library has a type of 4 bits, so these are bytes, and the adjacent axis is half as long."""
    adjacent = tensor.strides.index(1, first_axis)
    return replace(
        tensor,
        format="u8",
        element_bytes=1,
        sizes=tuple((size + 1) // 2 if axis == adjacent else size for axis, size in enumerate(tensor.sizes)),
        strides=tuple(1 if axis == adjacent else stride // 2 for axis, stride in enumerate(tensor.strides)),
    )


def read_tensor(details: dict[str, Any], case: Case, batched: bool) -> Tensor:
    """What each group has of its own has the groups as its first axis. `batched` puts the batch there."""
    if details["scattered"]:
        raise Declined("batching=pointers has no form as an array")
    sizes, strides = tuple(details["sizes"]), tuple(details["strides"])
    if has_item_axis := _has_item_axis(details, case, batched):
        sizes, strides = (details["items"], *sizes), (details["batch_stride"], *strides)
    tensor = Tensor(
        name=details["name"].lower(),
        role=details["role"],
        format=details["format"],
        element_bytes=details["bits"] // 8,
        address=details["address"],
        sizes=sizes,
        strides=strides,
    )
    return _in_pairs(tensor, int(has_item_axis)) if details["bits"] == 4 else tensor
