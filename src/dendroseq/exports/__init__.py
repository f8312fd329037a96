"""Stage 5: results as files for people and for other tools."""
