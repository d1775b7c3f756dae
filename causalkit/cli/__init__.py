"""The command line. Commands import the library only when they run, so that help is quick."""

import gc
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any, NoReturn

import click

from causalkit import __version__
from causalkit.cli.streams import guard_streams
from causalkit.errors import CausalKitError, PartError, unknown
from causalkit.output import printable

# Each is a module beside this one, with a click command called `command`.
_COMMANDS = (
    "discover",
    "check",
    "explain",
    "fit",
    "effect",
    "advice",
    "plot",
    "report",
    "export",
    "simulate",
    "compare",
    "plugins",
    "new-plugin",
)
_INTERRUPTED = 128 + signal.SIGINT  # the status that shells give


def tell(text: object, label: str = "Note") -> None:
    """Write a message to standard error."""
    click.echo("\n".join(map(printable, f"{label}: {text}".split("\n"))), err=True)


def _place_of(error: CausalKitError) -> str:
    """Where in its own file a part raised, for its author."""
    if not isinstance(error, PartError) or error.__cause__ is None:
        return ""
    from traceback import extract_tb

    host = os.path.dirname(os.path.dirname(__file__)) + os.sep
    frames = extract_tb(error.__cause__.__traceback__)
    theirs = [each for each in frames if not each.filename.startswith(host)]
    if not theirs:
        return ""
    line = [each.lineno for each in theirs if each.filename == theirs[0].filename][-1]
    return f"\nAt {theirs[0].filename}, line {line}. Set CAUSALKIT_DEBUG=1 for the traceback."


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            hint = " To resample, use discover --bootstrap N." * (cmd_name == "bootstrap")
            ctx.fail(unknown("command", cmd_name, _COMMANDS) + hint)
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: tell(message, "Warning")
                return super().invoke(ctx)
        except CausalKitError as error:
            if os.environ.get("CAUSALKIT_DEBUG"):
                raise
            tell(f"{error}{_place_of(error)}", "Error")
            ctx.exit(2)
        except click.NoSuchOption as error:
            if error.ctx and any("--set" in each.opts for each in error.ctx.command.params):
                key = error.option_name.lstrip("-").replace("-", "_")
                hint = f"If it is an option of the algorithm, write --set {key}=VALUE."
                raise click.UsageError(f"{error.format_message()}\n{hint}", error.ctx) from None
            raise
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="causalkit")
def commands() -> None:
    """Find which variables in a table drive which."""


def main() -> None:
    """The `causalkit` program. Unlike `commands`, it takes charge of the process."""
    gc.set_threshold(100_000, 50, 100)  # imports make many objects, and almost no garbage
    output, interrupts = guard_streams(), _watch_for_interrupts()
    status = _run(interrupts)
    sys.stdout.flush()
    if status == _INTERRUPTED or interrupts:
        _stop()
    # A reader that has seen enough, as `head` has, is no fault.
    if output.failure and not isinstance(output.failure, BrokenPipeError):
        tell(f"Cannot write to standard output: {output.failure.strerror}.", "Error")
        status = status or 2
    gc.freeze()  # spares a full collection on the way out
    sys.exit(status)


def _run(interrupts: list[int]) -> int | str | None:
    """Run the command, and return its exit status."""
    try:
        commands(prog_name="causalkit")
    except SystemExit as leaving:
        return leaving.code
    except BaseException as error:  # a panic in polars is not an Exception
        if interrupts or isinstance(error, KeyboardInterrupt):
            return _INTERRUPTED  # libraries turn it into other errors, such as ImportError
        if os.environ.get("CAUSALKIT_DEBUG"):
            raise
        if isinstance(error, MemoryError):
            tell(f"There is not enough memory. {error}".strip(), "Error")
            return 2
        hint = "Set CAUSALKIT_DEBUG=1 for the traceback."
        tell(f"Unexpected {type(error).__name__}: {error}\n{hint}", "Error")
    return 1


def _watch_for_interrupts() -> list[int]:
    """A list that gains an item at each Ctrl-C, whatever becomes of the exception."""
    interrupts: list[int] = []
    report = sys.unraisablehook

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    def dropped(unraisable: Any) -> None:  # Python ignores what a finalizer or callback raises
        if issubclass(unraisable.exc_type, KeyboardInterrupt):
            _stop()
        report(unraisable)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # else it is to be ignored
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = dropped
    return interrupts


def _stop() -> NoReturn:
    """Leave at once, without waiting for a thread that is still compiling."""
    try:
        tell("interrupted.", "Stopped")
    finally:
        os._exit(_INTERRUPTED)
