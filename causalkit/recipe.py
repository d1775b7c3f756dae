"""Recipes: all that it takes to run a search again."""

from collections.abc import Mapping
from typing import Any, Self

import attrs

from causalkit.algorithm import Algorithm, AlgorithmLike, Part
from causalkit.discovery import discover, take_table_options
from causalkit.errors import CausalKitError, OptionError
from causalkit.graph.knowledge import Knowledge
from causalkit.options import check_count
from causalkit.output import PathLike, write_file
from causalkit.result import Result
from causalkit.storage.plain import warn_if_unregistered
from causalkit.storage.tables import checked_options, read_again
from causalkit.text import read_text


@attrs.frozen
class Recipe:
    """An algorithm, with the seed, the knowledge and the options of `Data.read` to run it with.

    Args:
        algorithm: A name, a `part` or an `Algorithm`.
        seed, knowledge: As for `discover`.
        table_options: Keywords for `Data.read`.

    Example:
        >>> recipe = ck.Recipe("ges", table_options={"columns": ["bmi", "progression"]})
        >>> print(*recipe.run(ck.example()).graph.edges)
        bmi --- progression
    """

    algorithm: AlgorithmLike
    seed: int = attrs.field(default=0, kw_only=True)
    knowledge: Knowledge | None = attrs.field(default=None, kw_only=True)
    table_options: Mapping[str, Any] = attrs.field(
        factory=dict, converter=checked_options, kw_only=True, hash=False
    )

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.algorithm, str | Part | Algorithm):
            raise OptionError(f"A recipe holds a name or a ck.Algorithm, not {self.algorithm!r}.")
        check_count("seed", self.seed, 0)
        if not isinstance(self.knowledge, Knowledge | None):
            raise OptionError(f"A recipe's knowledge is a ck.Knowledge, not {self.knowledge!r}.")

    def run(self, data: Any, **settings: Any) -> Result:
        """`discover`, by this recipe. `settings` go to it, and win over the recipe's own."""
        table = read_again(data, self.table_options, **take_table_options(self.algorithm, settings))
        own: dict[str, Any] = {"seed": self.seed, "knowledge": self.knowledge}
        return discover(table, self.algorithm, **own | settings)

    def to_toml(self) -> str:
        from causalkit.storage import recipes

        return recipes.to_toml(self.algorithm, self.seed, self.knowledge, self.table_options)

    def save(self, path: PathLike) -> None:
        """Write the recipe as TOML."""
        warn_if_unregistered(self.algorithm)
        write_file(path, self.to_toml())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a TOML recipe, or a saved result's. Nothing that it names is imported or run."""
        from causalkit.storage import recipes

        text = read_text(path)
        try:
            return cls(**recipes.from_text(text))
        except RecursionError:
            raise OptionError(f"{path} is nested too deeply to be a recipe.") from None
        except ValueError as error:
            raise OptionError(f"{path} is not a recipe or a saved result: {error}.") from error
        except CausalKitError as error:
            raise type(error)(f"{path}: {error}") from error
