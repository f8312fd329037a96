"""Stage 2 without the matrix: which sequences are joined by pairs within the cuts."""
