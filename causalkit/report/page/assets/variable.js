// The answer about one variable.
function edgeList(title, keys) {
  const item = (key) => make("li", pairButton(key), make("small", pairs[key].brief));
  return keys.length ? make("div.edges", make("h4", title), make("ul", keys.map(item))) : null;
}

function variableAnswer(node) {
  const own = listedFor[node];
  const { changes } = facts.variables[node];
  return [
    make("h3", named(node)),
    driversOf(node),
    edgeList("Its edges", own.filter(isEdge)) ?? make("p", "It has no edges."),
    edgeList(
      "Near misses",
      own.filter((key) => !isEdge(key)),
    ),
    changes.length &&
      make("div.changes", make("h4", "Where it changed, and how surely"), paragraphs(changes)),
  ];
}
