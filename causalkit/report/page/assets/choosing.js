// What is chosen: nothing, one variable or two. It is kept in the address, so Back undoes it.
const panel = byId("panel");
const help = [...panel.children];
const finders = [byId("find"), byId("other")];
let chosen = [];
let opener; // the control outside the answer that gets the focus back

function present(nodes) {
  chosen = nodes;
  const answer =
    nodes.length === 2 ? pairAnswer(...nodes) : nodes.length ? variableAnswer(nodes[0]) : help;
  panel.replaceChildren(...answer.filter(Boolean));
  panel.parentNode.scrollTop = 0;
  document.body.classList.toggle("answering", nodes.length > 0);
  finders.forEach((field, at) => (field.value = names[nodes[at]] ?? ""));
  showPicture(pictureFor(nodes));
  light(nodes);
}

// The focus goes to the answer, or back to where the question was asked.
function refocus() {
  const heading = panel.querySelector("h3");
  if (heading) heading.tabIndex = -1;
  (heading ?? opener ?? canvas).focus({ preventScroll: Boolean(heading || !opener) });
}

// `from` is "picture" if the reader is looking at what they chose, and "search" if they are typing.
function choose(nodes, from) {
  if (String(nodes) !== String(chosen)) {
    history.pushState(null, "", nodes.length ? `#about=${nodes}` : "#graph");
  }
  const before = shown;
  present(nodes);
  if (!nodes.length) return;
  const frame = canvas.getBoundingClientRect();
  const clipped = frame.top < 0 || frame.bottom > innerHeight;
  if (!phone.matches && (from === "picture" ? frame.top > innerHeight / 2 : clipped)) {
    byId("graph").scrollIntoView();
  }
  if (from !== "picture" || phone.matches || shown !== before) reveal(boxesOf(nodes));
  if (from !== "search" || phone.matches) refocus();
}

function dismiss() {
  if (!chosen.length) return;
  choose([]);
  refocus();
}

function followAddress() {
  const key = location.hash.match(/^#about=(\d+(,\d+)?)$/)?.[1];
  const nodes = key ? [...new Set(endsOf(key))] : [];
  const asked = nodes.every((node) => node in names) ? nodes : [];
  const lost = panel.contains(document.activeElement);
  present(asked);
  reveal(boxesOf(asked));
  if (lost) refocus();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-choose]");
  if (target.closest("a")) opener = undefined; // the reader has moved on
  if (!button) return;
  if (!panel.contains(button)) opener = button;
  choose(endsOf(button.dataset.choose));
});
byId("close").addEventListener("click", dismiss);
addEventListener("keydown", ({ key }) => key === "Escape" && dismiss());
addEventListener("popstate", followAddress);
phone.addEventListener("change", showReadably);
for (const control of document.querySelectorAll(".slider input, #misses")) {
  control.addEventListener("input", () => {
    showPicture(pictureFor(chosen));
    applyCutoffs();
    light(chosen);
  });
}
showPicture("main");
followAddress();
if (chosen.length && !phone.matches) byId("graph").scrollIntoView();
