"""Stage 3: from distances to a tree."""
