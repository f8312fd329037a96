"""Into and out of the bit-sliced form. Lane `ROWS * column + row` holds that pair."""

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from dendroseq.compiling import helper
from dendroseq.pairwise.kernel.vectors import (
    BYTES,
    COLUMNS,
    I8,
    I32,
    I64,
    LANES,
    LETTERS,
    ROWS,
    WIDTH,
    WORDS,
    Bits,
    fold,
    gate,
    load,
    shuffle,
    store,
)

COUNTS = ir.VectorType(I8, LANES)
MOST_COUNTED = 248  # a byte holds the count, and planes are taken in eights


@intrinsic
def transpose(_, starts, lengths, position, letters):  # type: ignore[no-untyped-def]
    """Writes 16 positions of the 16 column sequences to `letters`, position by position.

    Each sequence is followed by 16 padding letters, which stand for all that lies beyond it.
    """

    def emit(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        starts, lengths, position, letters = arguments
        lines = []
        for column in range(COLUMNS):
            start, length = (load(builder, I64, table, I64(column)) for table in (starts, lengths))
            offset = builder.select(builder.icmp_signed("<", position, length), position, length)
            lines.append(load(builder, LETTERS, builder.add(start, offset), I64(0)))
        zipped = [byte // 2 + COLUMNS * (byte % 2) for byte in range(2 * COLUMNS)]
        for _ in range(4):  # four perfect shuffles swap the two four-bit coordinates
            lines = [
                shuffle(builder, lines[i], lines[i + 8], half)
                for i in range(8)
                for half in (zipped[:COLUMNS], zipped[COLUMNS:])
            ]
        for offset, line in enumerate(lines):
            store(builder, line, letters, builder.add(position, I64(offset)))

    return types.void(*[types.int64] * 4), emit


@helper
def count_planes(planes: int, count: int, before: int, after: int) -> None:
    """Sets each int32 at `after` to that at `before` plus the planes in which its lane is set."""
    while True:
        _count_some(planes, min(count, MOST_COUNTED), before, after)
        if count <= MOST_COUNTED:
            return
        planes, count, before = planes + MOST_COUNTED * WIDTH, count - MOST_COUNTED, after


@intrinsic
def _count_some(_, planes, count, before, after):  # type: ignore[no-untyped-def]
    def emit(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        counts = _emit_counts(builder, *arguments[:2])
        sums = ir.VectorType(I32, 64)
        for part in range(LANES // 64):
            found = shuffle(builder, counts, counts, range(64 * part, 64 * part + 64))
            total = builder.add(
                load(builder, sums, arguments[2], I64(part)), builder.zext(found, sums)
            )
            store(builder, total, arguments[3], I64(part))

    return types.void(*[types.int64] * 4), emit


def _emit_counts(builder: ir.IRBuilder, planes: ir.Value, count: ir.Value) -> ir.Value:
    """A byte per lane. Spreading bits to bytes is slow, so eight planes are first added up as bits
    (carry-save), and only their carry is spread."""

    def add(counts: ir.Value, plane: ir.Value, weight: int) -> ir.Value:
        by_column = [COLUMNS * part + c for c in range(COLUMNS) for part in range(ROWS // 8)]
        as_bytes = builder.bitcast(plane, BYTES)
        bits = shuffle(builder, as_bytes, as_bytes, by_column)
        is_set = builder.bitcast(bits, ir.VectorType(ir.IntType(1), LANES))
        return builder.select(is_set, builder.add(counts, COUNTS(weight)), counts)

    def add_eight(i: ir.Value, state: list[ir.Value]) -> list[ir.Value]:
        slots = [builder.add(builder.mul(i, I64(8)), I64(k)) for k in range(8)]
        carries = [Bits(builder, load(builder, WORDS, planes, slot)) for slot in slots]
        digits = [Bits(builder, digit) for digit in state[1:]]
        for place in range(3):
            pairs, carries = zip(carries[::2], carries[1::2], strict=True), []
            for pair in pairs:
                carries.append(gate(lambda a, b, c: a & b | c & (a ^ b), digits[place], *pair))
                digits[place] = gate(lambda a, b, c: a ^ b ^ c, digits[place], *pair)
        return [add(state[0], carries[0].value, 8), *(digit.value for digit in digits)]

    def add_one(i: ir.Value, state: list[ir.Value]) -> list[ir.Value]:
        return [add(state[0], load(builder, WORDS, planes, builder.add(whole, i)), 1)]

    whole = builder.and_(count, I64(~7))
    start = [COUNTS(0), WORDS(0), WORDS(0), WORDS(0)]
    counts, *digits = fold(builder, builder.lshr(count, I64(3)), start, add_eight)
    for place, digit in enumerate(digits):
        counts = add(counts, digit, 1 << place)
    return fold(builder, builder.and_(count, I64(7)), [counts], add_one)[0]
