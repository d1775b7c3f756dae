// The effect of each of two variables on the other. The less likely one is folded away.
const NO_PATH =
  "No chain of edges leads that way, so the graph shows no effect. A weak one is not ruled out: " +
  "result.effect or `causalkit effect` gives its interval.";

// `first` is how likely the cause is to come first. Where it is not known, it only sets the order.
function effectOf(cause, effect) {
  const stored = facts.effects[`${cause},${effect}`];
  if (stored) return { cause, effect, first: 0.5, ...stored };
  const possible = chain(cause, effect, true).length > 0;
  return { cause, effect, first: possible ? 0.1 : -1, notes: [possible ? facts.unknown : NO_PATH] };
}

function effectsBetween(a, b) {
  const both = [effectOf(a, b), effectOf(b, a)].sort((x, y) => y.first - x.first);
  return both.map(({ cause, effect, lead, parts = [], contrasts = [], notes }, folded) =>
    make(
      folded ? "details.effect" : "div.effect",
      make(folded ? "summary" : "h4", "Effect of ", named(cause), " on ", named(effect)),
      lead && make("p", lead),
      grid(parts),
      grid(contrasts),
      paragraphs(notes, "p.aside"),
    ),
  );
}
