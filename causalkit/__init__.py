"""Causal discovery from tables, as plugins that you recombine.

Names are imported on first use, so that `import causalkit` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

_PUBLIC = {
    "algorithm": [
        "Algorithm",
        "AlgorithmLike",
        "FilterLike",
        "Part",
        "PrecedenceLike",
        "ScorerLike",
        "SearchLike",
        "TestLike",
        "bind",
        "part",
    ],
    "analysis.effects": ["Effect", "effect"],
    "analysis.advice": ["Advice"],
    "analysis.fit": ["Fit", "fit"],
    "analysis.total_effects": ["total_effects"],
    "arrays": ["Bools", "Floats", "Ints", "LEAST_VARIANCE", "pairs_in"],
    "authoring.registration": ["register"],
    "data.data": ["Data"],
    "data.environments": ["Environments"],
    "experiments.changes": ["Change"],
    "data.example": ["example"],
    "data.ranks": ["normal_scores"],
    "data.groups": ["adjusted"],
    "data.views.blocks": ["Blocks"],
    "data.views.codes": ["Codes"],
    "data.views.completion": ["completed"],
    "discovery": ["discover"],
    "errors": [
        "CausalKitError",
        "DataError",
        "GraphError",
        "KnowledgeError",
        "OptionError",
        "PartError",
    ],
    "resampling.bootstrap": ["bootstrap"],
    "evaluation.compare": ["compare"],
    "evaluation.scoreboard": ["Comparison"],
    "resampling.hold_out": ["HeldOut", "hold_out"],
    "graph.formats": ["read_graph", "to_matrix", "write_graph"],
    "graph.edges": ["Edge"],
    "graph.graph": ["Graph"],
    "graph.knowledge": ["Knowledge"],
    "graph.meek": ["meek_rule"],
    "graph.pag.marks": ["Marks"],
    "graph.pag.orient": ["orient"],
    "graph.pag.truth": ["true_marks", "true_pag"],
    "graph.pattern": ["Pattern"],
    "hookspecs": ["hookimpl"],
    "options": ["bounded"],
    "parts.bound": ["BoundFilter", "BoundPrecedence", "BoundTest", "MARGIN"],
    "parts.bound_scorer": ["BoundScorer"],
    "parts.compiled": ["Compiled"],
    "parts.least_squares": ["Regressions"],
    "parts.mechanisms": ["Mechanism"],
    "parts.traits": ["ANY_KIND", "Traits"],
    "parts.kinds": ["codes_of"],
    "parts.families": ["Families"],
    "parts.formula": ["Formula"],
    "parts.links": ["Links"],
    "parts.one_at_a_time": ["Family", "Link", "Query", "each_family", "each_link", "each_query"],
    "parts.problem": ["Problem"],
    "parts.protocols": ["Filter", "IndependenceTest", "Precedence", "Scorer", "Search"],
    "parts.queries": ["Queries"],
    "parts.subsets": ["parents_in"],
    "parts.threshold": ["Threshold"],
    "recipe": ["Recipe"],
    "registry": ["load_plugin"],
    "report.picture": ["Picture", "plot"],
    "result": ["Result"],
    "analysis.stability.stability": ["Stability"],
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names}

if TYPE_CHECKING:
    from causalkit.algorithm import Algorithm as Algorithm
    from causalkit.algorithm import AlgorithmLike as AlgorithmLike
    from causalkit.algorithm import FilterLike as FilterLike
    from causalkit.algorithm import Part as Part
    from causalkit.algorithm import PrecedenceLike as PrecedenceLike
    from causalkit.algorithm import ScorerLike as ScorerLike
    from causalkit.algorithm import SearchLike as SearchLike
    from causalkit.algorithm import TestLike as TestLike
    from causalkit.algorithm import bind as bind
    from causalkit.algorithm import part as part
    from causalkit.analysis.advice import Advice as Advice
    from causalkit.analysis.effects import Effect as Effect
    from causalkit.analysis.effects import effect as effect
    from causalkit.analysis.fit import Fit as Fit
    from causalkit.analysis.fit import fit as fit
    from causalkit.analysis.stability.stability import Stability as Stability
    from causalkit.analysis.total_effects import total_effects as total_effects
    from causalkit.arrays import LEAST_VARIANCE as LEAST_VARIANCE
    from causalkit.arrays import Bools as Bools
    from causalkit.arrays import Floats as Floats
    from causalkit.arrays import Ints as Ints
    from causalkit.arrays import pairs_in as pairs_in
    from causalkit.authoring.registration import register as register
    from causalkit.data.data import Data as Data
    from causalkit.data.environments import Environments as Environments
    from causalkit.data.example import example as example
    from causalkit.data.groups import adjusted as adjusted
    from causalkit.data.ranks import normal_scores as normal_scores
    from causalkit.data.views.blocks import Blocks as Blocks
    from causalkit.data.views.codes import Codes as Codes
    from causalkit.data.views.completion import completed as completed
    from causalkit.discovery import discover as discover
    from causalkit.errors import CausalKitError as CausalKitError
    from causalkit.errors import DataError as DataError
    from causalkit.errors import GraphError as GraphError
    from causalkit.errors import KnowledgeError as KnowledgeError
    from causalkit.errors import OptionError as OptionError
    from causalkit.errors import PartError as PartError
    from causalkit.evaluation.compare import compare as compare
    from causalkit.evaluation.scoreboard import Comparison as Comparison
    from causalkit.experiments.changes import Change as Change
    from causalkit.graph.edges import Edge as Edge
    from causalkit.graph.formats import read_graph as read_graph
    from causalkit.graph.formats import to_matrix as to_matrix
    from causalkit.graph.formats import write_graph as write_graph
    from causalkit.graph.graph import Graph as Graph
    from causalkit.graph.knowledge import Knowledge as Knowledge
    from causalkit.graph.meek import meek_rule as meek_rule
    from causalkit.graph.pag.marks import Marks as Marks
    from causalkit.graph.pag.orient import orient as orient
    from causalkit.graph.pag.truth import true_marks as true_marks
    from causalkit.graph.pag.truth import true_pag as true_pag
    from causalkit.graph.pattern import Pattern as Pattern
    from causalkit.hookspecs import hookimpl as hookimpl
    from causalkit.options import bounded as bounded
    from causalkit.parts.bound import MARGIN as MARGIN
    from causalkit.parts.bound import BoundFilter as BoundFilter
    from causalkit.parts.bound import BoundPrecedence as BoundPrecedence
    from causalkit.parts.bound import BoundTest as BoundTest
    from causalkit.parts.bound_scorer import BoundScorer as BoundScorer
    from causalkit.parts.compiled import Compiled as Compiled
    from causalkit.parts.families import Families as Families
    from causalkit.parts.formula import Formula as Formula
    from causalkit.parts.kinds import codes_of as codes_of
    from causalkit.parts.least_squares import Regressions as Regressions
    from causalkit.parts.links import Links as Links
    from causalkit.parts.mechanisms import Mechanism as Mechanism
    from causalkit.parts.one_at_a_time import Family as Family
    from causalkit.parts.one_at_a_time import Link as Link
    from causalkit.parts.one_at_a_time import Query as Query
    from causalkit.parts.one_at_a_time import each_family as each_family
    from causalkit.parts.one_at_a_time import each_link as each_link
    from causalkit.parts.one_at_a_time import each_query as each_query
    from causalkit.parts.problem import Problem as Problem
    from causalkit.parts.protocols import Filter as Filter
    from causalkit.parts.protocols import IndependenceTest as IndependenceTest
    from causalkit.parts.protocols import Precedence as Precedence
    from causalkit.parts.protocols import Scorer as Scorer
    from causalkit.parts.protocols import Search as Search
    from causalkit.parts.queries import Queries as Queries
    from causalkit.parts.subsets import parents_in as parents_in
    from causalkit.parts.threshold import Threshold as Threshold
    from causalkit.parts.traits import ANY_KIND as ANY_KIND
    from causalkit.parts.traits import Traits as Traits
    from causalkit.recipe import Recipe as Recipe
    from causalkit.registry import load_plugin as load_plugin
    from causalkit.report.picture import Picture as Picture
    from causalkit.report.picture import plot as plot
    from causalkit.resampling.bootstrap import bootstrap as bootstrap
    from causalkit.resampling.hold_out import HeldOut as HeldOut
    from causalkit.resampling.hold_out import hold_out as hold_out
    from causalkit.result import Result as Result
else:
    __all__ = sorted(_HOME)

    def __getattr__(name):
        if name in ("evaluation", "kernels", "testing"):
            return import_module(f"causalkit.{name}")
        if name not in _HOME:
            raise AttributeError(f"module 'causalkit' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"causalkit.{_HOME[name]}"), name)
        return value

    def __dir__():
        return __all__
