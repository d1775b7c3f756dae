"""The parts that ship with causalkit. They use only what an outside plugin can use.

Each is listed by its place, so that a run imports only those that it uses.
"""

import causalkit as ck


def _ours(places: dict[str, str]) -> dict[str, str]:
    return {name: f"{__name__}.{place}" for name, place in places.items()}


@ck.hookimpl
def causalkit_filters() -> dict[str, str]:
    return _ours(
        {
            "any-of": "filters.combinators:AnyOf",
            "batch": "filters.discarding:Batch",
            "best-subset": "filters.selection:BestSubset",
            "beta": "filters.thresholds:Beta",
            "iterative": "filters.discarding:Iterative",
            "not": "filters.combinators:Not",
            "omega": "filters.thresholds:Omega",
            "partial": "filters.thresholds:Partial",
            "r2": "filters.thresholds:R2",
            "refit": "filters.combinators:Refit",
            "stepwise": "filters.selection:Stepwise",
        }
    )


@ck.hookimpl
def causalkit_precedences() -> dict[str, str]:
    return _ours(
        {
            "beta": "precedences.statistics:Beta",
            "gain": "precedences.gain:Gain",
            "omega": "precedences.statistics:Omega",
            "r": "precedences.statistics:R",
            "r2": "precedences.statistics:R2",
        }
    )


@ck.hookimpl
def causalkit_scorers() -> dict[str, str]:
    return _ours(
        {
            "bdeu": "scorers.discrete.bdeu:Bdeu",
            "bge": "scorers.linear.bge:Bge",
            "bic": "scorers.bic:Bic",
            "mixture": "scorers.mixture:Mixture",
            "mml": "scorers.mml:Mml",
            "mml-adaptive": "scorers.adaptive:AdaptiveMml",
            "mml-additive": "scorers.adaptive:AdditiveMml",
            "mml-full": "scorers.linear.message:FullMml",
            "mml-logit": "scorers.categorical:LogitMml",
            "mml-noise": "scorers.adaptive:NoiseMml",
            "mml-table": "scorers.categorical:TableMml",
        }
    )


@ck.hookimpl
def causalkit_tests() -> dict[str, str]:
    return _ours(
        {
            "curves": "independence.likelihood:Curves",
            "fisher-z": "independence.fisher:FisherZ",
            "g2": "independence.likelihood:GSquared",
            "likelihood-ratio": "independence.likelihood:LikelihoodRatio",
            "oracle": "independence.oracle:Oracle",
            "rank": "independence.fisher:Rank",
            "scorer": "independence.scored:Scored",
        }
    )


@ck.hookimpl
def causalkit_searches() -> dict[str, str]:
    return _ours(
        {
            "exact": "searches.exact:Exact",
            "exact-or-tabu": "searches.exact:ExactOrTabu",
            "fbd": "searches.filtering.fbd:Fbd",
            "fci": "searches.constraint.searches:Fci",
            "ftc": "searches.filtering.ftc:Ftc",
            "ges": "searches.ges:Ges",
            "ic": "searches.constraint.searches:Ic",
            "lingam": "searches.lingam.search:Lingam",
            "order": "searches.order.search:Order",
            "pc": "searches.constraint.searches:Pc",
            "sample": "searches.sampling.search:Sample",
            "sample-hidden": "searches.hidden.search:Hidden",
            "tabu": "searches.tabu:Tabu",
            "true-pag": "searches.constraint.searches:TruePag",
        }
    )


@ck.hookimpl
def causalkit_algorithms() -> dict[str, str]:
    return _ours(
        {
            "auto": "searches.sampling:auto",
            "boss": "searches.order:boss",
            "exact": "searches.exact:exact",
            "fbd": "searches.filtering.algorithms:fbd",
            "fci": "searches.constraint:fci",
            "ftc": "searches.filtering.algorithms:ftc",
            "ges": "searches.ges:ges",
            "ic": "searches.constraint:ic",
            "lingam": "searches.lingam:lingam",
            "mml-average": "searches.sampling:mml_average",
            "mml-ci": "searches.exact:mml_ci",
            "pc": "searches.constraint:pc",
            "tabu": "searches.tabu:tabu",
        }
    )


@ck.hookimpl
def causalkit_measures() -> dict[str, str]:
    return _ours({"message_length": "scorers.linear.message:message_length"})
