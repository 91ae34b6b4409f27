"""Kernels as operators of PyTorch, for autograd, torch.compile and CUDA graphs."""

from __future__ import annotations

import hashlib
import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ._brook import Type, reduced_shapes
from ._generic import Generic
from ._kernel import Kernel
from ._signature import Kind, Parameter
from ._types import DTYPE_OF_SCALAR, dtype_name, item_and_axes
from ._values import INTEGER_CODES

__all__ = ["operator"]

Shape = tuple[Any, ...]  # Its extents are symbols while torch.compile traces.
Prepared = tuple[dict[str, Any], Shape | None, dict[str, Any]]
GRADIENT = "grad_"

_library = torch.library.Library("brook", "FRAGMENT")
_numbers = itertools.count()


def _schema_type(parameter: Parameter) -> str:
    if parameter.kind != Kind.CONSTANT:
        return "Tensor"
    if re.fullmatch(r"T\d+", parameter.type):
        return "Scalar"
    for scalar, brackets in ((parameter.type, ""), (parameter.type[:-1], "[]")):
        if scalar in DTYPE_OF_SCALAR:
            plain = "SymInt" if scalar in INTEGER_CODES else "float"
            return ("bool" if scalar == "bool" else plain) + brackets
    raise TypeError(
        f"'{parameter.name}' is a {parameter.type}, which no operator takes"
    )


def _shape_in_elements(tensor: Any, type: Type) -> Shape:
    axes = () if tensor.is_complex() else item_and_axes(type)[1]
    return tuple(tensor.shape[: tensor.ndim - len(axes)])


class _Call:
    """A kernel, with the tensors and constants that it reads given by name."""

    def __init__(self, kernel: Kernel | Generic, axis: Any, keepdims: bool) -> None:
        self.kernel = kernel
        self.axis = axis
        self.keepdims = keepdims
        self.parameters = kernel._signature.parameters
        self.spelled = {each.rstrip("_"): each for each in kernel._signature.options}
        wanted = {"axis": axis, "keepdims": keepdims}
        self.options = {self.spelled[n]: wanted[n] for n in wanted if n in self.spelled}
        self.written = [
            each
            for each in self.parameters
            if each.kind.can_be_made or each.kind == Kind.SCATTER
        ]
        self.read = [each for each in self.parameters if each not in self.written]
        if any(each.kind == Kind.PACKED for each in self.written) or not self.written:
            raise TypeError(f"{kernel.__name__} needs outputs whose size is known")
        if all(each.kind == Kind.CONSTANT for each in self.read):
            raise TypeError(f"{kernel.__name__} needs an array, to tell it its device")

    def types(self, given: dict[str, Any]) -> dict[str, Type]:
        kernel = self.kernel._instance_for(**given)
        return {each.name: type for each, type in zip(self.parameters, kernel._types)}

    def broadcast_shape(self, given: dict[str, Any]) -> Shape:
        types = self.types(given)
        shapes = [
            _shape_in_elements(given[each.name], types[each.name])
            for each in self.read
            if each.kind in (Kind.INPUT, Kind.ITERATOR)
        ]
        return tuple(torch.broadcast_shapes(*shapes))

    def reduced_axes(self, rank: int) -> list[int]:
        kept, _ = reduced_shapes((2,) * rank, self.axis, self.kernel.__name__)
        return [axis for axis in range(rank) if kept[axis] == 1]

    def result_shape(self, positions: Shape) -> Shape:
        reduced = self.reduced_axes(len(positions))
        return tuple(
            1 if axis in reduced else extent
            for axis, extent in enumerate(positions)
            if self.keepdims or axis not in reduced
        )

    def fake(
        self, given: dict[str, Any], positions: Shape | None, models: dict[str, Any]
    ) -> list[Any]:
        """Tensors like those that `run` gives, for torch.compile."""
        positions = self.broadcast_shape(given) if positions is None else positions
        types = self.types(given)
        model = next(each for each in given.values() if isinstance(each, torch.Tensor))
        made = []
        for each in self.written:
            item, axes = item_and_axes(types[each.name])
            dtype = getattr(torch, dtype_name(item) or "", None)
            if dtype is None:
                raise TypeError(f"'{each.name}' is a struct, which no tensor can hold")
            if each.kind == Kind.SCATTER:
                shape = models[each.name].shape
            elif each.kind == Kind.RESULT:
                shape = self.result_shape(positions) + axes
            else:
                shape = positions + axes
            made.append(model.new_empty(shape, dtype=dtype))
        return made

    def run(
        self, given: dict[str, Any], positions: Shape | None, models: dict[str, Any]
    ) -> list[Any]:
        """`positions` may be left to the inputs. `models` has a tensor like each scatter array."""
        for name, model in models.items():
            given[name] = model.new_zeros(model.shape)
        if positions is not None:
            given[self.spelled["shape"]] = positions
        made = self.kernel(**given, **self.options)
        return [
            each.contiguous() for each in (made if len(self.written) > 1 else [made])
        ]


def _define(
    call: _Call,
    name: str,
    arguments: list[tuple[str, str]],
    prepare: Callable[..., Prepared],
) -> Any:
    """`prepare` turns the operator's arguments into those of `_Call.run`."""

    def calling(method: Callable[..., list[Any]]) -> Callable[..., Any]:
        def function(*values: Any) -> Any:
            made = method(*prepare(*values))
            return tuple(made) if len(made) > 1 else made[0]

        return function

    listed = ", ".join(f"{type} {each}" for type, each in arguments)
    results = ", ".join("Tensor" for _ in call.written)
    _library.define(
        f"{name}({listed}) -> ({results})", tags=(torch.Tag.pt2_compliant_tag,)
    )
    _library.impl(name, calling(call.run), "CompositeExplicitAutograd")
    torch.library.register_fake(f"brook::{name}", calling(call.fake), lib=_library)
    return getattr(torch.ops.brook, name).default


class _Backward:
    """Gives the backward kernel what its parameters name, and hands on its gradients."""

    def __init__(self, forward: _Call, kernel: Kernel | Generic, name: str) -> None:
        self.forward = forward
        self.call = call = _Call(kernel, None, False)
        inputs = [each.name for each in forward.read if each.kind != Kind.CONSTANT]
        outputs = [each.name for each in forward.written]
        readable = [each.name for each in forward.parameters]
        readable += [GRADIENT + each for each in outputs]
        writable = [GRADIENT + each for each in inputs]
        if any(each.kind == Kind.RESULT for each in call.written):
            raise TypeError(
                f"{kernel.__name__} cannot reduce; its outputs are summed for it"
            )
        for parameters, names in ((call.read, readable), (call.written, writable)):
            for each in parameters:
                if each.name not in names:
                    raise TypeError(
                        f"'{each.name}' of {kernel.__name__} must be named as one of "
                        + ", ".join(names)
                    )
        self.scattered = [
            each.name for each in call.written if each.kind == Kind.SCATTER
        ]
        arguments = [("SymInt[]", "_positions")]
        arguments += [(_schema_type(each), each.python_name) for each in call.read]
        arguments += [("Tensor", f"_like_{each}") for each in self.scattered]
        self.operator = _define(call, name, arguments, self._prepare)

    def _prepare(self, positions: Sequence[int], *values: Any) -> Prepared:
        names = [each.name for each in self.call.read]
        models = values[len(names) :]
        return (
            dict(zip(names, values)),
            tuple(positions),
            dict(zip(self.scattered, models)),
        )

    def save(self, ctx: Any, known: dict[str, Any], positions: Shape) -> None:
        needed = [each.name for each in self.call.read if each.name in known]
        needed += [each.removeprefix(GRADIENT) for each in self.scattered]
        ctx.tensor_names = [n for n in needed if isinstance(known[n], torch.Tensor)]
        ctx.save_for_backward(*(known[name] for name in ctx.tensor_names))
        ctx.constants = {n: known[n] for n in needed if n not in ctx.tensor_names}
        ctx.shapes = {n: getattr(each, "shape", None) for n, each in known.items()}
        ctx.positions = positions

    def gradients(self, ctx: Any, incoming: Sequence[Any]) -> dict[str, Any]:
        """By the name of the input."""
        known = dict(zip(ctx.tensor_names, ctx.saved_tensors)) | ctx.constants
        forward = self.forward
        for each, gradient in zip(forward.written, incoming):
            known[GRADIENT + each.name] = gradient
            if each.kind != Kind.RESULT or forward.keepdims:
                continue
            # A result must broadcast along the axes that it has lost.
            for name in {each.name, GRADIENT + each.name} & known.keys():
                for axis in forward.reduced_axes(len(ctx.positions)):
                    known[name] = known[name].unsqueeze(axis)
        made = self.operator(
            ctx.positions,
            *(known[each.name] for each in self.call.read),
            *(known[each.removeprefix(GRADIENT)] for each in self.scattered),
        )
        names = [each.name.removeprefix(GRADIENT) for each in self.call.written]
        return {
            name: gradient.sum_to_size(ctx.shapes[name])
            if gradient.ndim >= len(ctx.shapes[name])
            else gradient.reshape(ctx.shapes[name])
            for name, gradient in zip(names, made if len(names) > 1 else [made])
        }


def _unique_name(kernel: Kernel | Generic, *facts: object) -> str:
    """torch.compile keeps code on disk by operators' names, so all that shapes it is in the name."""
    described = repr((kernel._signature.parameters, facts)).encode()
    plain = re.sub(r"\W+", "_", kernel.__name__, flags=re.ASCII).strip("_")
    return f"{plain}_{next(_numbers)}_{hashlib.sha256(described).hexdigest()[:8]}"


def operator(
    kernel: Kernel | Generic,
    backward: Kernel | Generic | None = None,
    *,
    shape: Callable[..., Sequence[int]] | None = None,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
) -> Any:
    """An operator that takes the kernel's inputs and constants, and gives new outputs.

    `backward` runs at the same positions. It reads any of the kernel's parameters by name,
    and `grad_y` for an output `y`, and it writes `grad_x` for an input `x`.

    `shape` takes the operator's arguments and gives the outputs' shape, if that is not the
    one to which the inputs broadcast. `axis` and `keepdims` are for a reduction.
    """
    call = _Call(kernel, axis, keepdims)
    kinds = {each.kind for each in call.parameters}
    if Kind.SCATTER in kinds:
        raise TypeError(f"{kernel.__name__} scatters, which only a backward kernel may")
    if shape is None and not kinds & {Kind.INPUT, Kind.ITERATOR}:
        raise TypeError(f"{kernel.__name__} has no input with a shape; pass shape=")
    if (shape and Kind.OUTPUT not in kinds) or (
        axis is not None and Kind.RESULT not in kinds
    ):
        raise TypeError(
            "shape= needs a kernel with outputs, and axis= one with results"
        )
    names = [each.name for each in call.read]

    def prepare(*values: Any) -> Prepared:
        given = dict(zip(names, values))
        return given, tuple(shape(*values)) if shape else None, {}

    name = _unique_name(
        kernel, backward and backward._signature.parameters, axis, keepdims
    )
    reverse = _Backward(call, backward, name + "_backward") if backward else None
    arguments = [(_schema_type(each), each.python_name) for each in call.read]
    defined = _define(call, name, arguments, prepare)

    def save(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        if reverse:
            known, positions, _ = prepare(*inputs)
            positions = call.broadcast_shape(known) if positions is None else positions
            outputs = output if len(call.written) > 1 else [output]
            known |= {each.name: made for each, made in zip(call.written, outputs)}
            reverse.save(ctx, known, positions)

    def differentiate(ctx: Any, *incoming: Any) -> tuple[Any, ...]:
        found = reverse.gradients(ctx, incoming) if reverse else {}
        for each, is_needed in zip(names, ctx.needs_input_grad):
            if is_needed and each not in found:
                raise RuntimeError(
                    f"'{each}' of {kernel.__name__} requires a gradient, but no "
                    f"backward kernel writes '{GRADIENT}{each}'"
                )
        return tuple(found.get(each) for each in names)

    def refuse_second(ctx: Any, *incoming: Any) -> None:
        raise RuntimeError(f"{kernel.__name__} has no second derivative")

    register = torch.library.register_autograd
    register(defined, differentiate, setup_context=save, lib=_library)
    if reverse:
        register(reverse.operator, refuse_second, lib=_library)
    return defined
