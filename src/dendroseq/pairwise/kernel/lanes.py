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
    repeat,
    shuffle,
    store,
)

MOST_COUNTED = 248  # eight digits hold the count, and planes are taken in eights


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
    for offset, line in enumerate(_zipped(builder, lines)):
        store(builder, line, letters, builder.add(position, I64(offset)))


@intrinsic("void(int64, int64, int32)")
def set_column(builder: ir.IRBuilder, lanes: ir.Value, column: ir.Value, value: ir.Value) -> None:
    """Sets the int32 at `lanes` of each lane of one column sequence."""
    store(builder, repeat(builder, value, ROWS), lanes, column)


@intrinsic("void(int64, int64, int64, int64, int64)")
def guess_column(
    builder: ir.IRBuilder,
    lanes: ir.Value,
    column: ir.Value,
    row_points: ir.Value,
    point: ir.Value,
    axes: ir.Value,
) -> None:
    """As `set_column`, to each pair's guess from its two points. See `landmarks.embed`.

    The number of axes is odd.
    """

    def coordinates(axis: ir.Value) -> tuple[ir.Value, ir.Value]:
        theirs = load(builder, ir.VectorType(ir.FloatType(), ROWS), row_points, axis)
        return theirs, repeat(builder, load(builder, ir.FloatType(), point, axis), ROWS)

    def subtract(i: ir.Value, state: list[ir.Value]) -> list[ir.Value]:
        axis = builder.add(builder.mul(i, I64(2)), I64(1))
        a, b = (builder.fmul(*coordinates(k)) for k in (axis, builder.add(axis, I64(1))))
        return [builder.fsub(state[0], builder.fadd(a, b))]

    radii = builder.fadd(*coordinates(I64(0)))
    (guess,) = fold(builder, builder.lshr(axes, I64(1)), [radii], subtract)
    store(builder, builder.fptosi(guess, ir.VectorType(I32, ROWS)), lanes, column)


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
    """A byte per lane, in eight vectors. Planes are added up as bits, into eight binary digits."""

    def add(carries: list[ir.Value], state: list[ir.Value]) -> list[ir.Value]:
        bits, digits = ([Bits(builder, value) for value in some] for some in (carries, state))
        for place in range(3):  # full adders take eight planes to one carry
            pairs, bits = zip(bits[::2], bits[1::2], strict=True), []
            for pair in pairs:
                bits.append(gate(lambda a, b, c: a & b | c & (a ^ b), digits[place], *pair))
                digits[place] = gate(lambda a, b, c: a ^ b ^ c, digits[place], *pair)
        for place in range(3, 8):
            digits[place], bits = digits[place] ^ bits[0], [digits[place] & bits[0]]
        return [digit.value for digit in digits]

    def add_eight(i: ir.Value, state: list[ir.Value]) -> list[ir.Value]:
        slots = [builder.add(builder.mul(i, I64(8)), I64(k)) for k in range(8)]
        return add([load(builder, WORDS, planes, slot) for slot in slots], state)

    digits = fold(builder, builder.lshr(count, I64(3)), [WORDS(0)] * 8, add_eight)
    rest = [WORDS(0)] * 8
    for k in range(7):
        slot = builder.add(builder.and_(count, I64(~7)), I64(k))
        is_wanted = builder.sext(builder.icmp_signed("<", slot, count), I64)
        plane = load(builder, WORDS, planes, builder.and_(slot, is_wanted))
        rest[k] = builder.and_(plane, repeat(builder, is_wanted, WIDTH // 8))
    return _as_bytes(builder, add(rest, digits))


def _as_bytes(builder: ir.IRBuilder, digits: list[ir.Value]) -> list[ir.Value]:
    """From a vector for each binary digit to a byte for each lane."""
    # Swapping bits between the vectors gives vector k the bytes of each eight's row k.
    for step, mask in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        kept, shift = builder.bitcast(BYTES([mask] * WIDTH), WORDS), WORDS([step] * (WIDTH // 8))
        for k in (k for k in range(8) if not k & step):
            moved = builder.xor(builder.lshr(digits[k], shift), digits[k + step])
            moved = builder.and_(moved, kept)
            digits[k] = builder.xor(digits[k], builder.shl(moved, shift))
            digits[k + step] = builder.xor(digits[k + step], moved)
    lines = _zipped(builder, [builder.bitcast(digit, BYTES) for digit in digits])
    # Each 16 bytes now hold eight rows for two columns.
    by_column = [lane % ROWS // 8 * 16 + lane // ROWS * 8 + lane % 8 for lane in range(WIDTH)]
    return [shuffle(builder, line, line, by_column) for line in lines]


def _zipped(builder: ir.IRBuilder, lines: list[ir.Value]) -> list[ir.Value]:
    """Transposes by perfect shuffles: byte 0 of each line, then byte 1, and so on. In wider
    vectors, each 16 bytes are done on their own."""
    size, half = lines[0].type.count, len(lines) // 2
    low = [byte // 16 * 16 + byte % 16 // 2 + size * (byte % 2) for byte in range(size)]
    for _ in range(half.bit_length()):
        lines = [
            shuffle(builder, lines[i], lines[i + half], [byte + start for byte in low])
            for i in range(half)
            for start in (0, 8)
        ]
    return lines
