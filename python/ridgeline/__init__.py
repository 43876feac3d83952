"""Validates matrix kernels written in Python, and times them beside cuBLAS and cuDNN."""

import importlib
from typing import Any

from ridgeline.command import RidgelineError
from ridgeline.declaration import kernel
from ridgeline.report import Report
from ridgeline.running import check, run

__all__ = ["Report", "RidgelineError", "check", "kernel", "run"]


def __getattr__(name: str) -> Any:
    """These need torch, which the rest of the package does without."""
    if name in ("matmul", "grouped_matmul", "conv"):
        return getattr(importlib.import_module("ridgeline.torch_ops"), name)
    raise AttributeError(f"module 'ridgeline' has no attribute {name!r}")
