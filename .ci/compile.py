"""Fills the cache of compiled code, so that no two test processes compile the same kernel."""

import os

import causalkit as ck
from causalkit.evaluation import random_model, random_network

os.environ["CAUSALKIT_COMPILE"] = "always"
numbers = random_model(24, seed=0, noise="laplace").sample(200, seed=0)
types = ["number", "number", "category", "scale", "flag"]
mixed = random_network(15, types=types, curves="smooth", seed=0).sample(300, seed=0)
for algorithm in ("auto", "ges", "tabu", "pc"):
    for table in (mixed, numbers):
        ck.discover(table, algorithm, n_jobs=1)
ck.discover(numbers, hidden=True, effort=0.1, n_jobs=1)
