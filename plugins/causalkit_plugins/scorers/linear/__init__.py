"""Linear equations between numbers, with Gaussian noise or noise of other shapes."""
