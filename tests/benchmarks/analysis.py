"""The cost of fit and effects beside the search, and the coverage of coefficients' intervals."""

import sys

import numpy as np
from harness import FIRST_SEED, SEEDS, heading, median, row, timed, workload

import causalkit as ck
from causalkit.evaluation import random_model


def analyse(result):
    fit = result.fit()
    figures = fit.coefficients, fit.standard_errors, fit.r2, fit.chi2, fit.cfi, fit.srmr, fit.bic
    return figures, result.total_effects()


def speed():
    heading(
        "Fit and effects beside the search (seconds, degree 4, 2,000 rows)",
        *("Variables", "boss, no restarts", "Fit and all total effects", "Ratio"),
        *("Contradictions", "Message length"),
    )
    analyse(ck.discover(workload(200, 4, 2000, 0)[0], "boss"))
    for variables in (100, 1000):
        seconds = []
        for seed in SEEDS:
            table = workload(variables, 4, 2000, seed)[0]
            search, result = timed(ck.discover, table, "boss", restarts=0)
            fit = result.fit()
            rest = timed(fit.contradictions)[0], timed(getattr, fit, "message_length")[0]
            analysis = timed(analyse, result)[0]
            seconds.append((search, analysis, analysis / search, *rest))
        row(variables, *map(median, zip(*seconds, strict=True)))


def population(model, dag):
    """The coefficients of the chosen equations in an endless table."""
    exact = ck.Data.from_covariance(model.covariance(), n=10**9, names=model.names)
    return ck.fit(exact, dag).coefficients


def coverage():
    runs = 30 * len(SEEDS)
    heading(
        f"Coverage of 95% intervals (boss, 10 variables, degree 3, {runs} tables a row)",
        *("Rows", "Weights", "Noise", "Missing", "Intervals", "Held out", "Same rows"),
        "1.96 standard errors",
    )
    for rows, weights, noise, missing in [
        (100, (0.25, 1), "gaussian", 0),
        (300, (0.05, 0.3), "gaussian", 0),
        (1000, (0.02, 0.15), "gaussian", 0),
        (300, (0.05, 0.3), "exponential", 0),
        (300, (0.05, 0.3), "gaussian", 0.1),
    ]:
        held, same, plain = [], [], []
        for seed in range(FIRST_SEED, FIRST_SEED + runs):
            model = random_model(10, degree=3, weights=weights, noise=noise, seed=seed)
            table = model.sample(rows, seed=seed)
            table[np.random.default_rng([seed, 1]).random(table.shape) < missing] = np.nan
            fit = ck.hold_out(table, "boss", seed=seed, n_jobs=1)
            truth = population(model, fit.dag)
            held += [low <= truth[arrow] <= high for arrow, (low, high) in fit.intervals.items()]
            fit = fit.result.fit()
            same += [low <= truth[arrow] <= high for arrow, (low, high) in fit.intervals.items()]
            plain += [
                abs(value - truth[arrow]) <= 1.96 * fit.standard_errors[arrow]
                for arrow, value in fit.coefficients.items()
            ]
        shares = (f"{np.mean(each):.1%}" for each in (held, same, plain))
        row(rows, "{} to {}".format(*weights), noise, f"{missing:.0%}", len(held), *shares)


def main(*chosen):
    for part in (speed, coverage):
        if not chosen or part.__name__ in chosen:
            part()


if __name__ == "__main__":
    main(*sys.argv[1:])
