"""Read rows of the condensed matrix as floats, from compiled code.

The type of the entries is a run-time value, so one compilation serves every matrix.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from llvmlite import ir

from dendroseq.compiling import compiled, helper, inlined, intrinsic, prefetch
from dendroseq.condensed import row_offsets
from dendroseq.machine import in_threads
from dendroseq.pairwise.matrix import Matrix, divisor

ENTRY_TYPES = ("u2", "u1", "f8", "u4", "f4", "u8")  # the commonest first
LANES = 16  # rows in a block: enough for loops over them to vectorize, few enough for the cache
CACHE_LINE = 64
AHEAD = 64  # entries of a column lie in different cache lines: ask for them this early
TILE = 256  # rows and columns that are transposed together
LAST_RANK = 2**63 - 1
ROWS_PER_THREAD = 500  # fewer don't repay starting a thread

Blocks = Iterator[tuple[int, np.ndarray]]
"""`(start, block)`: `block[j, lane]` is the distance between rows j and start + lane."""


class Rows(NamedTuple):
    """A `Matrix` as compiled code takes it."""

    data: np.ndarray  # the entries' bytes
    entry_type: int  # the bit at its position in ENTRY_TYPES
    width: int  # bytes per entry
    offsets: np.ndarray
    lengths: np.ndarray  # empty without a scale
    shared: float
    extra: float


class Merges(NamedTuple):
    """Merge t joins the clusters that then hold the rows `left[t]` and `right[t]`."""

    left: np.ndarray  # int64
    right: np.ndarray  # int64
    heights: np.ndarray  # rising


def rows_of(matrix: Matrix) -> Rows:
    values, scale = np.ascontiguousarray(matrix.values), matrix.scale
    # No distance is negative, so signed integers read the same as unsigned ones.
    name = values.dtype.str[1:].replace("i", "u")
    if name not in ENTRY_TYPES or not values.dtype.isnative:
        values, name = values.astype(np.float64), "f8"
    return Rows(
        values.view(np.uint8),
        1 << ENTRY_TYPES.index(name),
        values.itemsize,
        row_offsets(len(matrix)),
        scale.lengths.astype(np.float64) if scale else np.empty(0),
        float(scale.shared if scale else 0),
        float(scale.extra if scale else 0),
    )


def mirror_of(rows: Rows) -> np.ndarray:
    """The bytes of the other triangle: the pair i < j is entry `j * (j - 1) // 2 + i`.

    With it, all of a row's distances lie in two runs. In the matrix alone, each distance to an
    earlier row is in a cache line of its own.
    """
    values = rows.data.view(f"u{rows.width}")
    mirror = np.empty_like(values)
    _transpose(values, rows.offsets, mirror)
    return mirror.view(np.uint8)


@compiled
def _transpose(values: np.ndarray, offsets: np.ndarray, mirror: np.ndarray) -> None:
    n = len(offsets)
    for top in range(0, n, TILE):
        for left in range(top, n, TILE):
            for j in range(left, min(left + TILE, n)):
                start = np.uint64(j * (j - 1) // 2)
                for i in range(np.uint64(top), np.uint64(min(top + TILE, j))):
                    mirror[start + i] = values[np.uint64(offsets[i] + j)]


def share_blocks[T](matrix: Matrix, threads: int, work: Callable[[Blocks], T]) -> list[T]:
    """Call `work` once per thread, on its share. It may overwrite each block that it is given."""
    rows, n = rows_of(matrix), len(matrix)
    threads = max(1, min(threads, n // ROWS_PER_THREAD))

    def share(thread: int) -> Blocks:
        room = np.empty(n * LANES)
        for start in range(thread * LANES, n, threads * LANES):
            lanes = min(LANES, n - start)
            block = room[: n * lanes].reshape(n, lanes)
            read_block(rows, start, block)
            yield start, block

    return list(in_threads(work, map(share, range(threads)), threads))


@intrinsic("float64(int64, int64, int64)")
def _entry(
    builder: ir.IRBuilder, data: ir.Value, entry_type: ir.Value, index: ir.Value
) -> ir.Value:
    """The entry at `index` as a float. Tests of bits, unlike a switch, make no indirect jump."""
    double, done = ir.DoubleType(), builder.append_basic_block()
    with builder.goto_block(done):
        result = builder.phi(double)

    def finish_with(name: str) -> None:
        stored = {"f4": ir.FloatType(), "f8": double}.get(name) or ir.IntType(8 * int(name[1]))
        entries = builder.inttoptr(data, stored.as_pointer())
        value = builder.load(builder.gep(entries, [index]), align=1)
        widen = builder.fpext if name[0] == "f" else builder.uitofp
        result.add_incoming(widen(value, double), builder.block)
        builder.branch(done)

    for bit, name in enumerate(ENTRY_TYPES[:-1]):
        flag = builder.and_(entry_type, index.type(1 << bit))
        with builder.if_then(builder.icmp_unsigned("!=", flag, index.type(0))):
            finish_with(name)
    finish_with(ENTRY_TYPES[-1])
    builder.position_at_end(done)
    return result


@intrinsic("int64(float64)")
def rank(builder: ir.IRBuilder, distance: ir.Value) -> ir.Value:
    """An integer that sorts as the distance does, with NaN last. Its minimum vectorizes."""
    without_sign = ir.IntType(64)(LAST_RANK)
    return builder.and_(builder.bitcast(distance, without_sign.type), without_sign)


@helper
def read_row(rows: Rows, i: int, columns: np.ndarray, count: int, out: np.ndarray) -> None:
    """Set `out[k]` to the distance from row `i` to `columns[k]`, for `count` rising columns."""
    _, entry_type, width, offsets, lengths, shared, extra = rows
    data = np.int64(rows.data.ctypes.data)
    k = 0
    while k < count and columns[np.uint64(k)] < i:
        if k + AHEAD < count:
            prefetch(data + (offsets[columns[np.uint64(k + AHEAD)]] + i) * width)
        out[np.uint64(k)] = _entry(data, entry_type, offsets[columns[np.uint64(k)]] + i)
        k += 1
    if k < count and columns[k] == i:
        out[k] = 0.0
        k += 1
    offset = offsets[i]
    for later in range(np.uint64(k), np.uint64(count)):
        out[later] = _entry(data, entry_type, offset + columns[later])
    if len(lengths):
        length = lengths[i]
        for k in range(count):
            out[k] /= divisor(length, lengths[columns[k]], shared, extra)


@helper
def add_row(
    rows: Rows, mirror: np.ndarray, i: int, size: float, mean: bool, start: int, sums: np.ndarray
) -> None:
    """Combines `sums` with the distances from row `i` to the rows from `start` on, times `size`.

    The entries must be of one or two bytes.
    """
    stop = start + len(sums)
    for data, offset, first, last in (
        (np.int64(mirror.ctypes.data), i * (i - 1) // 2, start, min(stop, i)),
        (np.int64(rows.data.ctypes.data), rows.offsets[i], max(start, i + 1), stop),
    ):
        run, lengths = sums[first - start : max(first, last) - start], rows.lengths[first:]
        length = rows.lengths[i] if len(rows.lengths) else 0.0
        if rows.width == 1:  # with a constant type, the loop vectorizes
            _add_run(rows, data, 2, offset + first, length, lengths, size, mean, run)
        else:
            _add_run(rows, data, 1, offset + first, length, lengths, size, mean, run)


@inlined
def _add_run(
    rows: Rows,
    data: int,
    entry_type: int,
    offset: int,
    length: float,
    lengths: np.ndarray,
    size: float,
    mean: bool,
    sums: np.ndarray,
) -> None:
    if len(lengths):
        for k in range(len(sums)):
            scale = divisor(length, lengths[k], rows.shared, rows.extra)
            sums[k] = combine(sums[k], _entry(data, entry_type, offset + k) / scale * size, mean)
    else:
        for k in range(len(sums)):
            sums[k] = combine(sums[k], _entry(data, entry_type, offset + k) * size, mean)


@helper
def combine(a: float, b: float, mean: bool) -> float:
    """Two totals as one: their sum for mean linkage, and the larger for max."""
    return a + b if mean else _larger(a, b)


@intrinsic("float64(float64, float64)")
def _larger(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """A comparison in its place would compile to masked stores, which are slow on AMD's CPUs."""
    kind = ir.FunctionType(a.type, [a.type] * 2)
    return builder.call(
        builder.module.declare_intrinsic("llvm.maxnum", [a.type], kind), [a, b], fastmath=["nnan"]
    )


@compiled
def read_block(rows: Rows, start: int, block: np.ndarray) -> None:
    """Set `block[j, lane]` to the distance between rows `j` and `start + lane`."""
    _, entry_type, width, offsets, lengths, shared, extra = rows
    data = np.int64(rows.data.ctypes.data)
    n, lanes = block.shape
    first = np.uint64(start)
    for j in range(start):
        if j + AHEAD < start:
            for byte in range(0, lanes * width + CACHE_LINE - 1, CACHE_LINE):
                prefetch(data + (offsets[j + AHEAD] + start) * width + byte)
        offset = offsets[j] + start
        for lane in range(lanes):
            block[j, lane] = _entry(data, entry_type, offset + lane)
    for tile in range(start, n, AHEAD):  # in tiles, so that the transposing stays in the cache
        for lane in range(lanes):
            row, offset = start + lane, offsets[start + lane]
            for byte in range(0, AHEAD * width, CACHE_LINE):
                prefetch(data + (offset + tile + AHEAD) * width + byte)
            after, end = tile if tile > row else row + 1, tile + AHEAD if tile + AHEAD < n else n
            for later in range(np.uint64(after), np.uint64(end)):
                block[later, lane] = _entry(data, entry_type, offset + np.int64(later))
    for lane in range(lanes):
        block[start + lane, lane] = 0.0
        for earlier in range(lane):
            block[start + earlier, lane] = block[start + lane, earlier]
    for j in range(len(lengths)):
        length = lengths[j]
        for lane in range(lanes):
            block[j, lane] /= divisor(length, lengths[first + np.uint64(lane)], shared, extra)
