"""The options that read a table, as results and recipes keep them. No path is ever kept."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from causalkit.data.data import Data
from causalkit.data.reading import DEFAULTS, Reading
from causalkit.errors import OptionError


def options_of(reading: Reading) -> dict[str, Any]:
    """The options that differ from their defaults."""
    options: dict[str, Any] = {}
    if reading is DEFAULTS:
        return options
    for name in attrs.fields_dict(Reading):
        if (value := getattr(reading, name)) != getattr(DEFAULTS, name):
            value = value.item() if isinstance(value, np.generic) else value
            options[name] = list(value) if isinstance(value, tuple) else value
    if orders := reading.ordinal:
        listed = {name: list(levels) for name, levels in orders.items()}
        options["ordinal"] = listed if any(orders.values()) else list(orders)
    if isinstance(reading.targets, dict):
        options["targets"] = {label: list(names) for label, names in reading.targets.items()}
    return options


def checked_options(given: object) -> dict[str, Any]:
    """Options of `Data.read` from a user or a file."""
    if not isinstance(given, Mapping):
        raise OptionError(f"The table's options are names with values, not {given!r}.")
    return options_of(Reading.of(dict(given)))


def read_again(source: object, stored: Mapping[str, Any], /, **changes: Any) -> Data:
    """Read a table by stored options. A `Data` has been read already, and stays as it is."""
    return Data.read(source, **(changes if isinstance(source, Data) else {**stored, **changes}))
