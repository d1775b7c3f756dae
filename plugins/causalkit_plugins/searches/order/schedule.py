"""How hard each restart shakes the best DAG so far."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import causalkit as ck


class Phase(NamedTuple):
    """Some sweeps of slides. Everything is in nits."""

    surcharge: float  # on each edge
    temperatures: ck.Floats
    reach: float  # how far uphill a slide looks for a better place


def _unit(rows: int) -> float:
    """About what an edge that explains nothing costs, under any scorer."""
    return math.log(rows) + 1


def descent(rows: int) -> list[Phase]:
    """From no edges to a local optimum.

    A poor order needs many weak edges, and large families are slow to price. So the strong edges
    settle the order first, under a surcharge that falls to nothing.
    """
    unit, surcharge, phases = _unit(rows), rows / 10, []
    while surcharge > 2 * unit:
        phases.append(Phase(surcharge, np.zeros(1), surcharge + 5 * unit))
        surcharge /= 4
    return [*phases, Phase(0.0, np.zeros(1), 6 * unit)]


_Shake = Sequence[tuple[float, tuple[float, ...], float]]
# Each phase as (surcharge, temperatures, reach), in units. Many short shakes of several kinds find
# better optima than a few long ones: heat turns edges round, and a discount lets in parents that
# pay only together.
_WARM = [(0, (0.7, 0.45, 0.3, 0), 6)]
_HOT = [(0, (1.2, 0.7, 0.4, 0), 4)]
_DISCOUNTED = [(-0.5, (0.3, 0), 3), (0, (0.3, 0), 5)]
_BARGAIN = [(-1, (0.3, 0), 3), (0, (0.3, 0), 5)]
_SCRAMBLED = [(-1, (9, 9, 0), 9), (0, (0,), 6)]  # any order, with nearly every edge to start from
_AFRESH: _Shake = []
_SHAKES = (_WARM, _HOT, _DISCOUNTED, _WARM, _WARM, _HOT, _BARGAIN, _AFRESH)
_FEW_VARIABLES, _SHAKES_OF_FEW = 7, (_SCRAMBLED, _WARM, _SCRAMBLED, _BARGAIN, _SCRAMBLED, _AFRESH)


def _shake_of(variables: int, number: int) -> _Shake:
    shakes = _SHAKES_OF_FEW if variables <= _FEW_VARIABLES else _SHAKES
    return shakes[number % len(shakes)]


def is_afresh(variables: int, number: int) -> bool:
    """Whether a numbered restart begins from a random order, and not from the best DAG."""
    return _shake_of(variables, number) is _AFRESH


def shake(rows: int, variables: int, spare: float, number: int) -> list[Phase]:
    """The phases of a numbered restart from the best DAG.

    `spare` is what the scorer charges for an edge that explains nothing.
    """
    unit = _unit(rows)
    deepest = min(math.log(variables) - 1 - spare, 0.0)  # lets in about one false parent a variable
    return [
        Phase(max(unit * surcharge, deepest), unit * np.array(temperatures), unit * reach)
        for surcharge, temperatures, reach in _shake_of(variables, number)
    ]
