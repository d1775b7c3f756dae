// Finding variables by name, in the two fields above the picture.
const MOST_MATCHES = 30;
const lowercase = names.map((name) => name.toLowerCase());

// The exact match comes first, then names that start with the text, then the shortest.
function matching(text) {
  const typed = text.trim().toLowerCase();
  const rank = (node) => (names[node] === text ? 0 : lowercase[node].startsWith(typed) ? 1 : 2);
  return [...names.keys()]
    .filter((node) => lowercase[node].includes(typed))
    .sort((a, b) => rank(a) - rank(b) || (typed && names[a].length - names[b].length) || a - b);
}

finders.forEach((field, at) => {
  const list = field.nextElementSibling;
  const take = (node) => {
    const nodes = at ? [chosen[0], node] : [node, node === undefined ? chosen[1] : undefined];
    opener = phone.matches ? undefined : field; // there, focus would raise the keyboard again
    field.focus({ preventScroll: true });
    choose([...new Set(nodes.filter((each) => each !== undefined))], "search");
    list.replaceChildren();
  };
  const offer = () => {
    const items = matching(field.value)
      .slice(0, MOST_MATCHES)
      .map((node) => {
        const button = make("button.link", named(node));
        button.addEventListener("click", () => take(node));
        return make("li", button);
      });
    list.replaceChildren(
      ...(items.length ? items : [make("li", "No variable has that in its name.")]),
    );
  };
  field.addEventListener("input", offer);
  field.addEventListener("click", offer);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
  field.parentNode.addEventListener("focusout", ({ relatedTarget }) => {
    if (!field.parentNode.contains(relatedTarget)) list.replaceChildren();
  });
  field.parentNode.addEventListener("keydown", (event) => {
    const stops = [field, ...list.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Escape" && list.children.length) {
      field.focus();
      list.replaceChildren();
    } else if (event.key === "Enter" && event.target === field && !event.isComposing) {
      const [best] = matching(field.value);
      if (!field.value.trim()) take(undefined);
      else if (best !== undefined) take(best);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
});
document.body.classList.add("ready"); // this script is the last, so every control now works
