"""Stage 2: the exact distance of every pair."""
