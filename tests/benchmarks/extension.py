"""What an outside author gets: the example's scorer at scale, and copies of bundled scorers.

The parts are `student`, which needs the example plugin, and `copies`.
"""

import pkgutil
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import SEEDS, heading, median, row, timed, workload

import causalkit as ck
import causalkit_plugins

SEARCHES = ("order", "ges", "tabu")


def errors(found, truth):
    """The pairs whose marks differ from the true DAG's."""
    pairs = {frozenset(edge[:2]) for edge in (*found.edges, *truth.edges)}
    return sum(found.mark(*pair) != truth.mark(*pair) for pair in pairs)


def student(*sizes):
    from causalkit_example.student import StudentT

    heading("Student-t, 1,000 rows of Laplace noise", "Variables", "Search", "Seconds", "Errors")
    for variables in map(int, sizes or (20, 100)):
        tables = [workload(variables, 4, 1000, seed, noise="laplace") for seed in SEEDS]
        for search in SEARCHES:
            algorithm = ck.Algorithm(search, scorer=StudentT())
            ck.discover(tables[0][0][:, :8], algorithm)
            runs = [(*timed(ck.discover, rows, algorithm), truth) for rows, truth in tables]
            wrong = [errors(result.graph, truth) for _, result, truth in runs]
            row(variables, search, median(run[0] for run in runs), float(np.mean(wrong)))


def copied(folder):
    """Make the bundled scorers importable as the package `outside`."""
    package = Path(folder, "outside")
    source = Path(causalkit_plugins.__file__).with_name("scorers")
    shutil.copytree(source, package / "scorers", ignore=shutil.ignore_patterns("__pycache__"))
    for path in package.rglob("*.py"):
        path.write_text(path.read_text().replace("causalkit_plugins", "outside"))
    sys.path.insert(0, folder)


def scorer_in(package, name):
    place = causalkit_plugins.causalkit_scorers()[name]
    return pkgutil.resolve_name(place.replace("causalkit_plugins", package))()


class Wrapper:
    """Prepares a bundled scorer, and hands it on."""

    def __init__(self, inner):
        self.inner = inner
        for name in ("kinds", "needs_rows", "score_equivalent"):
            setattr(self, name, getattr(inner, name, None))

    def prepare(self, data):
        return self.inner.prepare(data)


class Function:
    """Hides a bundled scorer's kernel behind a plain function, which keeps its declarations."""

    kinds = ("number", "ordinal", "category")

    def __init__(self, name):
        self.name = name

    def prepare(self, data):
        inner = ck.bind("scorer", self.name, data)

        def costs(families):
            return inner(families)

        for name in ("kinds", "score_equivalent", "telling", "edge_cost", "screen", "slack"):
            setattr(costs, name, getattr(inner.traits, name))
        costs.needs_rows = True
        return costs


def copies(*names):
    rows, _ = workload(30, 4, 1000, SEEDS[0], noise="laplace")
    levels = np.digitize(workload(30, 4, 5000, SEEDS[0])[0], [-0.5, 0.5])
    tables = {"mml-noise": ck.Data.from_rows(rows), "bdeu": ck.Data.from_rows(levels)}
    columns = "Bundled", "Copied package", "Wrapper", "Plain function", "Same graph"
    heading("Seconds at 30 variables", "Scorer", "Search", *columns)
    with tempfile.TemporaryDirectory() as folder:
        copied(folder)
        for name in names or tables:
            data = tables[name]
            wrapped = Wrapper(scorer_in("causalkit_plugins", name))
            parts = name, scorer_in("outside", name), wrapped, Function(name)
            for search in ("order", "sample"):
                seconds, graphs = [], []
                for part, tries in zip(parts, (3, 3, 3, 1), strict=True):
                    algorithm = ck.Algorithm(search, scorer=part)
                    runs = [timed(ck.discover, data, algorithm, n_jobs=1) for _ in range(tries)]
                    seconds.append(min(each for each, _ in runs))  # the first may compile
                    graphs.append(runs[0][1].graph)
                row(name, search, *seconds, all(graph == graphs[0] for graph in graphs))


def main(part=None, *arguments):
    for name in [part] if part else ["student", "copies"]:
        {"student": student, "copies": copies}[name](*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
