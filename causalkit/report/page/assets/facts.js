// The answers, which Python worked out and wrote as text. No figure is computed in the browser.
const byId = (id) => document.getElementById(id);

async function inflated(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return JSON.parse(await new Response(stream).text());
}

const facts = await inflated(byId("facts").textContent);
const { names, pairs } = facts;

// A variable is its position in `names`, and a pair is a key such as "3,5".
const endsOf = (key) => key.split(",").map(Number);
const keyOf = (a, b) => [`${a},${b}`, `${b},${a}`].find((key) => key in pairs);
const isEdge = (key) => Boolean(pairs[key]?.mark) && !pairs[key].missed;
// Whether a cause may act along this edge, starting from this end.
const mayLeave = (key, node) => pairs[key].ways[endsOf(key).indexOf(node)];
const otherEnd = (key, node) => endsOf(key).find((end) => end !== node);
const listedFor = names.map(() => []); // each variable's edges, and then its near misses
for (const [key, pair] of Object.entries(pairs)) {
  if (pair.mark) for (const node of endsOf(key)) listedFor[node].push(key);
}
