"""The shortest path's inner step, on sixteen lanes at once."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16


@intrinsic  # type: ignore[untyped-decorator]
def relax(
    _: Any, table: Any, target: Any, kept: Any, source: Any, fence: Any, cost: Any, span: Any
) -> Any:
    """table[target + i] = min(table[kept + i], table[source + i] + table[fence + i] + cost).

    For each i below `span`, a multiple of LANES. Rows are too short for a loop that the compiler
    vectorises: its checks and remainders take longer than the work.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, *starts, added, length = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        vector = ir.VectorType(ir.IntType(32), LANES)
        one = builder.insert_element(vector(ir.Undefined), added, ir.IntType(32)(0))
        spread = builder.shuffle_vector(one, one, vector([0] * LANES))
        with cgutils.for_range_slice(builder, length.type(0), length, length.type(LANES)) as loop:
            places = [builder.gep(data, [builder.add(start, loop[0])]) for start in starts]
            written, *read = (builder.bitcast(place, vector.as_pointer()) for place in places)
            old, reached, barred = (builder.load(place, align=4) for place in read)
            new = builder.add(builder.add(reached, barred), spread)
            least = builder.select(builder.icmp_unsigned("<", new, old), new, old)
            builder.store(least, written, align=4)

    return types.void(table, *[types.int64] * 4, types.uint32, types.int64), build
