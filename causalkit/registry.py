"""Finding parts by name."""

import inspect
import sys
import threading
import traceback
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

import attrs
import pluggy

from causalkit import hookspecs
from causalkit.errors import OptionError, PartError, unknown
from causalkit.options import check_options
from causalkit.output import PathLike
from causalkit.parts.protocols import KINDS, PartKind

REGISTERED = "ck.register"  # the origin of a part that no plugin or file brought
HOOKS: dict[PartKind, str] = {kind: f"causalkit_{kind}s" for kind in KINDS} | {
    "search": "causalkit_searches"
}


class PluginWarning(UserWarning):
    """An installed plugin could not be loaded. The others still work."""


@attrs.frozen
class Entry:
    """A named factory, and the plugin that it came from."""

    kind: PartKind
    name: str
    offered: hookspecs.Offer[Callable[..., Any]]
    origin: str
    part: object = None  # the function or object itself, where that is what was registered

    @property
    def label(self) -> str:
        return f"the {self.kind} {self.name!r}"

    @property
    def factory(self) -> Callable[..., Any]:
        return _imported(self.offered, f"{self.label} (from {self.origin})")

    def is_made_by(self, factory: type) -> bool:
        """Whether that class is its factory. This imports nothing."""
        if not isinstance(self.offered, str):
            return self.offered is factory
        module, _, name = self.offered.partition(":")
        return getattr(sys.modules.get(module), name, None) is factory

    @property
    def summary(self) -> str:
        """The first paragraph of its docstring."""
        return " ".join(inspect.cleandoc(self.factory.__doc__ or "").partition("\n\n")[0].split())

    def build(self, options: Mapping[str, Any]) -> Any:
        factory = self.factory
        options = check_options(self.label, factory, options)
        try:
            return factory(**options)
        except OptionError as error:
            raise OptionError(f"In {self.label}: {error}") from None
        except Exception as error:
            raise PartError(
                f"Making {self.label} (from {self.origin}) raised {type(error).__name__}: {error}"
            ) from error


class Registry:
    """The parts that plugins offer, by kind and name."""

    def __init__(self) -> None:
        self.broken: dict[str, str] = {}
        self.files: dict[str, Path] = {}  # by origin
        self.origin = REGISTERED  # of whatever is being loaded now
        self._entries: dict[tuple[PartKind, str], dict[str, Entry]] = defaultdict(dict)
        self._measures: dict[str, dict[str, hookspecs.Offer[hookspecs.Measure]]] = {}  # by origin
        self._searched = False

    def __iter__(self) -> Iterator[Entry]:
        return (entry for key in sorted(self._entries) for entry in self._entries[key].values())

    def add(self, entry: Entry) -> None:
        """Add a part. It replaces one of the same name from the same origin."""
        self._entries[entry.kind, entry.name][entry.origin] = entry

    def add_installed(self) -> None:
        """Add each plugin in the entry-point group `causalkit`, and report those that fail."""
        if self._searched:
            return
        self._searched = True
        from importlib.metadata import entry_points

        for point in sorted(entry_points(group="causalkit"), key=lambda point: point.value):
            try:
                with self._loading(point.value):
                    self._add_hooks(point.load())
            except (Exception, SystemExit) as error:
                self.broken[point.value] = reason = f"{type(error).__name__}: {error}"
                message = f"The plugin {point.value!r} is broken and was skipped. {reason}"
                warnings.warn(message, PluginWarning, stacklevel=2)

    def add_file(self, path: PathLike) -> None:
        """Run a Python file and add its parts, in place of any that it brought before."""
        file = Path(path).resolve()
        if not file.is_file():
            raise OptionError(f"Cannot load the plugin {path}: there is no such file.")
        origin = next((each for each in self.files if self.files[each] == file), str(path))
        loader = SourceFileLoader(f"causalkit_file_{file.stem.replace('.', '_')}", str(file))
        spec = spec_from_loader(loader.name, loader)
        assert spec is not None
        module = sys.modules[loader.name] = module_from_spec(spec)
        if str(file.parent) not in sys.path:  # like a script, it may import its neighbours
            sys.path.append(str(file.parent))
        try:
            with self._loading(origin):
                # From the source, since cached bytecode misses an edit within the same second.
                exec(loader.source_to_code(file.read_bytes(), file), module.__dict__)
                self._add_hooks(module)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
            raise PartError(
                f"Cannot load the plugin {path}{''.join(lines[-1:])}. "
                f"{type(error).__name__}: {error}"
            ) from error
        self.files[origin] = file

    @contextmanager
    def _loading(self, origin: str) -> Iterator[None]:
        """Credit the parts that the block adds to `origin`, and keep none if it fails."""
        outer, self.origin = self.origin, origin
        self._forget(origin)
        try:
            yield
        except BaseException:
            self._forget(origin)
            raise
        finally:
            self.origin = outer

    def _forget(self, origin: str) -> None:
        self._measures.pop(origin, None)
        for offers in self._entries.values():
            offers.pop(origin, None)

    def _add_hooks(self, plugin: object) -> None:
        manager = pluggy.PluginManager("causalkit")
        manager.add_hookspecs(hookspecs)
        manager.register(plugin, self.origin)
        manager.check_pending()
        for kind, hook in HOOKS.items():
            for name, factory in _offered(manager, hook).items():
                self.add(Entry(kind, name, factory, self.origin))
        self._measures[self.origin] = _offered(manager, "causalkit_measures", "function")

    def measures(self) -> dict[str, hookspecs.Measure]:
        """The measures of a fitted DAG that plugins offer, by name."""
        origins: dict[str, str] = {}
        for origin, offered in self._measures.items():
            for name in offered:
                if origins.setdefault(name, origin) != origin:
                    both = f"{origins[name]!r} and {origin!r}"
                    raise PartError(f"The measure {name!r} is defined by both {both}. Rename one.")
        return {
            name: _imported(self._measures[origin][name], f"the measure {name!r} (from {origin})")
            for name, origin in sorted(origins.items())
        }

    def offers(self, kind: PartKind, name: str) -> list[Entry]:
        return list(self._entries.get((kind, name), {}).values())

    def find(self, kind: PartKind, name: str) -> Entry:
        """The one part of this kind and name."""
        entries = self.offers(kind, name)
        if len(entries) > 1:
            origins = " and ".join(repr(entry.origin) for entry in entries)
            raise PartError(f"The {kind} {name!r} is defined by both {origins}. Rename one.")
        if not entries:
            message = unknown(kind, name, (entry.name for entry in self if entry.kind == kind))
            if others := [other for other in KINDS if self.offers(other, name)]:
                message += f" ({name!r} is a part of another kind: {', '.join(others)}.)"
            elif not message.endswith("?"):
                message += " Load a part of your own first, with --plugin or ck.register."
            if self.broken:
                message += f" These plugins failed to load: {', '.join(self.broken)}."
            raise OptionError(message)
        return entries[0]


def _offered(
    manager: pluggy.PluginManager, hook: str, what: str = "factory"
) -> dict[str, hookspecs.Offer[Callable[..., Any]]]:
    found: dict[str, hookspecs.Offer[Callable[..., Any]]] = {}
    for offered in getattr(manager.hook, hook)():
        if not isinstance(offered, Mapping) or not all(
            isinstance(name, str) and (callable(each) or (isinstance(each, str) and ":" in each))
            for name, each in offered.items()
        ):
            raise PartError(f"{hook} must return {{name: {what}}}, not {offered!r}.")
        found.update(offered)
    return found


def _imported(offered: hookspecs.Offer[Callable[..., Any]], label: str) -> Callable[..., Any]:
    if not isinstance(offered, str):
        return offered
    module, _, name = offered.partition(":")
    try:
        found: Callable[..., Any] = getattr(import_module(module), name)
    except (Exception, SystemExit) as error:
        raise PartError(f"Importing {label} raised {type(error).__name__}: {error}") from error
    return found


_lock = threading.RLock()
_shared = cache(Registry)


def registry() -> Registry:
    """This process's registry, filled on first use. A plugin may use it while it loads."""
    with _lock:
        _shared().add_installed()
        return _shared()


def load_plugin(path: PathLike) -> None:
    r"""Run a Python file, and add the parts that it registers or that its hooks return.

    Args:
        path: The file. Loading it again replaces the parts that it brought before.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("mine.py").write_text(
        ...     "import causalkit as ck\n"
        ...     "ck.register('filter', 'strong')(lambda links: abs(links.r) > 0.3)"
        ... )
        >>> ck.load_plugin("mine.py")
        >>> ck.bind("filter", "strong", ck.Data.read(ck.example())).name
        'strong'
    """
    registry().add_file(path)


@attrs.frozen
class LocalParts:
    """The parts that a new process lacks. Send this to it with cloudpickle, and `restore` there."""

    files: tuple[Path, ...] = attrs.Factory(lambda: tuple(registry().files.values()))
    entries: tuple[Entry, ...] = attrs.Factory(
        lambda: tuple(entry for entry in registry() if entry.origin == REGISTERED)
    )

    def restore(self) -> None:
        for file in self.files:
            if file not in registry().files.values():
                load_plugin(file)
        for entry in self.entries:
            registry().add(entry)
