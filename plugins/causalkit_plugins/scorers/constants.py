"""The numbers that several mechanisms share."""

import math

GAUSSIAN_ENTROPY = math.log(2 * math.pi * math.e) / 2  # nits a row, at unit variance
DECISIVE = 5.0  # nits, which chance gives in under 1% of tables
