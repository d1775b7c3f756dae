"""The options that say how to read a table. Each overrides a guess or a default."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import attrs

from causalkit.data.targets import Targets, as_targets
from causalkit.errors import OptionError, listed
from causalkit.options import bounded, check_options

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def option(name: str) -> str:
    """Name an option for a message that a user of either interface may read."""
    return f"--{name.replace('_', '-')} ({name}= in Data.read)"


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _words(given: object) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(str, given))
    return (str(given),)


def _orders(given: object) -> dict[str, tuple[str, ...]]:
    """Each ordinal column's levels, lowest first. None are listed if the column tells them."""
    if not isinstance(given, Mapping):
        return dict.fromkeys(_words(given), ())
    for name, levels in given.items():
        if isinstance(levels, str | set | frozenset) or not isinstance(levels, Iterable | None):
            raise OptionError(f"The levels of {name!r} must be a list, in order, not {levels!r}.")
    return {str(name): () if each is None else _words(each) for name, each in given.items()}


@attrs.frozen(kw_only=True)
class Reading:
    """How to read a table. docs/data.md describes each option."""

    columns: tuple[str, ...] = attrs.field(default=(), converter=_words)
    exclude: tuple[str, ...] = attrs.field(default=(), converter=_words)
    adjust: tuple[str, ...] = attrs.field(default=(), converter=_words)
    categorical: tuple[str, ...] = attrs.field(default=(), converter=_words)
    ordinal: dict[str, tuple[str, ...]] = attrs.field(default=(), converter=_orders, hash=False)
    numeric: tuple[str, ...] = attrs.field(default=(), converter=_words)
    categories: Literal["keep", "adjust"] = "keep"
    missing: Literal["em", "complete"] = "em"
    missing_values: tuple[str, ...] = attrs.field(default=(), converter=_words)
    keep_codes: bool = False
    keep_wild: bool = False
    transform: Literal["rank"] | None = None
    keep_repeats: bool = False
    lags: int | Literal["auto"] = bounded(0, at_least=0)
    time: tuple[str, ...] = attrs.field(default=(), converter=_words)
    subject: str | None = None
    weights: str | None = None
    environment: str | None = None
    targets: Targets | str | None = attrs.field(default=None, converter=as_targets, hash=False)
    n: int | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    skip: int | None = bounded(None, at_least=0)
    encoding: str | None = None
    sheet: str | None = None
    max_rows: int | None = bounded(None, at_least=100)
    seed: int = bounded(0, at_least=0)

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Reading":
        """Check a user's options. None stands for the default."""
        given = {name: value for name, value in options.items() if value is not None}
        if not given:
            return DEFAULTS
        check_options("Data.read", cls, given)
        if separator := given.get("separator"):
            given["separator"] = _SEPARATORS.get(separator, separator)
        reading = cls(**given)
        reading._check()
        return reading

    def _check(self) -> None:
        separator = self.separator
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
            raise OptionError(f"The separator must be one character, or 'tab', not {separator!r}.")
        if twice := repeated(self.keys):
            raise OptionError(f"Name {listed(twice)} only once among subject, time and weights.")
        if both := set(self.exclude) & {*self.adjust, *self.keys, *self.environment_columns}:
            raise OptionError(f"The column {min(both)!r} cannot be both excluded and used.")
        if both := set(self.environment_columns) & {*self.adjust, *self.keys}:
            raise OptionError(f"The column {min(both)!r} names environments, and can do no more.")
        if twice := repeated(self.typed):
            raise OptionError(
                f"Name {listed(twice)} only once among categorical, ordinal and numeric."
            )
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise OptionError(f"Unknown encoding {self.encoding!r}.") from None

    @property
    def typed(self) -> tuple[str, ...]:
        """The columns whose kind the user gave."""
        return (*self.categorical, *self.ordinal, *self.numeric)

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that the user gave as the subject, the time and the weights."""
        return tuple(filter(None, (self.subject, *self.time, self.weights)))

    @property
    def environment_columns(self) -> tuple[str, ...]:
        """The columns that name each row's environment and its targets."""
        return tuple(each for each in (self.environment, self.targets) if isinstance(each, str))

    @property
    def adjusts_text(self) -> bool:
        """Whether text is adjusted for, and every variable is a number."""
        return self.categories == "adjust"

    def wanted(self, names: Sequence[str]) -> list[int]:
        """The positions of the columns that are needed at all."""
        chosen = {*(self.columns or names), *self.adjust, *self.keys}.difference(self.exclude)
        chosen.update(self.environment_columns)
        return [at for at, name in enumerate(names) if name in chosen]

    def unwanted(self, names: Sequence[str]) -> dict[str, str]:
        """The other columns, each with the reason."""
        if not self.columns and not self.exclude:
            return {}
        wanted, excluded = set(self.wanted(names)), set(self.exclude)
        return {
            name: "excluded" if name in excluded else "not among the chosen columns"
            for at, name in enumerate(names)
            if at not in wanted
        }


DEFAULTS = Reading()
READING_OPTIONS = frozenset(attrs.fields_dict(Reading)) - {"seed"}  # those that discover passes on
