"""The conditional Gaussian model, which joins tables of counts to regressions on blocks."""
