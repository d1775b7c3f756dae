"""`causalkit check`."""

from typing import Any

import click

from causalkit.cli.table_options import reading_options, table_options
from causalkit.errors import listed
from causalkit.output import printable


@click.command("check")
@click.argument("file")
@table_options
def command(file: str, **options: Any) -> None:
    """Show how the table in FILE would be used, without searching."""
    from causalkit.data.columns.description import HEADINGS, cautions, continuous, describe
    from causalkit.data.columns.roles import decide
    from causalkit.data.columns.scan import Columns
    from causalkit.data.data import data_of, scan_source
    from causalkit.data.io.sources import blamed_on, path_of
    from causalkit.data.reading import Reading

    reading, remarks, described = Reading.of(reading_options(options)), [], []
    with blamed_on(path_of(file)):
        content = scan_source(file, reading)
        if isinstance(content, Columns):
            described = describe(content, decide(content)[0])
            click.echo(f"{content.scan.count:,} rows and {len(content.table.names):,} columns.\n")
            if content.scan.totals:
                click.echo(f"These figures are from a sample of {len(content.values):,} rows.\n")
            _show([HEADINGS, *(each.cells() for each in described)])
            data = data_of(content, reading, path_of(file))
            if not data.ranked:
                remarks = list(cautions(described))
        else:
            data = data_of(content, reading, path_of(file))
            click.echo("A covariance or correlation matrix.\n")
            sds = (
                [name, f"{sd:.4g}", "number"] for name, sd in zip(data.names, data.sd, strict=True)
            )
            _show([["Column", "SD", "Use"], *sds])
    for remark in (*data.notes, *data.moment_notes, *remarks):
        click.echo(printable(remark))
    if not any(data.levels.values()):
        _ = data.correlation  # refuses constant and collinear columns
    elif not data.has_moments:
        smooth = continuous(described)
        if len(numbers := [name for name in data.names if name in smooth]) > 1:
            _ = data.select(numbers).correlation  # no method can take an exact sum among these
        what = listed(data.unordered) if data.unordered else "this table, as it is collinear"
        click.echo(printable(f"Methods that take only numbers refuse {what}."))
    click.echo(f"Ready to search: {data.p:,} variables, with a sample size of {data.n:,}.")


def _show(rows: list[list[str]]) -> None:
    """Print a table whose first and last columns are words, and the rest figures."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures, use in rows:
        middle = (figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=False))
        click.echo("  ".join([name.ljust(widths[0]), *middle, use]))
    click.echo()
