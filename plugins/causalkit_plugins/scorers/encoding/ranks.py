"""A table's normal scores."""

import causalkit as ck


def ranked_rows(data: ck.Data) -> ck.Floats:
    """The normal scores of each column, complete and then adjusted.

    Ranks come first: adjusting would part a flag's tied rows by their group, and so make any two
    flags alike.
    """
    if data.adjusted_for is None:
        return ck.normal_scores(data.rows)
    return ck.adjusted(ck.normal_scores(data.view(ck.completed)), data.adjusted_for)
