"""Stage 6: everything on one offline page."""
