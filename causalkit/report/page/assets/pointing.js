// Clicks, taps and drags on the picture. A finger's swipe is left to the browser, which scrolls.
const FINGER = 12; // how far off a variable a tap may land, in pixels
let press; // the last pointerdown
let dragging = false;
let travelled = 0; // since the press: a drag is not a click

canvas.addEventListener("pointerdown", (event) => {
  press = event;
  travelled = 0;
  dragging =
    event.pointerType === "mouse" && event.button === 0 && event.target !== canvas && event;
});
addEventListener("pointermove", (event) => {
  if (!dragging) return;
  const [dx, dy] = [dragging.clientX - event.clientX, dragging.clientY - event.clientY];
  canvas.scrollBy(dx, dy);
  travelled += Math.hypot(dx, dy);
  dragging = event;
});
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (dragging = false));

// A browser moves a tap to what it guesses was meant, often an edge. The press has the true spot.
function variableAt({ clientX: x, clientY: y }) {
  let [nearest, least] = [undefined, FINGER];
  for (const [group, key] of groups) {
    if (key in pairs) continue;
    const { left, right, top, bottom } = group.getBoundingClientRect();
    const distance = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    if (distance < least) [nearest, least] = [key, distance];
  }
  return nearest;
}

canvas.addEventListener("click", (event) => {
  if (travelled > 4) return;
  const touched = press?.pointerType === "touch" ? variableAt(press) : undefined;
  const key = touched ?? groups.get(event.target.closest("[data-key]"));
  const nodes = key === undefined ? [] : endsOf(key);
  const adding = event.shiftKey && nodes.length === 1 && chosen.length && chosen[0] !== nodes[0];
  opener = undefined;
  choose(adding ? [chosen[0], ...nodes] : nodes, "picture");
});
