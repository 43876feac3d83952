"""torch._grouped_mm as a baseline. It reads the offsets on the card, and takes groups of any size."""

import ridgeline
import torch
from gating import apply_gate


@ridgeline.kernel(
    name="torch._grouped_mm",
    accepts="grouped type=bf16 layout=nt,nn gate n%8 k%8; grouped type=bf16 layout=tn ragged=k m%8 n%8",
    flags="rounds_early",
    baseline=True,
)
def grouped_mm(
    a: torch.Tensor, b: torch.Tensor, offsets: torch.Tensor, out: torch.Tensor, gate: str
) -> torch.Tensor:
    product = torch._grouped_mm(a, b, offs=offsets[1:])
    if gate == "none":
        return product
    apply_gate(product, out, gate)
    return out
