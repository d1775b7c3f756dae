"""Assumptions that several searches make, in the words that results show."""

NO_HIDDEN_CAUSES = "Assumes no feedback and no hidden common causes (hidden=True allows them)."
NO_SELECTION = "Allows hidden common causes. Assumes no feedback and no selection bias."
