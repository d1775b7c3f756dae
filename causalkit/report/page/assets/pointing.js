// Clicks, taps and drags on the picture. A finger's swipe is left to the browser, which scrolls.
const FINGER = 12; // how far off a variable a tap may land, in pixels
const TREMOR = 4; // pixels; a press that travels further is a drag, and no click
let press; // the last pointerdown
let grip; // the mouse's last event while it drags the picture
let travelled = 0; // since the press

canvas.addEventListener("pointerdown", (event) => {
  const drags = event.pointerType === "mouse" && event.button === 0 && event.target !== canvas;
  press = event;
  grip = drags ? event : undefined;
  travelled = 0;
});
addEventListener("pointermove", (event) => {
  if (!grip) return;
  const [dx, dy] = [grip.clientX - event.clientX, grip.clientY - event.clientY];
  canvas.scrollBy(dx, dy);
  travelled += Math.hypot(dx, dy);
  grip = event;
});
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (grip = undefined));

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
  if (travelled > TREMOR) return;
  const touched = press?.pointerType === "touch" ? variableAt(press) : undefined;
  const key = touched ?? groups.get(event.target.closest("[data-key]"));
  const nodes = key === undefined ? [] : endsOf(key);
  const adding = event.shiftKey && nodes.length === 1 && chosen.length && chosen[0] !== nodes[0];
  opener = undefined;
  choose(adding ? [chosen[0], ...nodes] : nodes, "picture");
});
