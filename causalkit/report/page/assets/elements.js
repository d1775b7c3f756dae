// Building elements. Names reach the page only as text nodes, or in pictures that Python escaped.
const phone = matchMedia("screen and (max-width: 50rem)"); // as in phone.css

function make(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function fromSvg(text) {
  const template = make("template");
  template.innerHTML = text;
  return template.content.firstElementChild;
}

function chooser(key, ...children) {
  const button = make("button.link", ...children);
  button.dataset.choose = key;
  return button;
}

const named = (node) => make("bdi", names[node]);
const variableButton = (node) => chooser(node, named(node));
const markOf = (key) => make("span.mark", ` ${pairs[key]?.mark ?? "and"} `);
const pairButton = (key) => chooser(key, named(endsOf(key)[0]), markOf(key), named(endsOf(key)[1]));
const paragraphs = (lines, kind = "p") => lines.map((line) => make(kind, line));

function grid([heads, ...rows]) {
  const line = (cells, tag) =>
    make(
      "tr",
      cells.map((cell) => make(tag, cell)),
    );
  return (
    heads &&
    make(
      "table",
      line(heads, "th"),
      rows.map((cells) => line(cells, "td")),
    )
  );
}

function termsIn(elements) {
  const text = elements.map((element) => element.textContent).join(" ");
  const used = facts.terms.filter(([, pattern]) => new RegExp(pattern).test(text));
  const entries = used.map(([word, , meaning]) =>
    make("div", make("dt", word), make("dd", meaning)),
  );
  return used.length ? make("dl.terms", entries) : null;
}
