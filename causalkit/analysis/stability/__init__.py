"""Resamples of a table, and what their graphs agree on."""
