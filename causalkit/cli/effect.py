"""`causalkit effect`."""

import json
from typing import TYPE_CHECKING, Any

import click

from causalkit.cli import tell
from causalkit.cli.saved import Saved, saved_from, saved_options
from causalkit.errors import DataError, GraphError

if TYPE_CHECKING:
    from causalkit.analysis.stability.ranges import EffectRange


@click.command("effect")
@saved_options
@click.argument("cause")
@click.argument("effect")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
def command(cause: str, effect: str, form: str, **options: Any) -> None:
    """Say how far EFFECT moves with CAUSE, by the saved result or graph in FILE."""
    import attrs

    from causalkit.analysis import effects

    saved = saved_from(options)
    answer = effects.effect(saved.data, saved.graph, cause, effect, saved.ties)
    saved.tell_notes((cause, effect), answer.notes)
    spread = _stability_range(saved, cause, effect)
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
