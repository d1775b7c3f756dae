"""What the experiments share: their options, and putting their tables into the docs."""

import argparse
from pathlib import Path

from joblib import Parallel, delayed

DOCS = Path(__file__).parents[2] / "docs"


def options(description, arguments=None):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--samples", type=int, default=100, help="data sets a cell")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; -1 for one a core")
    parser.add_argument(
        "--update",
        nargs="?",
        const=DOCS,
        type=Path,
        metavar="DOCS",
        help="rewrite the tables and plots in the docs",
    )
    return parser.parse_args(arguments)


def run(work, cases, jobs):
    """`work` on each tuple of arguments, by case."""
    cases = list(cases)
    answers = Parallel(jobs)(delayed(work)(*case) for case in cases)
    return dict(zip(cases, answers, strict=True))


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in lines)


def show(tables):
    for name, text in tables.items():
        print(f"\n### {name}\n\n{text}")


def publish(tables, docs):
    """Print each table and, given the docs' folder, put it between its markers on the page."""
    show(tables)
    if docs:
        page = (docs / "papers.md").read_text(encoding="utf-8")
        for name, text in tables.items():
            marker = f"<!-- {name} -->\n"
            before, rest = page.split(marker)
            page = f"{before}{marker}{text}\n{rest[rest.index('<!-- end -->') :]}"
        (docs / "papers.md").write_text(page, encoding="utf-8")
