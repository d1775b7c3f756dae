"""Our own JSON: a saved result, or just its graph."""

import json
from typing import Any

from causalkit.errors import GraphError
from causalkit.graph.graph import Graph


def recognise(text: str) -> bool:
    return text.lstrip().startswith("{")


def graph_to_dict(graph: Graph) -> dict[str, Any]:
    edges = [{"source": a, "target": b, "mark": mark} for a, b, mark in graph.drawn_edges]
    kind = "dag" if graph.confounded else graph.kind
    hidden = {"hidden": list(graph.hidden)} if graph.hidden else {}
    return {"kind": kind, "nodes": list(graph.nodes), "edges": edges, **hidden}


def graph_from_dict(saved: dict[str, Any]) -> Graph:
    edges = [(edge["source"], edge["target"], edge.get("mark", "-->")) for edge in saved["edges"]]
    return Graph.from_edges(edges, saved.get("nodes"), saved.get("kind"), saved.get("hidden", ()))


def write(graph: Graph) -> str:
    return json.dumps(graph_to_dict(graph)) + "\n"


def read(text: str) -> Graph:
    try:
        return graph_from_dict(json.loads(text))
    except RecursionError:
        raise GraphError("The JSON is nested too deeply to be a graph.") from None
    except ValueError as error:
        raise GraphError(f"Not valid JSON: {error}.") from None
    except (AttributeError, KeyError, TypeError):
        raise GraphError("The JSON needs 'edges', each with a 'source' and a 'target'.") from None


def as_result(text: str) -> dict[str, Any] | None:
    """The values of a saved result, if that is what the text of a valid graph file is."""
    saved = json.loads(text) if recognise(text) else {}
    return saved if "format" in saved and "recipe" in saved else None
