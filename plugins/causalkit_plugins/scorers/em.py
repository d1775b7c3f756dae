"""Learning a mixture's weights by expectation-maximisation."""

import numpy as np

import causalkit as ck

_ROUNDS = 30
_PSEUDO_COUNT = 2  # cases that follow the prior, so that no weight falls to zero


def expected_counts(log_likelihoods: ck.Floats, log_prior: ck.Floats) -> ck.Floats:
    """Each component's cases, pseudo-counts included. Likelihoods are [case, component]."""
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True))
    counts = prior = np.exp(log_prior)
    for _ in range(_ROUNDS):
        joint = likelihoods * counts
        counts = _PSEUDO_COUNT * prior + (joint / joint.sum(axis=1, keepdims=True)).sum(axis=0)
    return np.asarray(counts)
