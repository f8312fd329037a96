"""Vector logic in LLVM's language, for whatever CPU Numba compiles for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from dendroseq.compiling import cpu_features

FEATURES = cpu_features()
WIDTH = 64 if "avx512bw" in FEATURES else 32 if "avx2" in FEATURES else 16  # bytes in a vector
REGISTERS = 32 if WIDTH == 64 or "neon" in FEATURES else 16

# Each 16 bytes of a vector serve 8 row sequences: a byte per column sequence, a bit per row.
COLUMNS = 16
ROWS = WIDTH // 2
LANES = ROWS * COLUMNS

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
BYTES = ir.VectorType(I8, WIDTH)
LETTERS = ir.VectorType(I8, COLUMNS)
WORDS = ir.VectorType(I64, WIDTH // 8)


@dataclass(frozen=True)
class Bits:
    """A vector of one bit per lane. Operators emit instructions, but a negation is only noted.

    x86 has an instruction for `a & ~b` and none for `a | ~b`. By De Morgan's laws, each AND and OR
    is then still one instruction, whose result may in turn be the complement of what is meant.
    """

    builder: ir.IRBuilder
    held: ir.Value
    negated: bool = False

    @property
    def value(self) -> ir.Value:
        return self.builder.xor(self.held, WORDS(-1)) if self.negated else self.held

    def __and__(self, other: Bits) -> Bits:
        if self.negated and other.negated:
            return Bits(self.builder, self.builder.or_(self.held, other.held), True)
        return Bits(self.builder, self.builder.and_(self.value, other.value))

    def __or__(self, other: Bits) -> Bits:
        return ~(~self & ~other)

    def __xor__(self, other: Bits) -> Bits:
        return Bits(self.builder, self.builder.xor(self.value, other.value))

    def __invert__(self) -> Bits:
        return Bits(self.builder, self.held, not self.negated)


def gate(logic: Callable[[Any, Any, Any], Any], a: Bits, b: Bits, c: Bits) -> Bits:
    """Any logic of three inputs. AVX-512 has it as one instruction, which LLVM often misses."""
    if WIDTH < 64:
        return logic(a, b, c)
    truth_table = I32(logic(0xF0, 0xCC, 0xAA) & 0xFF)
    inputs = [a.value, b.value, c.value, truth_table]
    return Bits(a.builder, _call(a.builder, "llvm.x86.avx512.pternlog.q.512", WORDS, inputs))


def look_up(builder: ir.IRBuilder, table: ir.Value, index: ir.Value) -> Bits:
    """Each byte of `index` picks one of the 16 table bytes beside it; a negative one picks 0."""
    name = {64: "avx512.pshuf.b.512", 32: "avx2.pshuf.b", 16: "ssse3.pshuf.b.128"}[WIDTH]
    if "ssse3" in FEATURES or WIDTH > 16:
        picked = _call(builder, f"llvm.x86.{name}", BYTES, [table, index])
    else:  # on Arm, LLVM turns this into one table instruction
        picked, inside = BYTES(0), builder.and_(index, BYTES(15))
        for byte in range(WIDTH):
            entry = builder.extract_element(table, builder.extract_element(inside, I32(byte)))
            picked = builder.insert_element(picked, entry, I32(byte))
        picked = builder.select(builder.icmp_signed("<", index, BYTES(0)), BYTES(0), picked)
    return Bits(builder, builder.bitcast(picked, WORDS))


def shuffle(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, order: Sequence[int]) -> ir.Value:
    return builder.shuffle_vector(a, b, ir.VectorType(I32, len(order))(list(order)))


def repeat(builder: ir.IRBuilder, value: ir.Value, count: int) -> ir.Value:
    first = builder.insert_element(ir.VectorType(value.type, 1)(None), value, I32(0))
    return shuffle(builder, first, first, [0] * count)


def load(builder: ir.IRBuilder, kind: ir.Type, address: ir.Value, index: ir.Value) -> ir.Value:
    return builder.load(_pointer(builder, kind, address, index), align=1)


def store(builder: ir.IRBuilder, value: ir.Value, address: ir.Value, index: ir.Value) -> None:
    builder.store(value, _pointer(builder, value.type, address, index), align=1)


def fold(
    builder: ir.IRBuilder,
    count: ir.Value,
    state: list[ir.Value],
    step: Callable[[ir.Value, list[ir.Value]], list[ir.Value]],
) -> list[ir.Value]:
    """Emits `for i in range(count): state = step(i, state)`, with the state in registers."""
    before = builder.block
    test, body, after = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    start = [I64(0), *state]
    carried = [builder.phi(value.type) for value in start]
    builder.cbranch(builder.icmp_signed("<", carried[0], count), body, after)
    builder.position_at_end(body)
    following = [builder.add(carried[0], I64(1)), *step(carried[0], carried[1:])]
    for phi, first, later in zip(carried, start, following, strict=True):
        phi.add_incoming(first, before)
        phi.add_incoming(later, builder.block)
    builder.branch(test)
    builder.position_at_end(after)
    return carried[1:]


def _pointer(builder: ir.IRBuilder, kind: ir.Type, address: ir.Value, index: ir.Value) -> ir.Value:
    return builder.gep(builder.inttoptr(address, kind.as_pointer()), [index])


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, inputs: list[ir.Value]) -> ir.Value:
    signature = ir.FunctionType(result, [value.type for value in inputs])
    function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(function, inputs)
