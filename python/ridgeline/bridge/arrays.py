"""The harness's memory as torch tensors, CuPy arrays or NumPy arrays."""

import contextlib
import ctypes
import importlib
import importlib.util
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from ridgeline.bridge.case import Tensor
from ridgeline.bridge.outcome import Declined
from ridgeline.declaration import FLAGS

HOST = -1
# torch, NumPy and ml_dtypes agree on these names.
ELEMENT_NAMES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
    "i8": "int8",
    "i32": "int32",
    "u8": "uint8",
}


def _host_memory(tensor: Tensor) -> Any:
    return (ctypes.c_char * tensor.span_bytes).from_address(tensor.address)


class Arrays(ABC):
    """What the bridge needs of an array library."""

    name: str

    def __init__(self, device: int) -> None:
        self.library: Any = importlib.import_module(self.name)
        self.device = device

    def flags(self, element: str) -> int:
        """Of every kernel that is built with this library, on operands of that type."""
        return 0

    @property
    @abstractmethod
    def array_class(self) -> type: ...

    @abstractmethod
    def view(self, tensor: Tensor) -> Any: ...

    @abstractmethod
    def address(self, array: Any) -> int: ...

    @abstractmethod
    def clone(self, array: Any) -> Any: ...

    def element_type(self, number_format: str) -> Any:
        name = ELEMENT_NAMES.get(number_format, number_format)
        if hasattr(self.library, name):
            return getattr(self.library, name)
        try:
            return getattr(importlib.import_module("ml_dtypes"), name)
        except (ImportError, AttributeError):
            raise Declined(f"{self.name} has no type for {number_format} (ml_dtypes adds some)") from None

    def strides(self, array: Any) -> tuple[int, ...]:
        return tuple(stride // array.itemsize for stride in array.strides)

    def bits(self, array: Any) -> Any:
        """The same memory as integers, which every library can copy, fill and compare."""
        return array.view(getattr(self.library, f"int{8 * array.itemsize}"))

    def is_writable(self, array: Any) -> bool:
        return True

    def objection(self, array: Any) -> str:
        """Why an array of the right class is still no finished result, if it is not."""
        return ""

    def plainly(self) -> contextlib.AbstractContextManager[None]:
        """For the bridge's own work on arrays, which nothing of the user's may intercept."""
        return contextlib.nullcontext()


class NumpyArrays(Arrays):
    name = "numpy"

    @property
    def array_class(self) -> type:
        return type(self.library.empty(0))

    def view(self, tensor: Tensor) -> Any:
        element = self.element_type(tensor.format)
        if not tensor.span_bytes:
            return self.library.empty(tensor.sizes, element)
        strides = [stride * tensor.element_bytes for stride in tensor.strides]
        return self.library.ndarray(tensor.sizes, element, _host_memory(tensor), strides=strides)

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def clone(self, array: Any) -> Any:
        return array.copy()

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.writeable)


class CupyArrays(Arrays):
    name = "cupy"

    def flags(self, element: str) -> int:
        return FLAGS["flushes_subnormals"]  # CuPy adds -ftz=true, whatever the options

    @property
    def array_class(self) -> type:
        found: type = self.library.ndarray
        return found

    def view(self, tensor: Tensor) -> Any:
        element, cuda = self.element_type(tensor.format), self.library.cuda
        if not tensor.span_bytes:
            return self.library.empty(tensor.sizes, element)
        memory = cuda.UnownedMemory(tensor.address, tensor.span_bytes, self, self.device)
        strides = tuple(stride * tensor.element_bytes for stride in tensor.strides)
        return self.library.ndarray(tensor.sizes, element, cuda.MemoryPointer(memory, 0), strides)

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def clone(self, array: Any) -> Any:
        return array.copy()


class TorchArrays(Arrays):
    name = "torch"

    def __init__(self, device: int) -> None:
        super().__init__(device)
        torch = self.library
        if device != HOST and not torch.cuda.is_available():
            raise Declined(f"torch {torch.__version__} cannot use the card; --device host runs it on the CPU")
        self.place = torch.device("cpu") if device == HOST else torch.device("cuda", device)
        torch.set_grad_enabled(False)

    def flags(self, element: str) -> int:
        # x86's bf16 instructions flush, and torch uses them where the processor has them.
        return FLAGS["flushes_subnormals"] if self.device == HOST and element == "bf16" else 0

    @property
    def array_class(self) -> type:
        found: type = self.library.Tensor
        return found

    def view(self, tensor: Tensor) -> Any:
        torch, element = self.library, self.element_type(tensor.format)
        if not tensor.span_bytes:
            return torch.empty(tensor.sizes, dtype=element, device=self.place)
        if self.device == HOST:
            memory = torch.frombuffer(_host_memory(tensor), dtype=torch.uint8)
        else:
            interface = {
                "shape": (tensor.span_bytes,),
                "typestr": "|u1",
                "data": (tensor.address, False),
                "version": 2,
            }
            memory = torch.as_tensor(SimpleNamespace(__cuda_array_interface__=interface), device=self.place)
        if memory.data_ptr() != tensor.address:
            raise Declined("torch copied the harness's memory instead of viewing it")
        # Unlike as_strided, this leaves no base tensor for torch.compile to trace.
        empty = torch.empty(0, dtype=element, device=self.place)
        return empty.set_(memory.untyped_storage(), 0, tensor.sizes, tensor.strides)

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def clone(self, array: Any) -> Any:
        return array.clone()

    def strides(self, array: Any) -> tuple[int, ...]:
        return tuple(array.stride())

    def objection(self, array: Any) -> str:
        if array.device != self.place:
            return f"a tensor on {array.device}, not on {self.place}"
        if array.layout != self.library.strided or array.is_neg():
            return "a tensor whose values are yet to be worked out"
        return ""

    @contextlib.contextmanager
    def plainly(self) -> Iterator[None]:
        torch = self.library
        # A result made in inference mode can be written only in it.
        with torch.inference_mode(), torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
            yield


def open_arrays(name: str, device: int) -> Arrays:
    if name == "numpy" and device != HOST:
        raise Declined("NumPy functions run on the CPU: give --device host")
    if name == "cupy" and device == HOST:
        raise Declined("CuPy needs a card, and the device is the host")
    kinds: dict[str, type[Arrays]] = {"torch": TorchArrays, "cupy": CupyArrays, "numpy": NumpyArrays}
    if not importlib.util.find_spec(name):
        raise Declined(f"{sys.executable} has no {name} (--python names another interpreter)")
    return kinds[name](device)
