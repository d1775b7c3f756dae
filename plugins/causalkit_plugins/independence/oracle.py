"""The test that is never wrong, because it is given the true graph."""

import os
from typing import ClassVar, TypeAlias

import attrs

import causalkit as ck

DagLike: TypeAlias = ck.Graph | str | os.PathLike[str]


@attrs.frozen
class Oracle:
    """d-separation in a known `dag`, a graph or its file: p is 1 where it holds, and 0 elsewhere.

    Nodes of the DAG that are not in the table are hidden variables.
    """

    dag: DagLike

    kinds: ClassVar = ck.ANY_KIND

    def prepare(self, data: ck.Data) -> "DSeparation":
        dag = ck.read_graph(self.dag) if isinstance(self.dag, str | os.PathLike) else self.dag
        if not isinstance(dag, ck.Graph) or any(edge.mark != "-->" for edge in dag.edges):
            raise ck.OptionError(f"The oracle needs a DAG, as a ck.Graph or a file, not {dag!r}.")
        if absent := [name for name in data.names if name not in dag.nodes]:
            raise ck.OptionError(f"The oracle's DAG has no node for the column {absent[0]!r}.")
        hidden = [node for node in dag.nodes if node not in data.names]
        return DSeparation(dag.to_pattern([*data.names, *hidden]), depth=data.p)


@attrs.frozen
class DSeparation:
    dag: ck.Pattern
    depth: int  # the rows set no limit, since it reads none

    def __call__(self, queries: ck.Queries) -> list[bool]:
        asked = zip(queries.x.tolist(), queries.y.tolist(), queries.given, strict=True)
        return [y not in self.dag.d_connected(x, set(given.tolist())) for x, y, given in asked]
