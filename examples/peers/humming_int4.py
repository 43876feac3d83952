"""Humming's GEMM with int4 weights as a baseline: pip install humming-kernels==0.1.21.post1.

Its own choice is often stream-K, which adds the slices of a sum in 16 bits. Where validation finds that
wrong, the faster of the other two schedules counts.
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


@ridgeline.kernel(
    name="humming",
    accepts="gemm type=f16,bf16 b_type=i4 group_size=32,64,128 zero_points m>=1 n%256 n>=256 k%256 k>=256",
    configs=[{"schedule": "own"}, {"schedule": "no_stream_k"}, {"schedule": "batch_invariant"}],
    pack=repack,
    baseline=True,
)
def int4_gemm(
    a: torch.Tensor, b: tuple[Any, dict[str, torch.Tensor]], out: torch.Tensor, schedule: str
) -> None:
    layer, weights = b
    compute = {"use_batch_invariant": schedule == "batch_invariant"}
    tuning = get_heuristics_config(layer, shape_m=a.shape[0], **compute)
    if schedule == "no_stream_k":
        assert tuning.get("use_stream_k", True), "its own choice has no stream-K"
        tuning = {**tuning, "use_stream_k": False}
    humming_forward(
        layer, a, outputs=out, locks=stream_k_locks(), compute_config=compute, tuning_config=tuning, **weights
    )
