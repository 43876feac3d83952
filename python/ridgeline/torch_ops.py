"""Ridgeline's kernels on torch tensors, as custom operators. They have no gradients."""

import contextlib
import functools
from collections.abc import Sequence

import torch
from torch import Tensor

from ridgeline.library import Layout, Plan

_TYPE_NAMES = {
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float8_e4m3fn: "e4m3",
    torch.float8_e5m2: "e5m2",
    torch.int8: "i8",
    torch.int32: "i32",
}

_plan = functools.lru_cache(maxsize=1024)(Plan)


def _type_name(dtype: torch.dtype) -> str:
    if dtype not in _TYPE_NAMES:
        raise TypeError(f"Ridgeline has no kernels for {dtype}")
    return _TYPE_NAMES[dtype]


def _stored_as(layout: Layout, member: str, tensor: Tensor) -> Tensor:
    """The tensor itself if it lies as the plan wants it, or else a copy."""
    if [size for size in tensor.shape if size != 1] != [size for size in layout.sizes if size != 1]:
        raise ValueError(f"{member} has the shape {tuple(tensor.shape)}, and must have {layout.sizes[1:]}")
    tensor = tensor.reshape(layout.sizes)
    axes = zip(layout.sizes, layout.strides, tensor.stride(), strict=True)
    if tensor.data_ptr() % 16 == 0 and all(size == 1 or wanted == given for size, wanted, given in axes):
        return tensor
    return torch.empty_strided(layout.sizes, layout.strides, dtype=tensor.dtype, device=tensor.device).copy_(
        tensor
    )


def _run(keys: dict[str, object], result: Tensor, **inputs: Tensor | None) -> Tensor:
    if result.numel() == 0:
        return result
    on_card = result.is_cuda
    types = {"c": result.dtype, "a_scale": torch.float32, "b_scale": torch.float32, "offsets": torch.int32}
    with torch.cuda.device(result.device) if on_card else contextlib.nullcontext():
        case = " ".join(str(value) if key == "op" else f"{key}={value}" for key, value in keys.items())
        plan = _plan(result.device.index if on_card else None, case)
        stored = {"d": result}
        for member, tensor in inputs.items():
            if tensor is not None and member in plan.layouts:
                if tensor.device != result.device:
                    raise ValueError(
                        f"{member} is on {tensor.device}, and the first tensor on {result.device}"
                    )
                stored[member] = _stored_as(
                    plan.layouts[member], member, tensor.to(types.get(member, tensor.dtype))
                )
        workspace = torch.empty(plan.workspace_bytes + 255, dtype=torch.uint8, device=result.device)
        addresses = {member: tensor.data_ptr() for member, tensor in stored.items()}
        stream = torch.cuda.current_stream().cuda_stream if on_card else 0
        plan.run(addresses, (workspace.data_ptr() + 255) // 256 * 256, stream)
    return result


def _epilogue_keys(result: Tensor, bias: Tensor | None, activation: str) -> dict[str, object]:
    adds = {} if bias is None else {"beta": 1, "bias": "vector"}
    return {"out": _type_name(result.dtype), "act": activation, **adds}


def _scale_mode(a: Tensor, b: Tensor, a_scale: Tensor | None, b_scale: Tensor | None) -> str:
    if a_scale is None and b_scale is None:
        return "none"
    if a_scale is None or b_scale is None:
        raise ValueError("give both a_scale and b_scale, or neither")
    if a_scale.numel() == a[..., :1, :1].numel() and b_scale.numel() == b[..., :1, :1].numel():
        return "tensor"
    return (
        "row"
        if a_scale.numel() == a[..., :1].numel() and b_scale.numel() == b[..., :1, :].numel()
        else "block"
    )


def _matrix_keys(a: Tensor, b: Tensor, result: Tensor) -> dict[str, object]:
    layout = "".join("t" if each.stride(-2) == 1 and each.stride(-1) != 1 else "n" for each in (a, b))
    keys: dict[str, object] = {"m": a.shape[-2], "n": result.shape[-1], "k": a.shape[-1], "layout": layout}
    keys |= {"type": _type_name(a.dtype), "b_type": _type_name(b.dtype)}
    if a.dtype == torch.float32 and torch.get_float32_matmul_precision() != "highest":
        keys["mul"] = "tf32"
    return keys


def _product(a: Tensor, b: Tensor, batch: Sequence[int], gate: str, out_dtype: torch.dtype | None) -> Tensor:
    if a.shape[-1] != b.shape[-2]:
        raise ValueError(f"cannot multiply the shapes {tuple(a.shape)} and {tuple(b.shape)}")
    columns = b.shape[-1] if gate == "none" else b.shape[-1] // 2
    return a.new_empty(
        (*batch, a.shape[-2], columns), dtype=out_dtype or (a.dtype if a.itemsize > 1 else torch.bfloat16)
    )


def _matmul_result(a: Tensor, b: Tensor, gate: str, out_dtype: torch.dtype | None) -> Tensor:
    if min(a.ndim, b.ndim) < 2 or (min(a.ndim, b.ndim) > 2 and a.shape[:-2] != b.shape[:-2]):
        raise ValueError(f"cannot multiply the shapes {tuple(a.shape)} and {tuple(b.shape)}")
    return _product(a, b, a.shape[:-2] or b.shape[:-2], gate, out_dtype)


@torch.library.custom_op("ridgeline::matmul", mutates_args=())
def matmul(
    a: Tensor,
    b: Tensor,
    bias: Tensor | None = None,
    activation: str = "none",
    gate: str = "none",
    a_scale: Tensor | None = None,
    b_scale: Tensor | None = None,
    out_dtype: torch.dtype | None = None,
) -> Tensor:
    """activation(a @ b + bias). Both have the same batch axes, or one has none."""
    result = _matmul_result(a, b, gate, out_dtype)
    if a.ndim > 2 and b.ndim == 2 and (a_scale is None or a_scale.numel() == 1):
        a = a.flatten(0, -2)
    a, b, a_scale, b_scale = (
        each if each is None or each.ndim < 4 else each.flatten(0, -3) for each in (a, b, a_scale, b_scale)
    )  # type: ignore[assignment]
    keys = {"op": "gemm", **_matrix_keys(a, b, result), **_epilogue_keys(result, bias, activation)}
    if max(a.ndim, b.ndim) > 2:
        keys["batch"] = (a if a.ndim > 2 else b).shape[0]
        keys["shared"] = "a" if a.ndim == 2 else "b" if b.ndim == 2 else "none"
    keys |= {"gate": gate, "scale": _scale_mode(a, b, a_scale, b_scale)}
    return _run(keys, result, a=a, b=b, c=bias, a_scale=a_scale, b_scale=b_scale)


@matmul.register_fake
def _(a, b, bias=None, activation="none", gate="none", a_scale=None, b_scale=None, out_dtype=None):  # type: ignore[no-untyped-def]
    return _matmul_result(a, b, gate, out_dtype)


def _grouped_result(
    a: Tensor, b: Tensor, offsets: Tensor, gate: str, out_dtype: torch.dtype | None
) -> Tensor:
    if a.ndim != 2 or b.ndim not in (2, 3) or offsets.ndim != 1:
        raise ValueError("a must have two axes, b two or three, and offsets one")
    if b.ndim == 3 and offsets.shape[0] != b.shape[0] + 1:
        raise ValueError(f"{b.shape[0]} groups need {b.shape[0] + 1} offsets, from 0 to the rows of a")
    return _product(a, b, () if b.ndim == 3 else (offsets.shape[0] - 1,), gate, out_dtype)


@torch.library.custom_op("ridgeline::grouped_matmul", mutates_args=())
def grouped_matmul(
    a: Tensor,
    b: Tensor,
    offsets: Tensor,
    activation: str = "none",
    gate: str = "none",
    a_scale: Tensor | None = None,
    b_scale: Tensor | None = None,
    out_dtype: torch.dtype | None = None,
) -> Tensor:
    """Rows offsets[g] to offsets[g + 1] of a, times b[g]. If b has two axes, groups divide the sum."""
    result = _grouped_result(a, b, offsets, gate, out_dtype)
    keys = {"op": "grouped", **_matrix_keys(a, b, result), **_epilogue_keys(result, None, activation)}
    keys |= {"groups": offsets.shape[0] - 1, "ragged": "m" if b.ndim == 3 else "k"}
    keys |= {"gate": gate, "scale": _scale_mode(a, b, a_scale, b_scale)}
    return _run(keys, result, a=a, b=b, offsets=offsets, a_scale=a_scale, b_scale=b_scale)


@grouped_matmul.register_fake
def _(a, b, offsets, activation="none", gate="none", a_scale=None, b_scale=None, out_dtype=None):  # type: ignore[no-untyped-def]
    return _grouped_result(a, b, offsets, gate, out_dtype)


def _has_channels_last(x: Tensor) -> bool:
    return x.stride(1) == 1 and not x.is_contiguous()


def _conv_result(
    x: Tensor, weight: Tensor, stride: Sequence[int], padding: Sequence[int], dilation: Sequence[int]
) -> Tensor:
    axes = zip(x.shape[2:], weight.shape[2:], stride, padding, dilation, strict=True)
    sizes = [(size + 2 * pad - gap * (taps - 1) - 1) // step + 1 for size, taps, step, pad, gap in axes]
    if any(size < 1 for size in sizes):
        raise ValueError(
            f"the filter {tuple(weight.shape)} does not fit in the padded input {tuple(x.shape)}"
        )
    if _has_channels_last(x):
        return x.new_empty((x.shape[0], *sizes, weight.shape[0])).movedim(-1, 1)
    return x.new_empty((x.shape[0], weight.shape[0], *sizes))


@torch.library.custom_op("ridgeline::conv", mutates_args=())
def _conv(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    groups: int,
    activation: str,
) -> Tensor:
    result = _conv_result(x, weight, stride, padding, dilation)
    keys: dict[str, object] = {
        "op": "conv",
        "n": x.shape[0],
        "c": x.shape[1],
        "k": weight.shape[0],
        "h": 1,
        "r": 1,
    }
    for axis, (size, taps) in enumerate((("d", "t"), ("h", "r"), ("w", "s"))[5 - x.ndim :]):
        keys |= {size: x.shape[2 + axis], taps: weight.shape[2 + axis], f"stride_{size}": stride[axis]}
        keys |= {f"pad_{size}": padding[axis], f"dilation_{size}": dilation[axis]}
    keys |= {"groups": groups, "layout": "nhwc" if _has_channels_last(x) else "nchw"}
    keys |= {"type": _type_name(x.dtype), "filter_type": _type_name(weight.dtype)}
    return _run(keys | _epilogue_keys(result, bias, activation), result, a=x, b=weight, c=bias)


@_conv.register_fake
def _(x, weight, bias, stride, padding, dilation, groups, activation):  # type: ignore[no-untyped-def]
    return _conv_result(x, weight, stride, padding, dilation)


def conv(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] = 0,
    dilation: int | Sequence[int] = 1,
    groups: int = 1,
    activation: str = "none",
) -> Tensor:
    """As torch's conv1d, conv2d or conv3d, by the axes of x. The result has the memory format of x."""
    if x.ndim not in (3, 4, 5) or weight.ndim != x.ndim:
        raise ValueError("x and weight must both have 3, 4 or 5 axes")
    lists = [
        [each] * (x.ndim - 2) if isinstance(each, int) else list(each) for each in (stride, padding, dilation)
    ]
    result: Tensor = _conv(x, weight, bias, *lists, groups, activation)
    return result
