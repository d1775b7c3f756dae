"""The errors that a user can cause, and the wording that they share."""

from collections.abc import Iterable


class CausalKitError(Exception):
    """Something that the user can put right. The message names the cause.

    Example:
        >>> try:
        ...     ck.discover("absent.csv")
        ... except ck.CausalKitError as error:
        ...     print(type(error).__name__)
        DataError
    """


class DataError(CausalKitError):
    """A table or file cannot be used, or lacks what the algorithm needs.

    Example:
        >>> ck.Data.read(ck.example()).select(["bmj"])
        Traceback (most recent call last):
        causalkit.errors.DataError: Unknown variable 'bmj'. Did you mean 'bmi'?
    """


class GraphError(CausalKitError):
    """A graph is not valid, or cannot answer what was asked of it.

    Example:
        >>> ck.Graph(["a", "b"], [("a", "b"), ("b", "a")])
        Traceback (most recent call last):
        causalkit.errors.GraphError: Two edges join one pair: a --> b and b --> a.
    """


class KnowledgeError(CausalKitError):
    """Background knowledge contradicts itself or the table.

    Example:
        >>> ck.Knowledge(required=[("a", "b")], forbidden=[("a", "b")])
        Traceback (most recent call last):
        causalkit.errors.KnowledgeError: a --> b is required, but that arrow is forbidden.
    """


class OptionError(CausalKitError):
    """A name, option or combination of parts is not valid.

    Example:
        >>> ck.discover(ck.example(), "bos")
        Traceback (most recent call last):
        causalkit.errors.OptionError: Unknown algorithm 'bos'. Did you mean 'boss'?
    """


class PartError(CausalKitError):
    """A plugin or one of its parts misbehaved.

    Example:
        >>> ck.discover(ck.example(), ck.Algorithm("ges", scorer=lambda families: 1 / 0))
        Traceback (most recent call last):
        causalkit.errors.PartError: The scorer '<lambda>' raised ZeroDivisionError: division by zero
    """


def listed(names: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is not a known `what`, and suggest the nearest that is."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return f"Unknown {what} {name!r}. Did you mean {by_folded[nearest[0]]!r}?"
    if not by_folded:
        return f"Unknown {what} {name!r}. There are none to choose from."
    return f"Unknown {what} {name!r}. Choose from {listed(by_folded.values(), most=20)}."


def missing_extra(feature: str, extra: str) -> CausalKitError:
    """The error for a feature whose optional dependencies are not installed."""
    return CausalKitError(
        f"{feature} needs the {extra!r} extra. In a checkout of the project, run: "
        f'pip install ".[{extra}]"'
    )
