"""Assumptions that several searches make, in the words that results show."""

NO_HIDDEN_CAUSES = "Assumes no feedback and no hidden common causes ('fci' allows hidden causes)."
