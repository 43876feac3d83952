import itertools

import ridgeline
import torch

torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False


def with_temporaries(a, b):
    half = a.shape[1] // 2
    return (a[:, :half].float() @ b[:half].float() + a[:, half:].float() @ b[half:].float()).to(a.dtype)


@ridgeline.kernel(pack=lambda b: b.contiguous())
def packed(a, b):
    return a @ b


def synchronises(a, b):
    product = a @ b
    torch.cuda.synchronize()
    return product


def on_default_stream(a, b, out):
    """As an extension does that launches with <<<grid, block>>>."""
    with torch.cuda.stream(torch.cuda.default_stream()):
        torch.mm(a, b, out=out)


@ridgeline.kernel(pack=lambda b: b.clone())
def on_a_copy(a, b, out):
    torch.mm(a, b, out=out)


def in_place(a, b, out):
    torch.mm(a, b, out=out)


@ridgeline.kernel(accepts="grouped type=f32")
def group_by_group(a, b, host_offsets, out):
    for group, (start, end) in enumerate(itertools.pairwise(host_offsets)):
        torch.mm(a[start:end], b[group], out=out[start:end])
