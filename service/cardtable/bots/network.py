"""A small neural network, evaluated in a few vector instructions. For compiled code only.

Its inputs are features, each a number under `LEVELS`. `weights[feature, level]` is a row of 16-bit
integers, and the sum of the chosen rows is the hidden layer. The output is the sum of the first
half's positive units, less that of the second half's. Integers add up alike on any machine.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LEVELS = 16
UNITS = 128
# The integer that stands for a weight, or an output, of 1.
ONE = 256

_ROW = ir.VectorType(ir.IntType(16), UNITS)


class _LayerType(types.Type):
    """The hidden layer, held as one LLVM vector, since Numba does not vectorise its loops."""


def _layer_model(manager: Any, kind: Any) -> Any:
    return models.PrimitiveModel(manager, kind, _ROW)  # type: ignore[no-untyped-call]


_LAYER = _LayerType("HiddenLayer")
register_model(_LayerType)(_layer_model)


def _start(_context: Any, weights: Any, features: Any) -> Any:
    """The hidden layer after the first features, which a position's cards all share."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(weights)(context, builder, arguments[0])
        return _add_rows(builder, _ROW(None), array, ir.IntType(64)(0), arguments[1])

    return _LAYER(weights, _levels(features)), emit


def _finish(_context: Any, weights: Any, layer: Any, first: Any, features: Any) -> Any:
    """The output, given that layer and the other features, whose numbers start at `first`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(weights)(context, builder, arguments[0])
        return _output(builder, _add_rows(builder, arguments[1], array, arguments[2], arguments[3]))

    return types.int64(weights, layer, types.int64, _levels(features)), emit


def _levels(features: Any) -> Any:
    return types.UniTuple(types.int64, len(features))  # type: ignore[no-untyped-call]


def _add_rows(builder: Any, layer: Any, weights: Any, first: Any, levels: Any) -> Any:
    """Adds each feature's row to the layer. A level out of range counts as the highest."""
    number = ir.IntType(64)
    rows = builder.bitcast(weights.data, _ROW.as_pointer())
    rows = builder.gep(rows, [builder.mul(first, number(LEVELS))])
    for feature in range(len(levels.type)):
        level, top = builder.extract_value(levels, feature), number(LEVELS - 1)
        level = builder.select(builder.icmp_unsigned("<", level, top), level, top)
        address = builder.gep(rows, [builder.add(level, number(LEVELS * feature))])
        layer = builder.add(layer, builder.load(address, align=2))
    return layer


def _output(builder: Any, layer: Any) -> Any:
    wide = ir.VectorType(ir.IntType(32), UNITS)
    active = builder.select(builder.icmp_signed(">", layer, _ROW(None)), layer, _ROW(None))
    signs = wide([1] * (UNITS // 2) + [-1] * (UNITS // 2))
    add_up = builder.module.declare_intrinsic(
        f"llvm.vector.reduce.add.v{UNITS}i32", fnty=ir.FunctionType(wide.element, [wide])
    )
    total = builder.call(add_up, [builder.mul(builder.sext(active, wide), signs)])
    return builder.sext(total, ir.IntType(64))


start_layer: Any = intrinsic(_start)
evaluate: Any = intrinsic(_finish)
