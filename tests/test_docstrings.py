"""Runs the examples in the docstrings of all public names."""

import doctest
import inspect
from importlib import import_module

import numpy as np
import pytest

import causalkit as ck
from oracles.authoring import workbench  # noqa: F401

MODULES = ("causalkit", "causalkit.evaluation", "causalkit.kernels", "causalkit.testing")
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in map(import_module, MODULES)
    for name in module.__all__
}


def examples(name, thing):
    """Those of a function, or of a class and its members.

    They may use `ck`, `np`, and any public name.
    """
    if not (inspect.isroutine(thing) or inspect.isclass(thing)):
        return []
    names = {each.rpartition(".")[2]: value for each, value in PUBLIC.items()}
    found = doctest.DocTestFinder().find(thing, name, globs=names | {"ck": ck, "np": np})
    return [each for each in found if each.examples]


def failures(tests):
    report = []
    for test in tests:
        doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    return "".join(report)


@pytest.mark.parametrize("name", [name for name in PUBLIC if examples(name, PUBLIC[name])])
def test_the_examples_give_what_they_show(name):
    report = failures(examples(name, PUBLIC[name]))
    assert not report, report


def test_a_wrong_example_in_a_method_is_caught():
    class Wrong:
        def method(self):
            """
            >>> ck.Edge("a", "b").mark
            '---'
            """

    assert "'-->'" in failures(examples("causalkit.Wrong", Wrong))
