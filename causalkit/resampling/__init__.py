"""Searching many parts of one table: the bootstrap and hold-out, and the workers that run them."""
