// Which picture is in the frame, and what is lit in it.
facts.pictures.main.svg = drawing().outerHTML;
const groups = new Map(); // from each drawn element to the key of its variable or pair
let shown;

function showPicture(name) {
  if (name === shown) return;
  const picture = facts.pictures[(shown = name)];
  canvas.replaceChildren(fromSvg(picture.svg));
  byId("caption").textContent = picture.caption;
  groups.clear();
  for (const group of canvas.querySelectorAll("[data-key]")) {
    const { key } = group.dataset; // "n3" or "e3": a place in the picture's nodes or edges
    groups.set(group, String(picture[key[0]][key.slice(1)]));
    if (key[0] === "e" && !group.querySelector("text")) {
      const reach = group.querySelector("path").cloneNode(); // a thin line is hard to hit
      reach.classList.add("reach");
      group.querySelector("path").before(reach);
    }
  }
  showReadably();
  applyCutoffs();
}

// A graph that is drawn in part has a picture for each variable.
function pictureFor(nodes) {
  const whole = byId("misses")?.checked && facts.pictures.misses ? "misses" : "main";
  if (!nodes.length || !(nodes[0] in facts.pictures)) return whole;
  const holdsPair = nodes.length === 2 && facts.pictures[shown].e.includes(keyOf(...nodes));
  return holdsPair ? shown : String(nodes[0]);
}

const boxesOf = (nodes) =>
  nodes.flatMap((node) => [...groups.keys()].filter((g) => groups.get(g) === String(node)));

function light(nodes) {
  const own = nodes.length === 1 ? listedFor[nodes[0]].filter(withinCutoffs) : [];
  const pair = nodes.length === 2 ? keyOf(...nodes) : undefined;
  const lit = new Set([pair, ...own, ...[...nodes, ...own.flatMap(endsOf)].map(String)]);
  const marked = new Set([pair, ...nodes.map(String)]);
  const drawn = nodes.length > 0 && boxesOf(nodes).length === nodes.length;
  for (const [group, key] of groups) {
    group.classList.toggle("chosen", marked.has(key));
    group.classList.toggle("dim", drawn && !lit.has(key));
  }
}
