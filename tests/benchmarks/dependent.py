"""Rows that are not independent: false edges, the cost of idle keys, and interval coverage."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import FIRST_SEED, heading, row

import causalkit as ck
from causalkit.evaluation import shd

sys.path.insert(0, str(Path(__file__).parents[1]))
from oracles.panels import Model, autoregressive, days, short_panel

STEPS = np.arange(1000)


def tables(model):
    """For each kind of dependence: the table, and the column that shows it."""
    noise = model.noise(1000)
    yield "50 patients x 20 visits", model.grouped(50, 20), "patient_id"
    yield "20 sites", model.grouped(20, 50, "site_id"), "site_id"
    yield "Trends", model.frame(noise, STEPS[:, None] / 300 * model.noise(1), day=STEPS + 1), "day"
    yield "Random walks", model.frame(noise.cumsum(axis=0), date=days(1000)), "date"
    yield "200 patients x 5 visits, own trends", model.growing(200, 5, 0.3), "visit"


def edges(seeds=10):
    heading("False and missing edges", "Table", "With its key", "Key excluded")
    found = {}
    for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
        model = Model(seed)
        for name, table, key in tables(model):
            graphs = (ck.discover(table, exclude=each).graph for each in ([], [key]))
            found.setdefault(name, []).append(list(map(model.mistakes, graphs)))
    for name, each in found.items():
        row(name, *("{:.1f}, {:.1f}".format(*pair) for pair in np.mean(each, axis=0)))


def idle(seeds=40):
    heading("Errors on 200 independent rows", "Key", "Total SHD", "Tables adjusted")
    keys = {"None": {}, "A date": {"date": days(200)}, "An identifier": {"id": STEPS[:200] // 5}}
    keys["Both"] = {"id": STEPS[:200] // 5, "date": days(5)[STEPS[:200] % 5]}
    for name, more in keys.items():
        total = adjusted = 0
        for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
            model = Model(seed)
            result = ck.discover(model.frame(model.noise(200), **more))
            total += shd(model.graph.cpdag(), result.graph)
            adjusted += result.data.n < 200
        row(name, total, adjusted)


def clustered(rng, groups, size):
    """z confounds x and y, whose slope differs between groups. The arm is given to whole groups."""
    codes = np.repeat(np.arange(groups), size)
    means = (rng.normal(size=(groups, 3)) + rng.normal(size=(groups, 1)))[codes]
    z, x, y = (means + rng.normal(size=means.shape)).T
    arm, slope = rng.permutation(groups)[codes] % 2, rng.normal(0.5, 0.2, groups)[codes]
    x = x + 0.6 * z
    y = y + slope * x + 0.6 * z + arm
    return pd.DataFrame({"site_id": codes, "arm": arm, "z": z, "x": x, "y": y})


def serial(rng, memory, flag=False):
    z, x, y = (autoregressive(rng.normal(size=(400, 3)), memory) + STEPS[:400, None] / 200).T
    x = x + 0.6 * z
    x = (x > np.median(x)).astype(int) if flag else x
    return pd.DataFrame({"date": days(400), "z": z, "x": x, "y": y + 0.5 * x + 0.6 * z})


def questions():
    """For each: a function of a random stream that gives an answer, and the truth."""
    order = ck.Knowledge(tiers=[["z"], ["x"], ["y"]])

    def same_step(make, *sizes, cause="x"):
        return lambda rng: ck.discover(make(rng, *sizes), knowledge=order).effect(cause, "y")

    def lagged(firms, years, cause="a", **horizon):
        def answer(rng):
            return ck.discover(short_panel(rng, firms, years), lags=1).effect(cause, "c", **horizon)

        return answer

    yield "20 sites of 30, within", same_step(clustered, 20, 30), 0.5
    yield "200 patients of 3, within", same_step(clustered, 200, 3), 0.5
    yield "30 sites of 20, an arm for each", same_step(clustered, 30, 20, cause="arm"), 1.0
    yield "Trends and memory of 0.8", same_step(serial, 0.8), 0.5
    yield "The same, with a flag as the cause", same_step(serial, 0.8, True), 0.5
    yield "Random walks", same_step(serial, 1.0), 0.5
    # a reaches c through b, and all three have a memory of 0.5.
    total = sum(0.25 * 0.5 ** (step - 1) * step * (step + 1) / 2 for step in range(1, 5))
    yield "400 steps, a horizon of 4", lagged(1, 400, horizon=4), total
    yield "300 firms x 6 years, a horizon of 4", lagged(300, 6, horizon=4), total
    yield "300 firms x 6 years, one lag", lagged(300, 6, "a:1"), 0.25


def coverage(seeds=100, only=""):
    heading("95% intervals", "Table", "Coverage", "Mean error", "Mean width")
    for name, answer, truth in questions():
        if only in name:
            found = [answer(np.random.default_rng(FIRST_SEED + at)) for at in range(int(seeds))]
            low, high = np.transpose([each.interval for each in found])
            bias = np.mean([each.estimate for each in found]) - truth
            row(name, np.mean((low <= truth) & (truth <= high)), bias, np.mean(high - low))


def main(part=None, *arguments):
    for each in [globals()[part]] if part else [edges, idle, coverage]:
        each(*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
