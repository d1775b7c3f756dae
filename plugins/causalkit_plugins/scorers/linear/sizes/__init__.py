"""A prior on the sizes of coefficients, learnt from the table."""
