"""One candidate on one set of tensors: calling it, and fetching its result."""

import contextlib
import gc
from collections.abc import Callable
from typing import Any

from ridgeline.bridge import autotune, triton_on_host
from ridgeline.bridge.binding import Binding, accepted_keys, takes_b_transposed, takes_host_offsets
from ridgeline.bridge.card import Card, GraphMemory
from ridgeline.bridge.case import Case, read_tensor
from ridgeline.bridge.choice import Choice
from ridgeline.bridge.loading import Plugin
from ridgeline.bridge.outcome import BrokeRule, Crashed, Declined, notice, summary
from ridgeline.bridge.packing import PackedMemory
from ridgeline.declaration import LIBRARIES

_POISON = -1  # every bit set


class Launch:
    def __init__(
        self, plugin: Plugin, choice: Choice, case: Case, tensors: list[dict[str, Any]], card: Card | None
    ) -> None:
        self.plugin = plugin
        self.packed_memory: PackedMemory | None = None  # a rehearsal has none
        self.tuple_has_result = False
        self._choice = choice
        self._card = card
        batched = "batch" in accepted_keys(plugin, case.operation)
        self.tensors = [read_tensor(each, case, batched) for each in tensors]
        if takes_b_transposed(plugin):
            self.tensors[1] = self.tensors[1].transposed()
        self._binding = Binding(plugin, case, self.tensors)
        self._d = next(each for each in self.tensors if each.role == "result")
        with plugin.arrays.plainly():
            # The function may do what it likes with the view that it is given.
            self.destination = plugin.arrays.view(self._d)
        self._views = {each.name: plugin.arrays.view(each) for each in self.tensors}
        if "offsets" in self._views and takes_host_offsets(plugin):
            self._binding.give_host_offsets(tuple(self._views["offsets"].tolist()))
        self.packed: dict[str, Any] = {}
        self._call: Callable[[], Any] | None = None
        self._returned: Any = None

    def _take_turn(self) -> None:
        self.plugin.surroundings.activate()
        if self._card:
            self._card.use_stream()

    def pack(self) -> None:
        if not self.plugin.declaration.pack:
            return
        self._take_turn()
        packed = self._binding.packing(self.plugin.declaration.pack, self._views, self._choice.arguments)
        if self.packed_memory:
            self.packed = self.packed_memory.take(packed)
        else:
            self.packed, self._call = packed, None

    def ready(self) -> None:
        self._take_turn()
        self.discard()
        if not self._call:
            views = {**self._views, **self.packed}
            call = self._binding.call(views, self._choice.arguments, self.tuple_has_result)
            self._call = triton_on_host.cuda_means_cpu()(call) if self.plugin.interpreted else call

    def run(self) -> None:
        autotune.choose(self._choice)
        # First, so that the allocator can use the same memory again.
        self._returned = None
        if not self._call:
            raise Crashed("the harness launched before it was ready")
        self._returned = self._call()

    def result_of(self, returned: Any) -> Any:
        """The array that holds the result, which may be `destination`."""
        arrays = self.plugin.arrays
        if type(returned) in (tuple, list) and len(returned) == 1:
            returned = returned[0]
        kind = type(returned)
        # A launch's handle is no result, but something that would turn into an array is.
        is_array_like = any(hasattr(kind, name) for name in ("__array__", "__dlpack__", "__torch_function__"))
        if self._binding.takes_result and not is_array_like:
            return self.destination
        if returned is None:
            raise BrokeRule("it returned None, and has no parameter `out`", "it gives no result")
        library = kind.__module__.partition(".")[0]
        if library in LIBRARIES and library != arrays.name:
            raise BrokeRule(
                f"it was given {arrays.name} arrays (see `arrays=`), and returned one of {library}",
                "its result is of another library than its inputs",
            )
        objection = arrays.objection(returned) if kind is arrays.array_class else f"a {kind.__name__}"
        if objection:
            raise BrokeRule(
                f"it returned {objection}, where a plain {arrays.name} array is needed",
                "its result is no plain array, so work could be put off until it is read",
            )
        if self._d.holds(arrays.address(returned)):
            return self.destination
        if tuple(returned.shape) != self._d.sizes:
            raise BrokeRule(
                f"it returned the shape {tuple(returned.shape)}, where {self._d.sizes} is needed",
                "its result has the wrong shape",
            )
        if returned.dtype != self.destination.dtype:
            raise Declined(
                f"returns {str(returned.dtype).removeprefix('torch.')}, and the case has out={self._d.format}"
            )
        return returned

    @property
    def result(self) -> Any:
        return self.result_of(self._returned)

    def hand_over(self) -> Any:
        """The latest result, which is then no longer poisoned or freed here."""
        result, self._returned = self.result, None
        return result

    def poison(self, result: Any) -> None:
        """Or whoever is given this memory next would find the answer in it."""
        arrays = self.plugin.arrays
        address = arrays.address(result)
        if arrays.is_writable(result) and not any(each.holds(address) for each in self.tensors):
            arrays.bits(result)[...] = _POISON

    def discard(self) -> None:
        returned, self._returned = self._returned, None
        if returned is not None:
            with self.plugin.arrays.plainly(), contextlib.suppress(BrokeRule, Declined):
                self.poison(self.result_of(returned))

    def deliver(self, returned: Any) -> None:
        arrays = self.plugin.arrays
        if self._card:
            self._card.use_stream()
        with arrays.plainly():
            try:
                result = self.result_of(returned)
            except Declined as declined:
                raise BrokeRule(f"it now {declined.text}", "the type of its result changes") from None
            if result is not self.destination:
                arrays.bits(self.destination)[...] = arrays.bits(result)
                self.poison(result)

    def collect(self) -> None:
        returned, self._returned = self._returned, None
        self.deliver(returned)

    def release(self) -> None:
        self.discard()


class CapturableLaunch(Launch):
    """On a card, where the harness records one call as a graph and replays that."""

    _card: Card
    _memory: GraphMemory | None = None
    _replayed: Any = None
    _capture: contextlib.ExitStack | None = None
    _obstacle = ""
    _recovering = False

    def begin_capture(self) -> None:
        self._capture = contextlib.ExitStack()
        try:
            self.discard()
            self._memory = GraphMemory()
            self._capture.enter_context(self._memory.in_use())
            # Fills the pools, since asking CUDA for memory may end a capture.
            super().run()
            self.discard()
        except Exception as error:
            self._obstacle = summary(error)
        if gc.isenabled():
            gc.disable()
            self._capture.callback(gc.enable)

    def run(self) -> None:
        if not self._capture and not self._recovering:
            super().run()
            return
        # What goes wrong in a capture, or in the launch that mops up after one, is no crash.
        self._recovering = False
        try:
            if not (self._capture and self._obstacle):
                super().run()
                return
        except Exception as error:
            self._obstacle = self._obstacle or summary(error)
        raise Declined(self._obstacle)

    def end_capture(self, captured: bool) -> None:
        if self._capture:
            self._capture.close()
        self._capture = None
        self._replayed, self._returned = self._returned if captured else None, None
        if not captured:
            self._recovering = True
            self._card.forget_error()
            reason = (
                self._obstacle[:200]
                or "it synchronises, or uses the default stream or one that it does not join"
            )
            notice(
                f"{self.plugin.name} cannot be captured as a CUDA graph, so it is launched directly: {reason}"
            )

    def collect_replay(self) -> None:
        self.deliver(self._replayed)

    def release(self) -> None:
        super().release()
        self._replayed = None
        if self._memory:
            self._memory.free()
