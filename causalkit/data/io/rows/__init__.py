"""Leaving out the rows of a table that are not cases: totals, means, units and footers."""
