"""The experiments of Cohen, Gregory, Ballesteros and St. Amant (1994): Tables 1, 2, 4, 5 and 6."""

from itertools import product

import attrs
import cohen_published as paper
import cohen_readings
import numpy as np
import page
from cohen_readings import TENTH, sample
from scipy.stats import ttest_rel
from stand_ins import PROXY_MODELS, proxy_model

import causalkit as ck
from causalkit.evaluation import cohen_measures, cohen_model

SIZES = (6, 9, 12)
MEASURES = ("Dependent R²", "ΔR²", "Correct", "Wrong/Correct", "Reversed", "Not reversed")


def links_into(data, sink):
    candidates = np.array([[name != sink for name in data.names]])
    return ck.Links(data, np.array([data.names.index(sink)]), candidates)


def last(data, sink):
    """The knowledge that `sink` causes nothing."""
    return ck.Knowledge(tiers=[[name for name in data.names if name != sink], [sink]])


def subsets(k, variables, seed):
    """One model's entries in Tables 1 and 2."""
    data = sample(cohen_model(variables, seed=seed), seed)
    links = links_into(data, "x0")
    best, *kept = (
        ck.bind("filter", ck.part(name, k=k), data)(links)
        for name in ("best-subset", "batch", "iterative")
    )
    ratios = [links.refit(each).r2[0] / links.refit(best).r2[0] for each in kept]
    return [*((each & best).sum() for each in kept), *ratios]


def measures(variables, seed):
    """One model's entries in Table 4, by algorithm."""
    model = cohen_model(variables, seed=seed)
    data = sample(model, seed)
    results = {
        "FBD": ck.discover(data, "fbd", sink="x0", **TENTH),
        "FBD, default thresholds": ck.discover(data, "fbd", sink="x0"),
        "FTC": ck.discover(data, "ftc", **TENTH),
        "FTC, default thresholds": ck.discover(data, "ftc"),
        "PC": ck.discover(data, "pc", alpha=0.05, knowledge=last(data, "x0")),
        "IC": ck.discover(data, "ic", alpha=0.05),
    }
    return {
        name + ", with undirected" * undirected: attrs.astuple(
            cohen_measures(model.graph, result.graph, data, undirected=undirected)
        )
        for undirected in (False, True)
        for name, result in results.items()
        if not (undirected and name.startswith(("FBD", "FTC")))
    }


def proxies(name, seed):
    """For each method, which true predictors it chose and which proxies it rejected."""
    model = proxy_model(name, seed)
    data = ck.Data.from_rows(model.sample(100 * (1 + seed % 10), seed), model.names)
    links = links_into(data, "y")
    stepwise = ck.bind("filter", ck.part("stepwise", alpha=0.05), data)(links)
    chosen = {
        "FBD": ck.discover(data, "fbd", sink="y", **TENTH).graph.parents("y"),
        "FBD, default thresholds": ck.discover(data, "fbd", sink="y").graph.parents("y"),
        "Stepwise": [data.names[cause] for cause in links.cause[stepwise]],
    }
    true = model.graph.parents("y")
    false = [each for each in data.names if each not in (*true, "y")]
    return {
        method: ([each in taken for each in true], [each not in taken for each in false])
        for method, taken in chosen.items()
    }


def by_size(values):
    return ", ".join(f"{value:.2f}" for value in values)


def subsets_table(seeds, jobs):
    found = page.run(subsets, ((*cell, seed) for cell in paper.SUBSETS for seed in seeds), jobs)
    rows = []
    for cell, published in paper.SUBSETS.items():
        ours = np.mean([found[*cell, seed] for seed in seeds], axis=0)
        rows.append([*cell, *(f"{a:.2f} ({b:.2f})" for a, b in zip(ours, published, strict=True))])
    header = ["Shared, batch", "Shared, iterative", "R² ratio, batch", "R² ratio, iterative"]
    return page.table(["k", "Variables", *header], rows)


def gathered(work, seeds, jobs):
    """For each of the names that `work` gives, an array indexed [measure, size, seed]."""
    found = page.run(work, product(SIZES, seeds), jobs)
    return {
        name: np.array([[found[size, seed][name] for size in SIZES] for seed in seeds]).T
        for name in found[SIZES[0], seeds[0]]
    }


def means(values):
    return [by_size(each) for each in np.ma.masked_invalid(values).mean(axis=2).filled(np.nan)]


def measures_table(found):
    rows = []
    for name, values in found.items():
        if published := paper.MEASURES.get(name):
            blanks = [""] * (len(MEASURES) - len(published))
            rows.append([f"*{name} (paper)*", *map(by_size, published), *blanks])
        rows.append([name, *means(values)])
    return page.table(["Algorithm", *MEASURES], rows)


def tests_table(found):
    def difference(ours, theirs):
        both = np.isfinite(ours - theirs)
        gaps = (ours - theirs)[both]
        significant = len(set(gaps)) > 1 and ttest_rel(ours[both], theirs[both]).pvalue < 0.05
        return f"{gaps.mean():+.2f}" + "\\*" * int(significant) if len(gaps) else "none"

    rows = []
    for first, second in [("FBD", "PC"), ("FTC", "IC")]:
        for a, b in [
            (first, second),
            (first, f"{second}, with undirected"),
            (f"{first}, default thresholds", second),
        ]:
            pairs = zip(found[a], found[b], strict=True)
            rows.append([a, b, *(" / ".join(map(difference, *pair)) for pair in pairs)])
    return page.table(["This", "Less this", *MEASURES], rows)


def readings_table(seeds, jobs):
    published = [paper.MEASURES["FTC"][MEASURES.index(name)] for name in cohen_readings.MEASURES]
    found = gathered(cohen_readings.readings, seeds, jobs)
    rows = [[name, *means(values)] for name, values in found.items()]
    header = ["Reading", *cohen_readings.MEASURES]
    return page.table(header, [["*FTC (paper)*", *map(by_size, published)], *rows])


def proxies_table(seeds, jobs):
    found = page.run(proxies, product(PROXY_MODELS, seeds), jobs)

    def share(method, kind, models=PROXY_MODELS):
        verdicts = [found[model, seed][method][kind] for model in models for seed in seeds]
        return f"{np.concatenate(verdicts).mean():.0%}"

    rows = []
    for method in next(iter(found.values())):
        if published := paper.PROXIES.get(method):
            blanks = [""] * len(PROXY_MODELS)
            rows.append([f"*{method} (paper)*", *(f"{each:.0%}" for each in published), *blanks])
        each_model = [share(method, 1, [model]) for model in PROXY_MODELS]
        rows.append([method, share(method, 0), share(method, 1), *each_model])
    header = ["Method", "True predictors chosen", "Proxies rejected"]
    return page.table([*header, *(f"in {model}" for model in PROXY_MODELS)], rows)


def main(arguments=None):
    options = page.options(__doc__, arguments)
    seeds, jobs = range(1000, 1000 + options.samples), options.jobs
    found = gathered(measures, seeds, jobs)
    page.show({"Tables 1 and 2": subsets_table(seeds, jobs)})
    tables = {"Table 4": measures_table(found), "Tables 5 and 6": proxies_table(seeds, jobs)}
    page.publish(tables, options.update)
    page.show({"Paired tests": tests_table(found), "Readings": readings_table(seeds, jobs)})


if __name__ == "__main__":
    main()
