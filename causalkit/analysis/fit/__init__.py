"""Each variable's mechanism, how well the graph accounts for the data, and the fitted model."""

from causalkit.analysis.fit.fitted import Fit, fit
from causalkit.analysis.fit.linear import ByArrow

__all__ = ["ByArrow", "Fit", "fit"]
