// The sliders that hide weak or unsure edges, by the rule of `plot`, and the box for near misses.
const sliders = [
  ["strength", (value) => value.toFixed(2), "weaker than"],
  ["support", (value) => `${Math.round(100 * value)}%`, "less sure than"],
].filter(([id]) => byId(id));

function withinCutoffs(key) {
  if (pairs[key].missed && !byId("misses").checked) return false;
  return sliders.every(([id]) => (pairs[key][id] ?? 1) >= byId(id).valueAsNumber);
}

function applyCutoffs() {
  const hidden = new Set();
  for (const [group, key] of groups) {
    const cut = key in pairs && !withinCutoffs(key);
    group.classList.toggle("cut", cut);
    if (cut && isEdge(key)) hidden.add(key);
  }
  const rules = [];
  for (const [id, written, words] of sliders) {
    const value = byId(id).valueAsNumber;
    byId(id).parentNode.querySelector("output").textContent = written(value);
    if (value) rules.push(`${words} ${written(value)}`);
  }
  const count = `${hidden.size} ${hidden.size === 1 ? "edge" : "edges"}`;
  byId("hidden").textContent = hidden.size ? `Hidden: ${count} ${rules.join(" or ")}.` : "";
}
