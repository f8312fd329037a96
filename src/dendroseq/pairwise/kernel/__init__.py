"""The `simd` engine: one edit distance per bit of a vector.

A *tile* aligns each of a few row sequences (32 with AVX-512) with each of 16 column sequences,
all at once. Read in this order:

- `cell`: one cell of the dynamic program, as logic on bit planes;
- `strip`: a few rows of cells, held in registers while the columns stream past;
- `band`: the strips of one tile, kept to the diagonals that can still matter;
- `search`: the bands that one tile is swept in, until each of its distances is proven;
- `panel`: the tiles of one group of rows.

`vectors` and `lanes` hold the machine-level pieces that these are made of. The guesses that the
search starts from come from `pairwise/landmarks.py`.
"""
