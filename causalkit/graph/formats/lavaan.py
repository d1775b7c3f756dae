"""A path model in lavaan's syntax."""

from causalkit.graph.formats.stand_ins import encoded, stand_ins
from causalkit.graph.graph import Graph
from causalkit.graph.pag.member import member_of

_RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break"),
    *("TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"),
    *("NA_integer_", "NA_real_", "NA_character_", "NA_complex_"),
    "efa",  # a word of lavaan's own
}


def write(graph: Graph) -> str:
    """One member's model and no other, whatever `sem()` would add by default."""
    (dag, spouses), name = member_of(graph), stand_ins(graph.nodes, _allowed)
    lines = ["# Fit with lavaan::sem(model, data, fixed.x = FALSE)."]
    lines += [f"# {new} is the column {encoded(old)}" for old, new in name.items() if new != old]
    if chosen := [f"{name[a]} -> {name[b]}" for a, b, _ in dag.edges if graph.mark(a, b) != "-->"]:
        lines += ["# The graph leaves these directions open. They are a choice, not a finding:"]
        lines += [f"#   {arrow}" for arrow in chosen]
    roots, outcomes = [], []
    for node in dag.nodes:
        if parents := dag.parents(node):
            lines.append(f"{name[node]} ~ {' + '.join(name[each] for each in parents)}")
            outcomes += [name[node]] * (not dag.children(node))
        else:
            roots.append(name[node])
    lines += [f"{name[a]} ~~ {name[b]}" for a, b in spouses]
    free = {frozenset((name[a], name[b])) for a, b in spouses}
    lines += ["# Left to itself, sem() lets the first causes covary, and the final outcomes too."]
    for group in (roots, outcomes):
        for at, first in enumerate(group):
            zeros = [f"0*{other}" for other in group[at + 1 :] if {first, other} not in free]
            lines.append(f"{first} ~~ {' + '.join([first, *zeros])}")
    return "\n".join(lines) + "\n"


def _allowed(name: str) -> bool:
    plain = all(each.isalpha() or each in "0123456789._" for each in name)
    starts = name[:1].isalpha() or (name[:1] == "." and not name[1:2].isdigit())
    return plain and starts and name not in _RESERVED
