"""A continuous child as a sum of lines and curves, with noise of any size and shape."""
