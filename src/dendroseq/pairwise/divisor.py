"""`Scale.of` for one pair, in compiled code."""

from dendroseq.compiling import helper


@helper
def divisor(a: float, b: float, shared: float, extra: float) -> float:
    largest = shared * (a if a < b else b) + extra * abs(a - b)
    return largest if largest > 1.0 else 1.0
