"""A table's normal scores."""

import numpy as np

import causalkit as ck


def ranked_rows(data: ck.Data) -> ck.Floats:
    """The normal scores of each column, complete and then adjusted.

    Ranks come first: adjusting would part a flag's tied rows by their group, and so make any two
    flags alike.
    """
    if data.adjusted_for is None:
        return ck.normal_scores(data.rows)
    scores = ck.normal_scores(data.view(ck.completed))
    dummies = np.hstack([each[:, None] == np.unique(each) for each in data.adjusted_for])
    return np.asarray(scores - dummies @ np.linalg.lstsq(dummies.astype(float), scores)[0])
