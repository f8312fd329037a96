"""Between reading and comparing: choose the distance, align, and set aside what would mislead."""
