"""A candidate's first calls on a case, on tensors that stand in for the real ones.

They compile it, show whether it declines, and test that its work is over when the harness takes it to be.
"""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ridgeline.bridge import guard_bands, tampering
from ridgeline.bridge.binding import takes_tuple
from ridgeline.bridge.harness import Harness
from ridgeline.bridge.launch import Launch
from ridgeline.bridge.outcome import BrokeRule, Declined, Problem, problem_of, summary
from ridgeline.bridge.packing import packed_bytes

_ORDINARY_BYTE = 0x3C  # repeated, a modest positive number in every floating-point format
_MOST_WATCHED = 1 << 13  # elements at each end of the result
_HELD_SECONDS, _MOST_HELD_SECONDS = 2e-3, 50e-3
_THREAD_SECONDS, _MOST_THREAD_SECONDS = 10e-3, 2.0


@dataclass
class Rehearsal:
    problem: Problem | None = None
    tuple_has_result: bool = False
    in_other_order: bool = False
    packed_bytes: int = 0


def _fill_inputs(launch: Launch, byte: int) -> None:
    arrays = launch.plugin.arrays
    with arrays.plainly():
        for tensor in launch.tensors:
            if tensor.role not in ("result", "offsets") and tensor.span_bytes:
                arrays.view(tensor.as_bytes())[...] = byte // 16 if tensor.role == "zero_point" else byte


def _ends(array: Any) -> list[Any]:
    first = last = array
    while len(first.shape) > 1:
        first, last = first[0], last[-1]
    return [first[:_MOST_WATCHED], last[-_MOST_WATCHED:]]


def _listed(arrays: list[Any]) -> list[Any]:
    return [value for array in arrays for value in array.tolist()]


def _poison_destination(launch: Launch) -> None:
    with launch.plugin.arrays.plainly():
        launch.plugin.arrays.bits(launch.destination)[...] = -1


def _let_threads_run(earlier: set[threading.Thread]) -> None:
    if threading.active_count() > 2:  # this one, and the one that watches for compiling
        time.sleep(_THREAD_SECONDS)
    deadline = time.monotonic() + _MOST_THREAD_SECONDS
    for thread in set(threading.enumerate()) - earlier:
        if not thread.daemon:
            thread.join(max(0, deadline - time.monotonic()))


def _watch_call(launch: Launch, harness: Harness, hold_inputs: bool) -> tuple[list[int], list[int]]:
    """The ends of the result as the stream has them after the call, and as they are once all is quiet.

    With `hold_inputs`, the inputs are zero for anything that does not wait for the stream.
    """
    arrays = launch.plugin.arrays
    launch.discard()
    _poison_destination(launch)
    _fill_inputs(launch, 0 if hold_inputs else _ORDINARY_BYTE)
    harness.wait()
    if hold_inputs:
        harness.close_gate(_MOST_HELD_SECONDS)
    earlier = set(threading.enumerate())
    try:
        if hold_inputs:
            _fill_inputs(launch, _ORDINARY_BYTE)
        launch.pack()
        launch.ready()
        launch.run()
        with arrays.plainly():
            ends = _ends(arrays.bits(launch.result))
            at_return = [arrays.clone(end) for end in ends]
        if hold_inputs:
            time.sleep(_HELD_SECONDS)
    finally:
        harness.open_gate()
        _let_threads_run(earlier)
        harness.wait()
    with arrays.plainly():
        return _listed(at_return), _listed(ends)


def _insist_on_fresh_result(launch: Launch, harness: Harness, earlier: set[threading.Thread]) -> None:
    """After the first call. Inputs of zero cannot give the same numbers again."""

    def settled_values(result: Any) -> list[Any]:
        _let_threads_run(earlier)
        harness.wait()
        with launch.plugin.arrays.plainly():
            return _listed(_ends(result))

    # Held, so that a result which is never written does not get the same memory, and look cached.
    first = launch.hand_over()
    values = settled_values(first)
    _poison_destination(launch)
    _fill_inputs(launch, 0)
    harness.wait()
    launch.pack()
    launch.ready()
    launch.run()
    is_unchanged = settled_values(launch.result) == values
    # Every bit set, which is NaN or -1, means that nothing was written.
    if is_unchanged and all(math.isfinite(value) and value not in (0, -1) for value in values):
        raise BrokeRule("inputs of zero gave the result of the call before", "it caches its answer")
    launch.poison(first)


def _insist_on_order(launch: Launch, harness: Harness, on_card: bool) -> None:
    def finished(hold_inputs: bool) -> list[int]:
        at_return, at_last = _watch_call(launch, harness, hold_inputs)
        if at_return != at_last:
            raise BrokeRule(
                "its result was still being written after the call had ended",
                "it leaves work to another stream or thread, and does not wait for it",
            )
        return at_last

    # The call without the gate also loads the bridge's own kernels, which would wait for the gate.
    if 0 not in finished(False) and on_card and 0 in finished(True) and 0 not in finished(False):
        raise BrokeRule(
            "it read its inputs before the stream that it was given had written them",
            "it works on another stream, which does not wait for the one that it was given",
        )


def _is_in_other_order(launch: Launch) -> bool:
    def order(array: Any) -> list[int]:
        strides = launch.plugin.arrays.strides(array)
        return sorted(
            (axis for axis, size in enumerate(array.shape) if size > 1), key=lambda axis: strides[axis]
        )

    return order(launch.result) != order(launch.destination)


def _first_call(launch: Launch, harness: Harness) -> None:
    _fill_inputs(launch, _ORDINARY_BYTE)
    harness.wait()
    launch.pack()
    launch.ready()
    with guard_bands.guarding(launch.plugin.arrays) as blocks:
        launch.run()
    harness.wait()
    guard_bands.insist_intact(launch.plugin.arrays, blocks)


def _lacks_item(error: Exception) -> bool:
    return str(error).startswith(("not enough values to unpack", "tuple index out of range"))


def _hint(launch: Launch, error: BaseException) -> str:
    is_strided = any(each.role == "operand" and each.strides[-1] != 1 for each in launch.tensors)
    wants_dense = "contiguous" in str(error).lower() and is_strided and math.prod(launch.tensors[0].sizes) > 1
    return " (an operand is a transposed view; layout=nn makes both contiguous)" if wants_dense else ""


def _problem_of(launch: Launch | None, error: BaseException) -> Problem:
    if not launch:
        return problem_of(error)
    # Nobody has claimed that it takes these types, and libraries refuse them with any kind of error.
    if (
        not launch.plugin.declaration.accepts
        and launch.tensors[0].element_bytes == 1
        and not isinstance(error, Problem)
    ):
        return Declined(summary(error))
    return problem_of(error, _hint(launch, error))


def rehearse(make_launch: Callable[[], Launch], harness: Harness, on_card: bool) -> Rehearsal:
    found = Rehearsal()
    launch = None
    earlier = set(threading.enumerate())
    try:
        launch = make_launch()
        try:
            _first_call(launch, harness)
        except (ValueError, IndexError) as error:
            # GPU MODE's older problems pass (a, b), and its newer ones (a, b, out).
            if not (takes_tuple(launch.plugin) and _lacks_item(error)):
                raise
            launch = make_launch()
            found.tuple_has_result = launch.tuple_has_result = True
            _first_call(launch, harness)
        if tampered := tampering.undo():
            raise tampered
        if launch.plugin.declaration.pack:
            found.packed_bytes = packed_bytes(launch.packed, launch.plugin.arrays)
        found.in_other_order = _is_in_other_order(launch)
        if not launch.plugin.interpreted:
            _insist_on_fresh_result(launch, harness, earlier)
            _insist_on_order(launch, harness, on_card)
        launch.release()
    except BaseException as error:
        found.problem = _problem_of(launch, error)
        # The stand-ins are about to be freed.
        _let_threads_run(earlier)
    found.problem = tampering.undo() or found.problem
    return found
