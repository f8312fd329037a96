"""Stage 1: from files as people have them to a dataset of distinct rows."""
