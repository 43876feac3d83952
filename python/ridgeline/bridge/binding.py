"""Which tensor or value each parameter of a function gets."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from ridgeline.bridge.case import Case, Tensor
from ridgeline.bridge.loading import Plugin
from ridgeline.bridge.outcome import Crashed

_Parameter = inspect.Parameter
_VARIABLE = (_Parameter.VAR_POSITIONAL, _Parameter.VAR_KEYWORD)
# None where a case lacks them.
_OPTIONAL = ("a_scale", "b_scale", "b_zero", "offsets", "host_offsets")
# Parameters of these names often mean something else, so they get the key only if `accepts` names it.
_AMBIGUOUS_KEYS = ("scale", "gate", "shared", "group_size", "zero_points", "t")


def accepted_keys(plugin: Plugin, operation: str) -> set[str]:
    clauses = (clause.split() for clause in plugin.declaration.accepts.split(";"))
    return {
        re.split("[=%<>]", word)[0] for words in clauses if words[:1] == [operation] for word in words[1:]
    }


def parameters_of(function: Callable[..., Any]) -> list[_Parameter]:
    """None are known of a function in C, such as torch.matmul."""
    # torch.compile wraps a module in another, whose forward takes anything.
    module = getattr(function, "_orig_mod", function)
    try:
        signature = inspect.signature(getattr(module, "forward", function))
    except (TypeError, ValueError):
        return []
    return [each for each in signature.parameters.values() if each.kind not in _VARIABLE]


def takes_tuple(plugin: Plugin) -> bool:
    """GPU MODE's custom_kernel(data)."""
    positional = [each for each in parameters_of(plugin.function) if each.kind != _Parameter.KEYWORD_ONLY]
    return len(positional) == 1


def takes_b_transposed(plugin: Plugin) -> bool:
    """FlashInfer-Bench's run(A, B), whose B is (n, k)."""
    names = [each.name for each in parameters_of(plugin.function)]
    return not plugin.is_declared and plugin.entry == "run" and names[:2] == ["A", "B"]


def takes_host_offsets(plugin: Plugin) -> bool:
    return any(each.name.lower() == "host_offsets" for each in parameters_of(plugin.function))


def pack_takes_config(plugin: Plugin) -> bool:
    names = {each.name for each in parameters_of(plugin.declaration.pack)} if plugin.declaration.pack else ()
    return any(key in names for config in plugin.declaration.configs for key in config)


def _values_of(plugin: Plugin, case: Case, tensors: list[Tensor]) -> dict[str, Any]:
    """The case's keys, and `pad`, `stride` and the like as torch takes them."""
    unasked = set(_AMBIGUOUS_KEYS) - accepted_keys(plugin, case.operation)
    values = {key: value for key, value in case.keys.items() if key not in unasked}
    values["case"] = dict(case.keys)
    if plugin.is_declared:
        values.update(dict.fromkeys(_OPTIONAL))
    axes = "dhw" if len(tensors[0].sizes) == 5 else "hw"
    for key in case.keys:
        if re.search("_h(_end)?$", key):
            values[key.replace("_h", "")] = tuple(case.keys[key.replace("_h", "_" + axis)] for axis in axes)
    return values


class Binding:
    """The names under which one case's tensors are on offer to one plug-in."""

    def __init__(self, plugin: Plugin, case: Case, tensors: list[Tensor]) -> None:
        self._plugin = plugin
        self._values = _values_of(plugin, case, tensors)
        self._operands = [each.name for each in tensors if each.role == "operand"]
        self._companions = [each.name for each in tensors if each.role in ("scale", "zero_point", "offsets")]
        self.result = next(each.name for each in tensors if each.role == "result")
        # Unless it accepts beta, a kernel's `c` is its output, as in C = A B.
        has_beta = any(key.startswith("beta") for key in accepted_keys(plugin, case.operation))
        self._addends = [each.name for each in tensors if each.role == "addend" and has_beta]
        self._aliases = {
            "a": self._operands[0],
            "b": self._operands[1],
            "c": self._addends[0] if self._addends else self.result,
            **dict.fromkeys(("d", "out", "output"), self.result),
            **{name.replace("c", "bias", 1): name for name in self._addends},
            **{name: name for name in (*self._operands, *self._companions, *self._addends, self.result)},
        }
        self.weights = [*self._operands[1:], *(name for name in self._companions if name.startswith("b_"))]
        self.takes_result = False

    def give_host_offsets(self, offsets: tuple[int, ...]) -> None:
        self._values["host_offsets"] = offsets

    def _refuse(self, parameter: str) -> Crashed:
        names = ", ".join([*self._operands, *self._companions, *self._addends, "out"])
        advice = " A bias needs `beta` in `accepts`." if parameter.startswith("bias") else ""
        return Crashed(
            f"nothing can be given for the parameter '{parameter}'.{advice} "
            f"There are {names}, the keys of the case, and those of `configs`"
        )

    def _is_withheld(self, key: str, offered: list[str]) -> bool:
        """From pack, which must not take A's scales or the offsets for absent."""
        return offered is self.weights and key in ("a_scale", "offsets", "host_offsets")

    def _bind(
        self,
        function: Callable[..., Any],
        arrays: Mapping[str, Any],
        config: Mapping[str, Any],
        leading: list[str],
        in_order: list[str],
    ) -> tuple["functools.partial[Any]", list[str]]:
        """Gives the call, and the tensors in it. Parameters of no known name take the rest of `in_order`."""
        parameters = parameters_of(function)
        if not parameters:
            return functools.partial(function, *(arrays[name] for name in leading)), leading
        chosen: dict[str, str] = {}
        values: dict[str, Any] = {}
        unknown = []
        by_name = {self._aliases.get(each.name.lower()) for each in parameters}
        for place, parameter in enumerate(parameters):
            name, key = parameter.name, parameter.name.lower()
            # `w` and `n` are keys too, but where an operand stands they mean that.
            is_leading = place < len(leading) and parameter.kind != _Parameter.KEYWORD_ONLY
            is_leading = is_leading and not (self._plugin.is_declared and leading[place] in by_name)
            required = parameter.default is _Parameter.empty
            if name in config:
                values[name] = config[name]
            elif is_leading and not self._plugin.is_declared:
                chosen[name] = leading[place]
            elif not (required or self._plugin.is_declared or key == "out"):
                continue
            elif self._aliases.get(key) in in_order:
                chosen[name] = self._aliases[key]
            elif key.startswith("bias") and not is_leading:
                if required:
                    raise self._refuse(name)
            elif key in self._values and not is_leading and not self._is_withheld(key, in_order):
                values[name] = self._values[key]
            elif required:
                unknown.append(name)
        rest = [name for name in in_order if name not in chosen.values()]
        if len(unknown) > len(rest):
            raise self._refuse(unknown[len(rest)])
        chosen.update(zip(unknown, rest, strict=False))
        values.update({name: arrays[tensor] for name, tensor in chosen.items()})
        # By position as far as possible: a wrapper's signature may be that of the function inside it.
        positional = []
        for parameter in parameters:
            if parameter.name not in values or parameter.kind == _Parameter.KEYWORD_ONLY:
                break
            positional.append(values.pop(parameter.name))
        return functools.partial(function, *positional, **values), list(chosen.values())

    def call(
        self, arrays: Mapping[str, Any], config: Mapping[str, Any], tuple_has_result: bool
    ) -> Callable[[], Any]:
        function = self._plugin.function
        if takes_tuple(self._plugin):
            given = [*self._operands, *self._companions, *self._addends, *[self.result] * tuple_has_result]
            call = functools.partial(function, tuple(arrays[name] for name in given))
            named = set()
        else:
            in_order = [*self._operands, *self._companions, *self._addends, self.result]
            call, given = self._bind(function, arrays, config, self._operands, in_order)
            named = {each.name for each in parameters_of(function)}
        self.takes_result = self.result in given
        return functools.partial(call, **{key: value for key, value in config.items() if key not in named})

    def packing(
        self, pack: Callable[..., Any], arrays: Mapping[str, Any], config: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Packs the weights, and gives what replaces them. It never sees A, so it cannot do the product."""
        call, given = self._bind(pack, arrays, config, self.weights[:1], self.weights)
        packed = call()
        if not isinstance(packed, Mapping):
            return {given[0]: packed}
        replaced = {self._aliases.get(name.lower()) or str(name): value for name, value in packed.items()}
        if strangers := replaced.keys() - self.weights:
            raise Crashed(f"pack returned '{min(strangers)}', and can replace only {', '.join(self.weights)}")
        return replaced
