"""Answers the requests of src/python/bridge.c."""

import atexit
import contextlib
import faulthandler
import importlib
import json
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ridgeline.bridge import autotune, compiling, source, tampering, triton_on_host
from ridgeline.bridge.arrays import HOST
from ridgeline.bridge.binding import pack_takes_config, takes_b_transposed, takes_host_offsets
from ridgeline.bridge.card import Card
from ridgeline.bridge.case import Case
from ridgeline.bridge.choice import Choice, autotune_choices, declared_choices
from ridgeline.bridge.harness import Harness
from ridgeline.bridge.imports import when_imported
from ridgeline.bridge.isolation import Surroundings, read_torch_settings
from ridgeline.bridge.launch import CapturableLaunch, Launch
from ridgeline.bridge.loading import Origin, Plugin, load
from ridgeline.bridge.outcome import FINE, BrokeRule, Crashed, Declined, Problem, crash_of, summary
from ridgeline.bridge.packing import PackedMemory
from ridgeline.bridge.rehearsal import Rehearsal, rehearse
from ridgeline.declaration import HOST_OFFSETS


@dataclass
class Loaded:
    plugin: Plugin
    broken_on_import: BrokeRule | None
    choices: list[Choice] = field(default_factory=list)  # a candidate holds its place here
    offers: dict[Any, list[Choice]] = field(default_factory=dict)  # by case
    rehearsals: dict[tuple[Any, Choice], Rehearsal] = field(default_factory=dict)


class Server:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._card: Card | None = None
        self._by_origin: dict[Origin, Loaded] = {}
        self._by_index: dict[int, Loaded] = {}
        # One that has broken a rule is not called again: what it leaves running could harm the others.
        self._launches: dict[int, Launch | BrokeRule] = {}
        self._with_details: dict[bytes, Callable[[int, Any], None]] = {
            b"load": self._load,
            b"list": self._list,
            b"prepare": self._prepare,
        }
        self._steps: dict[bytes, Callable[[Any], None]] = {
            b"launch": lambda launch: launch.run(),
            b"pack": Launch.pack,
            b"ready": Launch.ready,
            b"collect": Launch.collect,
            b"collect_replay": CapturableLaunch.collect_replay,
            b"begin_capture": CapturableLaunch.begin_capture,
            b"keep_capture": lambda launch: launch.end_capture(True),
            b"drop_capture": lambda launch: launch.end_capture(False),
            b"release": lambda launch: launch.release(),
        }

    def serve(self, request: bytes, handle: int, details: bytes) -> int:
        try:
            if details:
                self._with_details[request](handle, json.loads(details))
                return FINE
            launch = self._launches.pop(handle) if request == b"release" else self._launches[handle]
            if isinstance(launch, Launch):
                self._steps[request](launch)
            elif request.startswith(b"collect"):
                raise launch.bare()
            return FINE
        except BaseException as error:
            problem = error.bare() if isinstance(error, Problem) else crash_of(error)
        self._harness.explain(problem.text, problem.cause)
        return problem.outcome

    def _load(self, index: int, details: dict[str, Any]) -> None:
        origin = Origin(
            *(os.fsdecode(bytes(details[key])) for key in ("file", "name", "work_tree", "exported"))
        )
        if details["device"] != HOST and not self._card:
            self._card = Card(details["device"], details["stream"])
        if origin not in self._by_origin:
            autotune.choose(Choice())
            try:
                with compiling.excused(self._harness):
                    plugin = load(origin, details["device"])
            except ModuleNotFoundError as error:
                raise Crashed(
                    f"{summary(error)} in {sys.executable} (--python names another interpreter)"
                ) from None
            finally:
                tampered = tampering.undo()
            self._by_origin[origin] = Loaded(plugin, tampered)
        self._by_index[index] = self._by_origin[origin]
        plugin = self._by_origin[origin].plugin
        self._harness.declare(
            plugin.name,
            plugin.declaration.accepts,
            plugin.versions,
            plugin.code_hash,
            plugin.interpreted,
            plugin.declaration.baseline,
        )

    def _rehearsal(self, loaded: Loaded, case: Case, choice: Choice) -> Rehearsal:
        if loaded.broken_on_import:
            return Rehearsal(loaded.broken_on_import)
        if (case.identity, choice) not in loaded.rehearsals:
            stand_ins = self._harness.stand_ins()
            if not stand_ins:
                raise Declined("too little memory for a second set of tensors to compile it on")
            self._harness.wait()

            def make_launch() -> Launch:
                launch = Launch(loaded.plugin, choice, case, json.loads(stand_ins), self._card)
                if self._card:
                    self._card.use_stream()
                return launch

            with compiling.excused(self._harness):
                loaded.rehearsals[case.identity, choice] = rehearse(
                    make_launch, self._harness, self._card is not None
                )
        return loaded.rehearsals[case.identity, choice]

    def _find_offers(self, loaded: Loaded, case: Case) -> list[Choice]:
        """The first is rehearsed, and has not declined. The others wait until they are wanted."""
        choices = declared_choices(loaded.plugin.declaration.configs)
        if not choices:
            plain = Choice()
            with autotune.finding_configs() as found:
                self._rehearsal(loaded, case, plain)
            choices = autotune_choices(found) or [plain]
        for place, choice in enumerate(choices):
            if not isinstance(self._rehearsal(loaded, case, choice).problem, Declined):
                return choices[place:]
        return choices[:1]

    def _list(self, index: int, details: dict[str, Any]) -> None:
        loaded, case = self._by_index[index], Case(**details)
        plugin = loaded.plugin
        if plugin.interpreted:
            triton_on_host.insist_it_can_run(case)
        if case.identity not in loaded.offers:
            loaded.offers[case.identity] = self._find_offers(loaded, case)
            if self._card:
                self._harness.wait()
                self._card.free_cached_memory()
        offers = loaded.offers[case.identity]
        first = self._rehearsal(loaded, case, offers[0])
        if isinstance(first.problem, Declined):
            raise first.problem.bare()
        facts = {
            "weights packed untimed": plugin.declaration.pack,
            "result not in D's order": first.in_other_order,
            "B given as (n, k)": takes_b_transposed(plugin),
        }
        flags = plugin.declaration.flags | plugin.arrays.flags(case.keys["type"])
        flags |= HOST_OFFSETS * takes_host_offsets(plugin)
        sizes_differ = plugin.declaration.pack and (pack_takes_config(plugin) or first.problem)
        for choice in offers:
            notes = "; ".join(filter(None, [*(fact for fact, holds in facts.items() if holds), choice.notes]))
            sized = self._rehearsal(loaded, case, choice) if sizes_differ else first
            self._harness.offer(
                choice.name, notes, flags, len(loaded.choices), choice.tile, sized.packed_bytes
            )
            loaded.choices.append(choice)

    def _prepare(self, handle: int, details: dict[str, Any]) -> None:
        loaded, case = self._by_index[details["plugin"]], Case(**details["case"])
        choice = loaded.choices[details["choice"]]
        rehearsal = self._rehearsal(loaded, case, choice)
        if isinstance(rehearsal.problem, BrokeRule):
            self._launches[handle] = rehearsal.problem
            return
        if rehearsal.problem:
            raise rehearsal.problem.bare()
        if self._card:
            self._card.use_stream()
        launch = (CapturableLaunch if self._card else Launch)(
            loaded.plugin, choice, case, details["tensors"], self._card
        )
        launch.tuple_has_result = rehearsal.tuple_has_result
        if details["packed_bytes"]:
            launch.packed_memory = PackedMemory(
                loaded.plugin.arrays, details["packed"], details["packed_bytes"]
            )
        self._launches[handle] = launch


def _adapt_libraries(on_host: bool) -> None:
    def adapt_torch() -> None:
        tampering.remember("torch")
        Surroundings.torch_defaults = read_torch_settings()

    def adapt_triton() -> None:
        tampering.remember("triton")
        autotune.take_over()
        if on_host:
            triton_on_host.after_import()

    if on_host:
        triton_on_host.before_import()
    else:
        # Left over from debugging, it would have the interpreter timed.
        os.environ.pop("TRITON_INTERPRET", None)
    tampering.remember("time")
    when_imported("torch", adapt_torch)
    when_imported("torch._dynamo", compiling.compile_for_each_shape)
    when_imported("triton", adapt_triton)
    when_imported("cupy", lambda: tampering.remember("cupy"))


def _import_torch_first(files: list[str]) -> None:
    """torch needs its own cuBLAS and cuDNN, and the first library of a name serves the whole process."""
    for file in files:
        # Loading the plug-in meets the same error, and reports it.
        with contextlib.suppress(Exception):
            if source.array_library(source.imported_packages(source.parse(file)), on_host=False) == "torch":
                importlib.import_module("torch")


def main(executable: str, on_host: bool, files: list[str]) -> NoReturn:
    # Shows where Python was if an extension crashes.
    faulthandler.enable()
    # The checks feed NaN and huge values on purpose, and NumPy would seem to blame the kernel.
    warnings.filterwarnings("ignore", "(overflow|invalid value) encountered", RuntimeWarning)
    _adapt_libraries(on_host)
    if not on_host:
        _import_torch_first(files)
    harness = Harness(executable)
    status = harness.work(Server(harness).serve)
    # A full shutdown would wait for a kernel's threads, and destroy arrays whose memory has gone.
    atexit._run_exitfuncs()
    os._exit(status)
