"""Every public function and class has a docstring with its parameters, and an example that runs."""

import doctest
import inspect
import re
from importlib import import_module
from typing import Protocol

import attrs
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
DOCUMENTED = {
    name: each for name, each in PUBLIC.items() if inspect.isroutine(each) or inspect.isclass(each)
}
# Users call no constructor of these: a function or a class method makes them.
MADE_FOR_USERS = {
    *("BoundFilter", "BoundPrecedence", "BoundScorer", "BoundTest", "Problem"),
    *("Families", "Family", "Link", "Query", "Data", "Model"),
    *("Effect", "HeldOut", "Picture", "Result", "Stability"),
    *("BlockFactor", "Counter", "Handles", "Prices"),
}


def unexplained(thing):
    """The parameters that have no entry of their own in the docstring."""
    if inspect.isclass(thing) and (issubclass(thing, Exception) or Protocol in thing.__bases__):
        return []
    entries = re.findall(r"^ {4}([\w*, ]+): \S", inspect.getdoc(thing) or "", re.MULTILINE)
    named = {name.strip(" *") for entry in entries for name in entry.split(",")}
    if "traits" in named:
        named |= attrs.fields_dict(ck.Traits).keys()
    return [name for name in inspect.signature(thing).parameters if name not in named]


def examples(name, thing):
    """Those of a function, or of a class and its members.

    They may use `ck`, `np`, and any public name.
    """
    names = {each.rpartition(".")[2]: value for each, value in PUBLIC.items()}
    found = doctest.DocTestFinder().find(thing, name, globs=names | {"ck": ck, "np": np})
    return [each for each in found if each.examples]


def failures(tests):
    report = []
    for test in tests:
        doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    return "".join(report)


def test_every_docstring_has_an_example():
    assert [name for name, thing in DOCUMENTED.items() if ">>> " not in (thing.__doc__ or "")] == []


def test_every_docstring_explains_the_parameters():
    called = [name for name in DOCUMENTED if name.rpartition(".")[2] not in MADE_FOR_USERS]
    assert {name: missing for name in called if (missing := unexplained(PUBLIC[name]))} == {}


def test_a_parameter_that_is_only_mentioned_is_caught():
    def function(a, b, c, **rest):
        """Adds `c`.

        Args:
            a, b: Numbers, like c: the third.
            **rest: More.
        """

    assert unexplained(function) == ["c"]


@pytest.mark.parametrize("name", DOCUMENTED)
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
