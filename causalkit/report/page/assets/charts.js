// Charts in an answer. Python gives each position, as a percentage of the width.
function shape(tag, attributes, ...children) {
  const element = document.createElementNS(drawing().namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const strip = (...shapes) => shape("svg", { class: "strip", "aria-hidden": true }, ...shapes);
const spread = (left, right) => make("div.spread", left, " ", right);

function levelRow([level, words, [middle, low, high]]) {
  const interval = shape("line", { x1: `${low}%`, x2: `${high}%`, y1: "50%", y2: "50%" });
  const dot = shape("circle", { cx: `${middle}%`, cy: "50%", r: 4 });
  return make("li", spread(make("bdi", level), make("span", words)), strip(interval, dot));
}

function mechanismOf(key) {
  const { charts, notes } = facts.mechanisms[key] ?? { charts: [], notes: [facts.undrawn] };
  const figure = ({ title, svg, axis, rows }) =>
    make(
      "figure",
      make("figcaption", title),
      svg ? [fromSvg(svg), make("p.axis", axis)] : make("ul", rows.map(levelRow)),
    );
  return make(
    "div.mechanism",
    make("h4", "How it works"),
    charts.map(figure),
    paragraphs(notes, "p.aside"),
  );
}

const DRIVERS_AT_FIRST = 6;

function driversOf(node) {
  const { lead, rows, unidentified, incomplete } = facts.drivers[node];
  const causeButton = (cause) => chooser(`${cause},${node}`, named(cause));
  const row = ([cause, size, length, sign, words, doubted]) =>
    make(
      `li.${sign}${doubted ? ".doubted" : ""}`,
      spread(causeButton(cause), make("b", size)),
      strip(shape("rect", { y: 2, width: `${length}%`, height: 8, rx: 2 })),
      make("small", words),
    );
  const [first, rest] = [rows.slice(0, DRIVERS_AT_FIRST), rows.slice(DRIVERS_AT_FIRST)];
  const bars =
    "Bars are standardised and shrunk by the margin of error, so an unclear sign has none. " +
    "Blue raises it and orange lowers it. A hollow bar supposes a direction that is in doubt.";
  const caused = listedFor[node].some((key) => mayLeave(key, otherEnd(key, node)));
  const none = incomplete && caused ? facts.unknown : "No other variable can be shown to drive it.";
  return make(
    "div.drivers",
    make("h4", "What drives it"),
    make("p", lead || none),
    make("ul", first.map(row)),
    rest.length &&
      make("details", make("summary", `${rest.length} more`), make("ul", rest.map(row))),
    rows.length && make("p.aside", bars, incomplete && " Only its nearer causes were tried."),
    unidentified.length &&
      make(
        "p.aside",
        "No figure can be given for: ",
        unidentified.flatMap((cause, at) => [at && ", ", causeButton(cause)]),
      ),
  );
}
