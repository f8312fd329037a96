"""Stage 4: from a tree to clusters, and what can be said about them."""
