"""A Bayesian network with columns of any kind, and rows drawn from it."""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.errors import CausalKitError, DataError, OptionError
from causalkit.evaluation.mechanisms import Mechanisms, Table, from_plain, to_plain
from causalkit.evaluation.model import BLOCK, Intervention, Model, Simulator, parse_json
from causalkit.graph.formats import bif
from causalkit.graph.graph import Graph
from causalkit.output import PathLike, write_file
from causalkit.text import read_text

if TYPE_CHECKING:
    import polars


@attrs.frozen(slots=False, repr=False, eq=False)
class Network(Simulator):
    """A model whose variables may be categories, scales, counts, flags, amounts or numbers.

    Get one from `Network.load`, `Network.from_bif` or `random_network`.

    Args:
        mechanisms: How each variable follows from its parents, in the order of the columns.
        hidden: The variables that samples leave out.

    Example:
        >>> network = Network.from_bif('''
        ...     variable rain { type discrete [ 2 ] { no, yes }; }
        ...     variable road { type discrete [ 2 ] { dry, wet }; }
        ...     probability ( rain ) { table 0, 1; }
        ...     probability ( road | rain ) { (no) 0.9, 0.1; (yes) 0, 1; }
        ... ''')
        >>> network.sample(2).rows()
        [('yes', 'wet'), ('yes', 'wet')]
    """

    mechanisms: Mechanisms
    hidden: tuple[str, ...] = ()
    full_graph: Graph = attrs.field(init=False)

    @full_graph.default
    def _graph_of_mechanisms(self) -> Graph:
        edges = [(a, b) for b, mechanism in self.mechanisms.items() for a in mechanism.parents]
        return Graph(self.mechanisms, edges)

    def __attrs_post_init__(self) -> None:
        for name in self.hidden:
            self.full_graph.index(name)
        if not self.names:
            raise OptionError("A network needs an observed variable.")
        for name, mechanism in self.mechanisms.items():
            try:
                if len(set(mechanism.levels)) < len(mechanism.levels):
                    raise OptionError("It lists a level twice.")
                mechanism.check(self.mechanisms)
            except OptionError as error:
                raise OptionError(f"The variable {name!r} is not valid. {error}") from None

    @classmethod
    def from_bif(cls, text: str) -> Self:
        """From the text of a BIF file."""
        return cls({name: Table(*variable) for name, variable in bif.read_network(text).items()})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a BIF file, or the JSON that `save` writes."""
        if not isinstance(model := load_model(path), cls):
            raise DataError(f"{path} holds a linear model: read it with Model.load.")
        return model

    def save(self, path: PathLike) -> None:
        """Write BIF if the path ends in .bif, and else JSON."""
        write_file(path, model_text(self, path))

    def to_bif(self) -> str:
        """The text of a BIF file, which can hold only tables of categories."""
        variables = {}
        for name, each in self.mechanisms.items():
            if not isinstance(each, Table) or each.cuts or name in self.hidden:
                raise OptionError(
                    f"BIF holds only observed categories with tables of probabilities, and "
                    f"{name!r} is not one. Save the model as .json."
                )
            variables[name] = bif.Variable(each.levels, each.parents, each.probabilities)
        return bif.write_network(variables)

    def to_dict(self) -> dict[str, Any]:
        """The network as JSON values."""
        plain = {name: to_plain(each) for name, each in self.mechanisms.items()}
        return {"mechanisms": plain, "hidden": list(self.hidden)}

    @cached_property
    def types(self) -> dict[str, str]:
        """Each observed variable's type: number, category, scale, count, flag or amount."""
        return {name: self.mechanisms[name].column for name in self.names}

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Each observed variable's labels. Only a category has any."""
        return {name: self.mechanisms[name].levels for name in self.names}

    def sample(self, rows: int, seed: int = 0) -> "polars.DataFrame":
        """Independent rows of the observed variables, with each category as its labels.

        Args:
            rows: How many to draw.
            seed: The same seed gives the same rows, here and in `values`.
        """
        return self.frame(self.values(rows, seed))

    def frame(self, table: Floats) -> "polars.DataFrame":
        """Rows from `values`, with their names and labels."""
        import polars

        columns = []
        for name, values in zip(self.names, table.T, strict=True):
            if labels := self.levels[name]:
                text = polars.Series(name, labels, polars.Categorical)
                columns.append(text.gather(values.astype(np.intp)))
            else:
                whole = self.types[name] in ("scale", "count", "flag")
                columns.append(polars.Series(name, values.astype(np.int64) if whole else values))
        return polars.DataFrame(columns)

    def values(
        self, rows: int, seed: int = 0, changes: Mapping[str, Intervention] | None = None
    ) -> Floats:
        """The rows of `sample` as an array, with each label as its position in `levels`.

        The variables in `changes` are changed before their effects are drawn.
        """
        table = self._empty_table(rows, seed)
        rng, nodes = np.random.default_rng(seed), self.full_graph.nodes
        order = [nodes[index] for index in self.full_graph.to_pattern().causal_order()]
        for start in range(0, rows, BLOCK):
            size, drawn = min(BLOCK, rows - start), dict[str, Floats]()
            for name in order:
                drawn[name] = self.mechanisms[name].draw(self.mechanisms, drawn, size, rng)
                if changes and name in changes:
                    drawn[name] = changes[name](drawn[name])
            table[start : start + size] = np.transpose([drawn[name] for name in self.names])
        return table


def load_model(path: PathLike) -> Model | Network:
    """The linear model or the network in a file."""
    text = read_text(path)
    is_bif = bif.recognise(text) or _named_bif(path)
    saved = None if is_bif else parse_json(text, path)
    if not is_bif and not (isinstance(saved, dict) and "mechanisms" in saved):
        return Model.load(path)
    try:
        if saved is None:
            return Network.from_bif(text)
        mechanisms = {name: from_plain(each) for name, each in saved.pop("mechanisms").items()}
        return Network(mechanisms, **saved)
    except (CausalKitError, TypeError, ValueError, AttributeError) as error:
        raise DataError(f"{path} is not a valid network. {error}") from error


def model_text(model: Model | Network, path: PathLike) -> str:
    """A model in the format that the path's extension stands for."""
    if not _named_bif(path):
        return json.dumps(model.to_dict()) + "\n"
    if isinstance(model, Model):
        raise OptionError("BIF cannot hold a linear model. Save it as .json.")
    return model.to_bif()


def _named_bif(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".bif"
