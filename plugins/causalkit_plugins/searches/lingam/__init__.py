"""Searches that take directions from non-Gaussian noise."""

import causalkit as ck


def lingam(penalty: float = 2.0, alpha: float = 0.01) -> ck.Algorithm:
    """DirectLiNGAM: directions from the shape of the noise, for linear non-Gaussian data."""
    return ck.Algorithm(ck.part("lingam", alpha=alpha), scorer=ck.part("bic", penalty=penalty))
