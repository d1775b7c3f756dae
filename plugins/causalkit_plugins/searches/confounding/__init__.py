"""The linear model with hidden common causes, which two searches consult."""
