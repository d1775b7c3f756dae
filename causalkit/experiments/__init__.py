"""Scoring a table of several environments, in each of which some mechanisms may change."""
