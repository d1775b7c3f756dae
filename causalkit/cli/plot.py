"""`causalkit plot`."""

from pathlib import Path
from typing import Any

import click

from causalkit.cli.saved import saved_from, saved_options
from causalkit.output import check_target
from causalkit.report.targets import picture_format


@click.command("plot")
@saved_options
@click.option("--output", "-o", metavar="FILE", required=True, help="A .svg, .png or .pdf file.")
@click.option("--around", metavar="NAME", multiple=True, help="Draw this variable's neighbours.")
@click.option("--steps", type=int, default=1, help="How far --around reaches.  [default: 1]")
@click.option("--most", type=int, help="The most variables to draw.  [default: 80]")
@click.option("--labels/--no-labels", default=None, help="Print coefficients.  [default: if few]")
@click.option("--min-strength", type=float, metavar="SIZE", help="Hide weaker edges.")
@click.option("--min-support", type=float, metavar="SHARE", help="Hide links that are less sure.")
@click.option("--near-misses", is_flag=True, help="Also draw pairs that were nearly linked.")
@click.option("--summary", is_flag=True, help="With lags, draw one node a series.")
@click.option("--against", metavar="FILE", help="Show how this result or graph differs.")
def command(output: str, **options: Any) -> None:
    """Draw the saved result or graph in FILE."""
    from causalkit.report.picture import PlotOptions, plot

    picture_format(output)
    saved = saved_from(options)
    check_target(output, saved.inputs)
    chosen = {
        key: options[key] for key in PlotOptions.__annotations__ if options.get(key) is not None
    }
    if files := options["against"] and (options["file"], options["against"]):
        short = [Path(file).name for file in files]
        chosen["names"] = short if short[0] != short[1] else files
    if saved.result:
        saved.result.plot(output, **chosen)
    else:
        plot(saved.graph, output, data=saved.table, **chosen)
