"""Noise that is not Gaussian: its shapes, what they save, and whether to believe them."""
