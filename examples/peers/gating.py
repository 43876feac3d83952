"""A gate as one fused kernel after the GEMM, for the peers that have none of their own."""

import torch
import triton
import triton.language as tl

BLOCK = 1024


@triton.jit
def _gate(wide, out, n, is_silu: tl.constexpr, block: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    column = tl.program_id(1) * block + tl.arange(0, block)
    inside = column < n
    x = tl.load(wide + row * 2 * n + column, mask=inside).to(tl.float32)
    up = tl.load(wide + row * 2 * n + n + column, mask=inside).to(tl.float32)
    # GELU's tanh form is x times a sigmoid too.
    argument = x if is_silu else 1.5957691216 * (x + 0.044715 * x * x * x)
    tl.store(out + row * n + column, x * tl.sigmoid(argument) * up, mask=inside)


def apply_gate(wide: torch.Tensor, out: torch.Tensor, gate: str) -> None:
    rows, n = out.shape
    _gate[rows, triton.cdiv(n, BLOCK)](wide, out, n, gate == "silu", BLOCK)
