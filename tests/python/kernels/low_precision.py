"""Kernels for the scaled, int4, grouped and three-dimensional cases."""

import itertools

import numpy as np
import ridgeline


def spread(scale, shape, blocks):
    """One value for each element of the operand."""
    rows, columns = (np.arange(size) // block for size, block in zip(shape[-2:], blocks, strict=True))
    return scale[..., np.minimum(rows, scale.shape[-2] - 1), :][..., np.minimum(columns, scale.shape[-1] - 1)]


@ridgeline.kernel(accepts="gemm type=i8 out=i32,f32 layout scale batch")
def int8(a, b, a_scale, b_scale, out, scale):
    a, b = a.astype("f8"), b.astype("f8")
    if scale != "none":
        a *= spread(a_scale, a.shape, (1, 128))
        b *= spread(b_scale, b.shape, (128, 128 if scale == "block" else 1))
    assert (a_scale is None) == (scale == "none")
    out[...] = a @ b


def dequantise(b, b_scale, b_zero, n, k, layout, group_size):
    axis = -2 if layout == "nt" else -1
    pairs = np.stack([b & 15, b >> 4], axis)
    codes = pairs.reshape(-1, n)[:k] if layout == "nt" else pairs.reshape(k, -1)[:, :n]
    zero = 8 if b_zero is None else spread(b_zero, (k, n), (group_size, 1))
    return (codes.astype("f4") - zero) * spread(b_scale, (k, n), (group_size, 1))


@ridgeline.kernel(accepts="gemm b_type=i4 layout=nt,nn group_size zero_points", pack=dequantise)
def int4(a, b, out):
    out[...] = a.astype("f8") @ b


@ridgeline.kernel(pack=lambda b: b.astype("f4"))
def spoils_its_pack(a, b, out):
    out[...] = a.astype("f8") @ b
    b[0, 0] += 1


def by_groups(a, b, out, offsets, ragged):
    for group, (start, end) in enumerate(itertools.pairwise(offsets)):
        if ragged == "m":
            out[start:end] = a[start:end].astype("f8") @ b[group]
        else:
            out[group] = a[:, start:end].astype("f8") @ b[start:end]


@ridgeline.kernel(accepts="grouped layout ragged")
def grouped(a, b, offsets, out, ragged):
    by_groups(a, b, out, offsets.tolist(), ragged)


@ridgeline.kernel(accepts="gemm; grouped layout ragged")
def grouped_on_host(a, b, host_offsets, out, case):
    if host_offsets is None:
        out[...] = a.astype("f8") @ b
    else:
        by_groups(a, b, out, host_offsets, case["ragged"])


@ridgeline.kernel(accepts="conv layout d t pad pad_d stride stride_d pad_h_end pad_w_end pad_d_end")
def any_rank(x, filter, out, stride, pad, pad_end, scale=1):
    padded = np.pad(x.astype("f8"), [(0, 0), (0, 0), *zip(pad, pad_end, strict=True)])
    axes = range(2, x.ndim)
    windows = np.lib.stride_tricks.sliding_window_view(padded, filter.shape[2:], tuple(axes))
    windows = windows[(slice(None), slice(None), *(slice(None, None, step) for step in stride))]
    sums = np.tensordot(windows, filter, ([1, *(axis + len(axes) for axis in axes)], [1, *axes]))
    out[...] = scale * np.moveaxis(sums, -1, 1)


@ridgeline.kernel(baseline=True)
def rival(a, b, out):
    out[...] = a.astype("f8") @ b


def halves_only(a, b):
    if a.dtype != np.float16:
        raise TypeError("no such kernel")
    return (a.astype("f8") @ b).astype(a.dtype)
