"""DeepGEMM as a baseline on Hopper, dense and grouped: pip install sgl-deep-gemm==0.1.4.post1."""

import functools
import itertools
from typing import NamedTuple

import deep_gemm
import ridgeline
import torch
from gating import apply_gate

Scale = torch.Tensor | None


class Padding(NamedTuple):
    """DeepGEMM needs each group to start on a tile. The two maps of rows are None where all do already."""

    group_of_row: torch.Tensor  # -1 for padding
    source_of_row: torch.Tensor | None
    place_of_source: torch.Tensor | None


# Kept for good, since captured graphs go on reading them.
@functools.cache
def padding_for(offsets: tuple[int, ...]) -> Padding:
    tile = deep_gemm.get_mk_alignment_for_contiguous_layout()
    groups: list[int] = []
    sources: list[int] = []
    places: list[int] = []
    for group, (start, end) in enumerate(itertools.pairwise(offsets)):
        spare = (start - end) % tile
        places += range(len(groups), len(groups) + end - start)
        groups += [group] * (end - start) + [-1] * spare
        sources += [*range(start, end), *[start] * spare]
    on_card = functools.partial(torch.tensor, dtype=torch.int32, device="cuda")
    if len(groups) == offsets[-1]:
        return Padding(on_card(groups), None, None)
    return Padding(on_card(groups), on_card(sources), on_card(places))


def gather_rows(matrix: torch.Tensor, rows: torch.Tensor, out: torch.Tensor | None = None) -> torch.Tensor:
    """In words of 8 bytes, which torch moves several times as fast as narrow elements."""
    words = None if out is None else out.view(torch.int64)
    return torch.index_select(matrix.view(torch.int64), 0, rows, out=words).view(matrix.dtype)


def dense(a: torch.Tensor, b: torch.Tensor, a_scale: Scale, b_scale: Scale, out: torch.Tensor) -> None:
    if b_scale is None:
        deep_gemm.bf16_gemm_nt(a, b.mT, out, compiled_dims="nk")
    else:
        deep_gemm.fp8_gemm_nt((a, a_scale), (b.mT, b_scale.mT), out, compiled_dims="nk")


def on_tiles(
    a: torch.Tensor, b: torch.Tensor, a_scale: Scale, b_scale: Scale, out: torch.Tensor, groups: torch.Tensor
) -> None:
    if b_scale is None:
        deep_gemm.m_grouped_bf16_gemm_nt_contiguous(a, b.mT, out, groups)
    else:
        deep_gemm.m_grouped_fp8_gemm_nt_contiguous((a, a_scale), (b.mT, b_scale.mT), out, groups)


def grouped(
    a: torch.Tensor, b: torch.Tensor, a_scale: Scale, b_scale: Scale, out: torch.Tensor, padding: Padding
) -> None:
    groups, sources, places = padding
    if sources is None or places is None:
        on_tiles(a, b, a_scale, b_scale, out, groups)
        return
    padded_scale = None if a_scale is None else a_scale.mT.index_select(1, sources).mT
    padded_out = out.new_empty(len(groups), out.shape[1])
    on_tiles(gather_rows(a, sources), b, padded_scale, b_scale, padded_out, groups)
    gather_rows(padded_out, places, out)


@ridgeline.kernel(
    accepts="gemm type=e4m3 scale=block gate m>=1 n%8 n>=8 k%128 k>=128;"
    "gemm type=bf16 layout=nt,nn gate m>=1 n%8 n>=8 k%8 k>=8;"
    "grouped type=e4m3 scale=block gate m>=1 n%8 n>=8 k%128 k>=128;"
    "grouped type=bf16 layout=nt,nn gate m>=1 n%8 n>=8 k%64 k>=64",
    flags="rounds_early",
    baseline=True,
)
def deepgemm(
    a: torch.Tensor,
    b: torch.Tensor,
    a_scale: Scale,
    b_scale: Scale,
    out: torch.Tensor,
    gate: str,
    host_offsets: tuple[int, ...] | None,
) -> None:
    assert torch.cuda.get_device_capability()[0] == 9, "these scales and layouts are those for Hopper"
    product = out if gate == "none" else out.new_empty(out.shape[0], 2 * out.shape[1])
    if host_offsets is None:
        dense(a, b, a_scale, b_scale, product)
    else:
        grouped(a, b, a_scale, b_scale, product, padding_for(host_offsets))
    if gate != "none":
        apply_gate(product, out, gate)
