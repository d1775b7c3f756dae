"""A search over causal orders, for any scorer."""

import causalkit as ck


def boss(penalty: float = 2.0, restarts: int | None = None) -> ck.Algorithm:
    """The order search with BIC: fast and accurate on linear Gaussian data."""
    return ck.Algorithm(
        search=ck.part("order", restarts=restarts), scorer=ck.part("bic", penalty=penalty)
    )
