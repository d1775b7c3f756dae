"""Discrete networks in the Bayesian Interchange Format (BIF 0.15, by Cozman)."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from causalkit.arrays import Floats
from causalkit.errors import GraphError, OptionError, unknown
from causalkit.graph.formats.building import at_line, build
from causalkit.graph.graph import Graph

MOST_CELLS = 50_000_000  # in all tables: 400 MB, and 100 times the largest standard network

# The format ignores commas and bars, as it does spaces and comments.
_GAP = r"(?:[\s,|]++|//[^\n]*+|/\*(?s:.*?)\*/)*+"
_WORD = r'(?:[^\s,|(){}\[\];"/]|/(?![/*]))++'
_TOKEN = re.compile(rf'{_GAP}(?:"(?P<quoted>[^"\n]*)"|(?P<word>{_WORD})|(?P<sign>.)|\Z)')
_PROPERTY = re.compile(r'(?:"[^"\n]*"|[^;])*+;')
_START = re.compile(rf'{_GAP}(?:network|variable)\s+(?:"[^"\n]*"|[^{{}}\n",]*+)\s*+\{{')


class Variable(NamedTuple):
    """`table` is [configuration of the parents, level], and the last parent varies fastest."""

    levels: tuple[str, ...]
    parents: tuple[str, ...]
    table: Floats


def recognise(text: str) -> bool:
    return bool(_START.match(text))


def read(text: str) -> Graph:
    """The network's DAG."""
    variables = read_network(text)
    edges = [(a, b, "-->") for b, variable in variables.items() for a in variable.parents]
    return build(variables, edges, "dag")


def write(graph: Graph) -> str:
    raise OptionError(
        "BIF holds tables of probabilities, which a graph lacks. Choose another format, or write "
        "a whole network with `Network.save` or `causalkit simulate --save-model`."
    )


def read_network(text: str) -> dict[str, Variable]:
    """Each variable by name, in the order of their declarations."""
    tokens, cells = _Tokens(text), 0
    levels: dict[str, tuple[str, ...]] = {}
    variables: dict[str, Variable] = {}
    while (block := tokens.next()) is not None:
        if block == "network":
            tokens.words("{")
            for statement in tokens.statements():
                raise tokens.unexpected("'property'", statement)
        elif block == "variable":
            name = " ".join(tokens.words("{"))
            if name in levels:
                raise tokens.error(f"The variable {name!r} is declared twice.")
            levels[name] = _levels(tokens, name)
        elif block == "probability":
            tokens.expect("(")
            family = tokens.words(")")
            if strangers := [name for name in family if name not in levels]:
                raise tokens.error(unknown("variable", strangers[0], levels))
            if not family or len(set(family)) < len(family) or family[0] in variables:
                raise tokens.error("A variable needs one table, which names each parent once.")
            cells += math.prod(len(levels[name]) for name in family)
            if cells > MOST_CELLS:
                raise tokens.error(f"The tables pass the limit of {MOST_CELLS:,} probabilities.")
            variables[family[0]] = _variable(tokens, family, levels)
        else:
            raise tokens.unexpected("'network', 'variable' or 'probability'", block)
    if bare := [name for name in levels if name not in variables]:
        raise GraphError(f"The variable {bare[0]!r} has no probabilities.")
    return {name: variables[name] for name in levels}


def write_network(variables: Mapping[str, Variable]) -> str:
    """The text that `read_network` reads."""
    lines = ["network unknown {", "}"]
    labels = {name: [*map(_written, each.levels)] for name, each in variables.items()}
    for name, levels in labels.items():
        declared = f"  type discrete [ {len(levels)} ] {{ {', '.join(levels)} }};"
        lines += [f"variable {_written(name)} {{", declared, "}"]
    for name, (_, parents, table) in variables.items():
        given = f" | {', '.join(map(_written, parents))}" if parents else ""
        lines.append(f"probability ( {_written(name)}{given} ) {{")
        configurations = itertools.product(*(labels[parent] for parent in parents))
        for configuration, row in zip(configurations, table.tolist(), strict=True):
            start = f"({', '.join(configuration)})" if parents else "table"
            lines.append(f"  {start} {', '.join(map(repr, row))};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _written(name: str) -> str:
    if '"' in name or not name.isprintable():
        raise GraphError(f"BIF cannot hold the name {name!r}. Save the network as .json.")
    return name if re.fullmatch(_WORD, name) else f'"{name}"'


class _Tokens:
    """A text, read from left to right."""

    def __init__(self, text: str) -> None:
        self.text, self.position, self.is_word = text, 0, False

    def next(self) -> str | None:
        match = _TOKEN.match(self.text, self.position)
        if match is None or match.lastgroup is None:
            return None
        self.position, self.is_word = match.end(), match.lastgroup != "sign"
        return match[match.lastgroup]

    def expect(self, wanted: str) -> None:
        if (token := self.next()) != wanted:
            raise self.unexpected(repr(wanted), token)

    def words(self, closing: str) -> list[str]:
        """The words up to a sign."""
        words = []
        while (token := self.next()) is not None and self.is_word:
            words.append(token)
        if token != closing:
            raise self.unexpected(repr(closing), token)
        return words

    def probabilities(self, count: int) -> list[float]:
        words = self.words(";")
        if len(words) != count:
            raise self.error(f"Expected {count:,} probabilities, not {len(words):,}.")
        try:
            return [float(word) for word in words]
        except ValueError as error:
            raise self.error(f"A probability is not a number: {error}.") from None

    def statements(self) -> Iterator[str]:
        """The first token of each statement of a block. Properties are passed over."""
        while (token := self.next()) != "}":
            if token is None:
                raise self.unexpected("'}'", token)
            if token != "property":
                yield token
            elif rest := _PROPERTY.match(self.text, self.position):
                self.position = rest.end()
            else:
                raise self.unexpected("';'", None)

    def error(self, problem: str) -> GraphError:
        return at_line(self.text.count("\n", 0, self.position) + 1, problem)

    def unexpected(self, wanted: str, token: str | None) -> GraphError:
        found = "the end of the file" if token is None else repr(token[:40])
        return self.error(f"Expected {wanted}, not {found}.")


def _levels(tokens: _Tokens, name: str) -> tuple[str, ...]:
    levels: list[str] = []
    for statement in tokens.statements():
        if statement != "type":
            raise tokens.unexpected("'type'", statement)
        tokens.expect("discrete")
        tokens.expect("[")
        count = " ".join(tokens.words("]"))
        tokens.expect("{")
        levels = tokens.words("}")
        tokens.expect(";")
        if count != str(len(levels)) or len(set(levels)) < len(levels):
            raise tokens.error(f"The variable {name!r} must list {count} different levels.")
    if not levels:
        raise tokens.error(f"The variable {name!r} has no levels.")
    return tuple(levels)


def _variable(
    tokens: _Tokens, family: list[str], levels: Mapping[str, tuple[str, ...]]
) -> Variable:
    child, *parents = family
    codes = [{label: code for code, label in enumerate(levels[name])} for name in parents]
    width = len(levels[child])
    table = np.empty((math.prod(map(len, codes)), width))
    stated, default = np.zeros(len(table), dtype=bool), None
    tokens.expect("{")
    for statement in tokens.statements():
        if statement == "table":  # the child varies slowest
            table[:] = np.reshape(tokens.probabilities(table.size), (width, -1)).T
            stated[:] = True
        elif statement == "default":
            default = tokens.probabilities(width)
        elif statement == "(":
            labels, row = tokens.words(")"), 0
            if len(labels) != len(parents):
                raise tokens.error(f"Name one level for each parent of {child!r}.")
            for parent, label, known in zip(parents, labels, codes, strict=True):
                if label not in known:
                    raise tokens.error(unknown(f"level of {parent!r}:", label, known))
                row = row * len(known) + known[label]
            table[row], stated[row] = tokens.probabilities(width), True
        else:
            raise tokens.unexpected("'table', 'default' or '('", statement)
    if default is not None:
        table[~stated] = default
    elif not stated.all():
        raise tokens.error(f"The table of {child!r} lacks {(~stated).sum():,} of its rows.")
    return Variable(levels[child], tuple(parents), table)
