"""Fills the cache of compiled code, so that no two test processes compile the same kernel."""

import os

import causalkit as ck
from causalkit.evaluation import random_model, random_network

os.environ["CAUSALKIT_COMPILE"] = "always"
numbers = random_model(24, seed=0, noise="laplace").sample(200, seed=0)
mixed = random_network(12, types=["number", "category", "scale", "flag"], seed=0).sample(
    200, seed=0
)
for table in (numbers, mixed):
    for algorithm in ("auto", "boss", "ges", "tabu", "pc"):
        ck.discover(table, algorithm, n_jobs=1)
