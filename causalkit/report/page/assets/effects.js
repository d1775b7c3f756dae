const NO_PATH =
  "No chain of edges leads that way, so the graph shows no effect. A weak one is not ruled out: " +
  "result.effect or `causalkit effect` gives its interval.";

// The effect of each of two variables on the other. The less likely one is folded away.
function effectsBetween(a, b) {
  const answer = (cause, effect) => facts.effects[`${cause},${effect}`];
  const likelihood = (...pair) => answer(...pair)?.first ?? (answer(...pair) ? 0.5 : chain(...pair, true).length ? 0.1 : -1);
  const ways = likelihood(b, a) > likelihood(a, b) ? [[b, a], [a, b]] : [[a, b], [b, a]];
  const unknown = (...pair) => (chain(...pair, true).length ? facts.unknown : NO_PATH);
  return ways.map(([cause, effect], at) => {
    const { lead, parts = [], contrasts = [], notes } = answer(cause, effect) ?? { notes: [unknown(cause, effect)] };
    const title = ["Effect of ", named(cause), " on ", named(effect)];
    const body = [lead && make("p", lead), grid(parts), grid(contrasts), ...paragraphs(notes, "p.aside")];
    return at ? make("details.effect", make("summary", title), body) : make("div.effect", make("h4", title), body);
  });
}
