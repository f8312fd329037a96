"""Stage 2, continued: keep distances by content, plan only what is missing, and put it together."""
