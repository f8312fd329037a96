"""Into and out of the bit-sliced form. Lane `ROWS * column + row` holds that pair."""

from llvmlite import ir

from dendroseq.compiling import helper, intrinsic
from dendroseq.pairwise.kernel.vectors import (
    BYTES,
    COLUMNS,
    I32,
    I64,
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

MOST_COUNTED = 248  # a byte holds the count, and planes are taken in eights


@intrinsic("void(int64, int64, int64, int64)")
def transpose(
    builder: ir.IRBuilder,
    starts: ir.Value,
    lengths: ir.Value,
    position: ir.Value,
    letters: ir.Value,
) -> None:
    """Writes 16 positions of the 16 column sequences to `letters`, position by position.

    Each sequence is followed by 16 padding letters, which stand for all that lies beyond it.
    """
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


@intrinsic("void(int64, int64, int32)")
def set_column(builder: ir.IRBuilder, lanes: ir.Value, column: ir.Value, value: ir.Value) -> None:
    """Sets the int32 at `lanes` of each lane of one column sequence."""
    first = builder.insert_element(ir.VectorType(I32, 1)(0), value, I32(0))
    store(builder, shuffle(builder, first, first, [0] * ROWS), lanes, column)


@helper
def count_planes(planes: int, count: int, before: int, after: int) -> None:
    """Sets each int32 at `after` to that at `before` plus the planes in which its lane is set."""
    while True:
        _count_some(planes, min(count, MOST_COUNTED), before, after)
        if count <= MOST_COUNTED:
            return
        planes, count, before = planes + MOST_COUNTED * WIDTH, count - MOST_COUNTED, after


@intrinsic("void(int64, int64, int64, int64)")
def _count_some(
    builder: ir.IRBuilder, planes: ir.Value, count: ir.Value, before: ir.Value, after: ir.Value
) -> None:
    sums = ir.VectorType(I32, WIDTH)
    for part, counts in enumerate(_emit_counts(builder, planes, count)):
        total = builder.add(load(builder, sums, before, I64(part)), builder.zext(counts, sums))
        store(builder, total, after, I64(part))


def _emit_counts(builder: ir.IRBuilder, planes: ir.Value, count: ir.Value) -> list[ir.Value]:
    """A byte per lane, in eight vectors.

    Spreading bits to bytes is slow, so planes are first added up as bits, eight at a time, into
    three binary digits. Only what carries over from those is spread.
    """

    def add_eight(i: ir.Value, state: list[ir.Value]) -> list[ir.Value]:
        slots = [builder.add(builder.mul(i, I64(8)), I64(k)) for k in range(8)]
        carries = [Bits(builder, load(builder, WORDS, planes, slot)) for slot in slots]
        digits = [Bits(builder, digit) for digit in state[:3]]
        for place in range(3):
            pairs, carries = zip(carries[::2], carries[1::2], strict=True), []
            for pair in pairs:
                carries.append(gate(lambda a, b, c: a & b | c & (a ^ b), digits[place], *pair))
                digits[place] = gate(lambda a, b, c: a ^ b ^ c, digits[place], *pair)
        return [digit.value for digit in digits] + _spread(builder, state[3:], carries[0].value, 8)

    def add_one(i: ir.Value, counts: list[ir.Value]) -> list[ir.Value]:
        return _spread(builder, counts, load(builder, WORDS, planes, builder.add(whole, i)), 1)

    whole = builder.and_(count, I64(~7))
    state = fold(builder, builder.lshr(count, I64(3)), [WORDS(0)] * 3 + [BYTES(0)] * 8, add_eight)
    counts = state[3:]
    for place, digit in enumerate(state[:3]):
        counts = _spread(builder, counts, digit, 1 << place)
    return fold(builder, builder.and_(count, I64(7)), counts, add_one)


def _spread(
    builder: ir.IRBuilder, counts: list[ir.Value], plane: ir.Value, weight: int
) -> list[ir.Value]:
    """Adds `weight` to the byte of each lane whose bit is set."""
    as_bytes, bits = builder.bitcast(plane, BYTES), BYTES([1 << lane % 8 for lane in range(WIDTH)])
    added = []
    for part, count in enumerate(counts):
        lanes = range(part * WIDTH, (part + 1) * WIDTH)
        homes = [lane % ROWS // 8 * COLUMNS + lane // ROWS for lane in lanes]
        mine = builder.and_(shuffle(builder, as_bytes, as_bytes, homes), bits)
        is_set = builder.icmp_unsigned("==", mine, bits)
        added.append(builder.add(count, builder.select(is_set, BYTES(weight), BYTES(0))))
    return added
