"""The parts that ship with causalkit. They use only what an outside plugin can use."""

from collections.abc import Callable, Mapping
from typing import Any

import causalkit as ck
from causalkit_plugins import filters, independence, precedences, scorers, searches
from causalkit_plugins.scorers.linear.message import message_length

Factories = Mapping[str, Callable[..., Any]]


@ck.hookimpl
def causalkit_filters() -> Factories:
    return filters.FILTERS


@ck.hookimpl
def causalkit_precedences() -> Factories:
    return precedences.PRECEDENCES


@ck.hookimpl
def causalkit_scorers() -> Factories:
    return scorers.SCORERS


@ck.hookimpl
def causalkit_tests() -> Factories:
    return independence.TESTS


@ck.hookimpl
def causalkit_searches() -> Factories:
    return searches.SEARCHES


@ck.hookimpl
def causalkit_algorithms() -> Factories:
    return searches.ALGORITHMS


@ck.hookimpl
def causalkit_measures() -> Factories:
    return {"message_length": message_length}
