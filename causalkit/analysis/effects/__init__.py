"""What happens to one variable when another is moved.

A `Question` is put to many DAGs, each of which gives an `AdjustmentPlan`. One `Design` is regressed
under every plan, and the estimates are pooled as a mixture.
"""

from causalkit.analysis.effects.answer import Effect, Range
from causalkit.analysis.effects.estimator import Estimator, effect
from causalkit.analysis.effects.graphs import Graphs
from causalkit.analysis.effects.ranges import ROUNDING

__all__ = ["ROUNDING", "Effect", "Estimator", "Graphs", "Range", "effect"]
