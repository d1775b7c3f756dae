// The answer about two variables.
const NO_REASONS =
  "The graph is too large for this page to hold the reasons for every pair. " +
  "They come from result.explain or `causalkit explain`.";

// A shortest chain of edges between them, whichever way each points unless it must be `causal`.
function chain(a, b, causal = false) {
  const before = new Map([[a, null]]);
  for (const node of before.keys()) {
    for (const key of listedFor[node].filter(isEdge)) {
      const next = otherEnd(key, node);
      if (causal && !mayLeave(key, node)) continue;
      if (!before.has(next)) before.set(next, [node, key]);
    }
  }
  const steps = [];
  for (let step = before.get(b); step; step = before.get(step[0])) steps.unshift(step[1]);
  return steps;
}

function apart(a, b) {
  const steps = chain(a, b);
  if (!steps.length) return [make("p.meaning", "no edge joins them, nor any chain of edges")];
  return [
    make("p.meaning", "no edge joins them"),
    make("p", "The shortest chain of edges between them:"),
    make(
      "ul.chain",
      steps.map((key) => make("li", pairButton(key))),
    ),
  ];
}

function pairAnswer(first, second) {
  const key = keyOf(first, second);
  const pair = pairs[key] ?? {};
  const [a, b] = pair.mark ? endsOf(key) : [first, second];
  const why = paragraphs(pair.why ?? [NO_REASONS]);
  return [
    make("h3", variableButton(a), markOf(key), variableButton(b)),
    ...(pair.mark ? [make("p.meaning", pair.meaning)] : apart(a, b)),
    make("div.shares", grid(pair.shares ?? [])),
    ...(pair.figures ?? []).map(([words, value]) =>
      make("p.figure", make("span", words), " ", make("b", value)),
    ),
    ...effectsBetween(a, b),
    isEdge(key) && mechanismOf(key),
    why.length && make("div.why", make("h4", "Why"), why),
    termsIn(why),
  ];
}
