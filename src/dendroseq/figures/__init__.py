"""Stage 5: results as figures."""
