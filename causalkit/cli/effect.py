"""`causalkit effect`."""

import json
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from causalkit.cli import tell
from causalkit.cli.common_options import format_option
from causalkit.cli.saved import Saved, saved_from, saved_options
from causalkit.errors import DataError, GraphError

if TYPE_CHECKING:
    from causalkit.analysis.stability.ranges import EffectRange


@click.command("effect")
@saved_options
@click.argument("names", nargs=-1, metavar="[CAUSE] EFFECT")
@click.option("--change", nargs=2, metavar="FROM TO", help="Move the cause so.  [default: up by 1]")
@click.option("--outcome", metavar="LEVEL", help="The level of EFFECT whose probability is wanted.")
@click.option("--horizon", type=int, metavar="STEPS", help="Follow the effect through time.")
@format_option
def command(
    names: tuple[str, ...],
    change: tuple[str, str] | None,
    outcome: str | None,
    horizon: int | None,
    form: str,
    **options: Any,
) -> None:
    """Say how far EFFECT moves with CAUSE, by the saved result or graph in FILE.

    With no CAUSE, rank everything that drives EFFECT.
    """
    import attrs

    from causalkit.analysis import effects
    from causalkit.analysis.total_effects import total_effects

    if len(names) not in (1, 2) or ((change or horizon is not None) and len(names) == 1):
        raise click.UsageError("Name a CAUSE and an EFFECT. To rank its causes, name only EFFECT.")
    saved = saved_from(options)
    if len(names) == 1:
        if saved.result:
            ranking = saved.result.total_effects(names[0], outcome)
        else:
            ranking = total_effects(saved.data, saved.graph, names[0], outcome)
        saved.tell_notes(names)
        click.echo(json.dumps(ranking.to_dict()) if form == "json" else ranking.summary())
        return
    cause, effect = names
    if horizon is not None:
        if saved.result is None or outcome:
            raise click.UsageError("--horizon needs a saved result, and takes no --outcome.")
        path = saved.result.effect(cause, effect, change, horizon=horizon)
        saved.tell_notes(names)
        click.echo(json.dumps(path.to_dict()) if form == "json" else path.summary())
        return
    ask = saved.result.effect if saved.result else partial(effects.effect, saved.data, saved.graph)
    answer = ask(cause, effect, change=change, outcome=outcome)
    saved.tell_notes(names, answer.notes)
    spread = None if change or outcome else _stability_range(saved, cause, effect)
    if form == "json":
        click.echo(json.dumps({**answer.to_dict(), "stability": spread and attrs.asdict(spread)}))
    else:
        click.echo(answer.summary() + (f"\n\n{spread}" if spread else ""))


def _stability_range(saved: Saved, cause: str, effect: str) -> "EffectRange | None":
    """The range over the resamples of a result that was saved with them."""
    if saved.result is None or saved.result.stability is None:
        return None
    try:
        return saved.result.stability.effect(cause, effect)
    except (DataError, GraphError) as error:
        tell(f"There is no stability range. {error}")
        return None
