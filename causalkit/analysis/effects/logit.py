"""Multinomial logistic regression, by Newton's method."""

from typing import NamedTuple, Self

import numpy as np

from causalkit.analysis.effects.features import product
from causalkit.arrays import Floats

# A normal prior of standard deviation 10 on each coefficient: too weak to matter, except that it
# keeps them finite when a feature separates the levels.
_RIDGE = 0.01
_MOST_STEPS, _SETTLED = 40, 1e-5  # then within 0.003 standard errors of the maximum
_PILOT_ROWS = 3000  # of a long table, which take the first steps


def chances_of(odds: Floats) -> Floats:
    """From log odds against the level that has no column, [..., level]."""
    odds = np.ascontiguousarray(np.moveaxis(odds, -1, 0))  # numpy is slow along a short last axis
    top = np.maximum(odds.max(axis=0), 0)
    raised = np.exp(odds - top)
    return np.asarray(np.moveaxis(raised / (np.exp(-top) + raised.sum(axis=0)), 0, -1))


class Logit(NamedTuple):
    coefficients: Floats  # [feature, level]
    chances: Floats  # [row, level]
    information: Floats  # in the order of `coefficients.ravel()`

    @classmethod
    def of(cls, features: Floats, outcome: Floats, start: Floats | None = None) -> Self:
        """`outcome` is [row, level], with 1 for the row's own level unless that has no column.

        `start` is a guess at the coefficients.
        """
        width, levels = features.shape[1], outcome.shape[1]
        beta: Floats = np.zeros((width, levels)) if start is None else start
        if start is None and len(features) > 2 * _PILOT_ROWS:
            every = len(features) // _PILOT_ROWS
            beta = cls.of(features[::every], outcome[::every]).coefficients
        features, outcome = np.asfortranarray(features), np.asfortranarray(outcome)
        step, best, has_column = beta, -np.inf, outcome.any(axis=1)
        for _ in range(_MOST_STEPS):
            chances = chances_of(features @ beta)
            own = np.where(has_column, (chances * outcome).sum(1), 1 - chances.sum(axis=1))
            height = np.log(np.maximum(own, 1e-300)).sum() - _RIDGE / 2 * (beta * beta).sum()
            if height < best - 1e-9:  # the last step went too far
                beta = beta - (step := step / 2)
                continue
            best, information = height, _information(features, chances)
            slope = (features.T @ (outcome - chances) - _RIDGE * beta).ravel()
            step = np.asarray(np.linalg.solve(information, slope), float).reshape(width, levels)
            if slope @ step.ravel() < _SETTLED:
                break
            beta = beta + step
        return cls(beta, chances, information)


def _information(features: Floats, chances: Floats) -> Floats:
    width, levels = features.shape[1], chances.shape[1]
    spread = product([features, chances])
    found = -(spread.T @ spread).reshape(width, levels, width, levels)
    at = np.arange(levels)
    found[:, at, :, at] += (spread.T @ features).reshape(width, levels, width).transpose(1, 0, 2)
    return np.asarray(found.reshape(width * levels, -1) + _RIDGE * np.eye(width * levels))
