"""Simulated models, errors against a known graph, and comparisons of algorithms."""

from causalkit.evaluation.cohen import CohenMeasures, cohen_measures
from causalkit.evaluation.generators import cohen_model, random_model
from causalkit.evaluation.interventions import Experiments, experiments
from causalkit.evaluation.metrics import (
    Errors,
    adjustment_distance,
    equivalent,
    errors,
    mixed_errors,
    omitted_arrows,
    omitted_edges,
    shd,
)
from causalkit.evaluation.model import Model
from causalkit.evaluation.network import Network
from causalkit.evaluation.random_networks import random_network

__all__ = [
    "CohenMeasures",
    "Errors",
    "Experiments",
    "Model",
    "Network",
    "adjustment_distance",
    "cohen_measures",
    "cohen_model",
    "equivalent",
    "errors",
    "experiments",
    "mixed_errors",
    "omitted_arrows",
    "omitted_edges",
    "random_model",
    "random_network",
    "shd",
]
