"""PyTorch's 8-bit GEMMs as a baseline: torch._scaled_mm for fp8, and torch._int_mm for int8."""

import ridgeline
import torch


# cuBLASLt reads B's block scales as if k were padded to a multiple of 512, and torch does not check for that.
@ridgeline.kernel(
    name="torch._scaled_mm",
    accepts="gemm type=e4m3,e5m2 b_type scale=tensor,row acc=f32,fast out=bf16,f16,f32 n%16 k%16;"
    "gemm type=e4m3,e5m2 b_type scale=block out=bf16,f16,f32 n%16 k%512;"
    "gemm type=i8 out=i32 m>=17 n%8 k%8",
    baseline=True,
)
def scaled_mm(
    a: torch.Tensor,
    b: torch.Tensor,
    a_scale: torch.Tensor | None,
    b_scale: torch.Tensor | None,
    out: torch.Tensor,
    acc: str,
) -> None:
    # It has many limits on types, scales and cards, and tells of each by one of these errors.
    try:
        if a_scale is None or b_scale is None:
            torch._int_mm(a, b, out=out)
        else:
            torch._scaled_mm(
                a, b, a_scale, b_scale, out_dtype=out.dtype, use_fast_accum=acc == "fast", out=out
            )
    except (RuntimeError, ValueError) as refusal:
        raise NotImplementedError(refusal) from None
