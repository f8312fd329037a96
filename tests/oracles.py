"""Slow and obvious versions of what dendroseq does fast, and seeded data to compare them on."""

from itertools import combinations

from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement
from rapidfuzz.distance import Levenshtein


def edit_distance(a, b, mismatch=1, gap=1, strand="plus", ambiguous="literal", end_gaps="count"):
    def same(x, y):
        if ambiguous == "iupac":
            return bool(set(ambiguous_dna_values[x]) & set(ambiguous_dna_values[y]))
        return x == y

    def align(rows, columns):
        free_rows = end_gaps if isinstance(end_gaps, int) else 0
        free_columns = len(columns) if end_gaps == "free" else free_rows
        table = [[gap * max(0, j - free_columns) for j in range(len(columns) + 1)]]
        for i, x in enumerate(rows, 1):
            above, line = table[-1], [gap * max(0, i - free_rows)]
            for j, y in enumerate(columns):
                step = 0 if same(x, y) else mismatch
                line.append(min(above[j] + step, above[j + 1] + gap, line[j] + gap))
            table.append(line)
        return min(*table[-1][-1 - free_columns :], *(line[-1] for line in table[-1 - free_rows :]))

    strands = [b, reverse_complement(b)] if strand == "both" else [b]
    ways = [way for other in strands for way in ((a, other), (other, a))]
    return min(align(rows, columns) for rows, columns in ways if len(rows) <= len(columns))


def all_distances(sequences, **options):
    return [edit_distance(a, b, **options) for a, b in combinations(sequences, 2)]


def random_dna(rng, length, letters="ACGT"):
    return "".join(rng.choices(letters, k=length))


def mutated(rng, sequence, edits, letters="ACGT"):
    changed = list(sequence)
    for _ in range(edits):
        at = rng.randint(0, len(changed))
        changed[at : at + rng.choice([0, 1, 1, 1])] = rng.choices(
            letters, k=rng.choice([0, 1, 1, 1])
        )
    return "".join(changed)


def families(rng, count, length, edits, founders=4, letters="ACGT"):
    """Sequences in a few groups of relatives."""
    roots = [random_dna(rng, length) for _ in range(founders)]
    return [mutated(rng, rng.choice(roots), rng.randint(0, edits), letters) for _ in range(count)]


def site_counts(a, b):
    """Of two aligned sequences: the sites that differ, and those that both call."""
    shared = [(x, y) for x, y in zip(a, b, strict=True) if x in "ACGT" and y in "ACGT"]
    return sum(x != y for x, y in shared), len(shared)


def substituted(rng, sequence, count, letters="ACGT", margin=0):
    """With so many letters changed, none of them within `margin` of an end."""
    changed = list(sequence)
    for at in rng.sample(range(margin, len(changed) - margin), count):
        changed[at] = rng.choice(letters.replace(changed[at], ""))
    return "".join(changed)


def masked(sequence, start, count):
    return sequence[:start] + "N" * count + sequence[start + count :]


def by_rapidfuzz(sequences, mismatch=1, gap=1):
    weights = (gap, gap, mismatch)
    return [Levenshtein.distance(a, b, weights=weights) for a, b in combinations(sequences, 2)]
