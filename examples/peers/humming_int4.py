"""Humming's GEMM with int4 weights as a baseline: pip install humming-kernels==0.1.21.post1.

Its own schedule is mostly stream-K, which adds the slices of a sum in 16 bits, and so is wrong for acc=f32.
The others do without, two of them with other tiles. --verbose prints the time of each.
"""

import functools
from typing import Any

import ridgeline
import torch
from humming import ops
from humming.forward import humming_forward
from humming.schema import HummingWeightSchema
from humming.transform import prepare_layer_config, transform_humming_tensors
from humming.tune import get_heuristics_config


@functools.cache
def layer_for(n: int, k: int, element: torch.dtype, group_size: int, has_zero_points: bool) -> Any:
    weights = HummingWeightSchema(
        b_dtype="uint4", weight_scale_group_size=group_size, has_zero_point=has_zero_points
    )
    return prepare_layer_config(n, k, weights, torch_dtype=element, device=torch.cuda.current_device())


@functools.cache
def stream_k_locks() -> torch.Tensor:
    card = torch.cuda.current_device()
    return torch.zeros(ops.get_stream_k_locks_numel(card), dtype=torch.int32, device=card)


def as_words(pairs: torch.Tensor) -> torch.Tensor:
    return pairs.contiguous().view(torch.int32)


def repack(
    b: torch.Tensor, b_scale: torch.Tensor, b_zero: torch.Tensor | None, n: int, k: int, group_size: int
) -> tuple[Any, dict[str, torch.Tensor]]:
    layer = layer_for(n, k, b_scale.dtype, group_size, b_zero is not None)
    stored = {"weight": as_words(b.mT), "weight_scale": b_scale.mT.contiguous()}
    if b_zero is not None:
        zeros = b_zero.view(torch.uint8)
        stored["zero_point"] = as_words(zeros[:, ::2] | zeros[:, 1::2] << 4).mT.contiguous()
    return layer, transform_humming_tensors(layer, stored)


def scheduled(own: dict[str, Any], schedule: str) -> dict[str, Any]:
    if schedule == "own":
        return own
    tuning = {**own, "use_stream_k": False}
    if schedule == "whole_sums":
        return tuning
    rows = own["block_shape"][0]
    assert rows <= 64, "there are enough tiles already"
    # More warps along k make up for the blocks that stream-K would add.
    depth = 256 if rows <= 32 else 128
    tuning.update(block_shape=(rows, 128, depth), warp_shape=(rows, 32, 64), num_stages=4, num_ctas_per_sm=1)
    if schedule == "narrow":
        tuning.update(block_shape=(rows, 64, 256), mma_type="mma")
    return tuning


@ridgeline.kernel(
    name="humming",
    accepts="gemm type=f16,bf16 b_type=i4 group_size=32,64,128 zero_points m>=1 n%256 n>=256 k%256 k>=256",
    configs=[{"schedule": name} for name in ("whole_sums", "deep", "narrow", "own")],
    pack=repack,
    baseline=True,
)
def int4_gemm(
    a: torch.Tensor, b: tuple[Any, dict[str, torch.Tensor]], out: torch.Tensor, schedule: str
) -> None:
    layer, weights = b
    tuning = scheduled(get_heuristics_config(layer, shape_m=a.shape[0]), schedule)
    humming_forward(layer, a, outputs=out, locks=stream_k_locks(), tuning_config=tuning, **weights)
