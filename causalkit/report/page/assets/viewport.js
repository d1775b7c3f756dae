// The size of the picture in its frame. Panning is the frame's own scrolling.
const canvas = byId("canvas");
const drawing = () => canvas.querySelector("svg");
const LARGEST_AT_FIRST = 1.4; // a small graph is not blown up to fill the frame
let scale;

function resize(to) {
  const { width, height } = drawing().viewBox.baseVal;
  scale = to;
  drawing().setAttribute("width", width * scale);
  drawing().setAttribute("height", height * scale);
  const cropped = scale > fitting() + 0.02;
  byId("beyond").textContent = cropped ? "Drag to see the rest, or press Fit." : "";
}

function fitting() {
  const { width, height } = drawing().viewBox.baseVal;
  const down = phone.matches ? Infinity : canvas.clientHeight / height; // there the frame grows
  return Math.min(canvas.clientWidth / width, down, LARGEST_AT_FIRST);
}

function showWhole() {
  resize(fitting());
}

// A picture too large to read when whole opens at its middle. Its labels are 10.5 units high.
function showReadably() {
  resize(Math.max(fitting(), phone.matches ? 1 : 0.72));
  canvas.scrollTo((canvas.scrollWidth - canvas.clientWidth) / 2, 0);
}

function zoom(factor, x, y) {
  const frame = canvas.getBoundingClientRect();
  x ??= frame.left + frame.width / 2;
  y ??= frame.top + frame.height / 2;
  const spot = new DOMPoint(x, y).matrixTransform(drawing().getScreenCTM().inverse());
  resize(Math.min(Math.max(scale * factor, fitting() / 2), 6));
  const moved = spot.matrixTransform(drawing().getScreenCTM());
  canvas.scrollBy(moved.x - x, moved.y - y);
}

// Scrolls the frame, and on a phone the page, until these elements are in the clear.
function reveal(elements) {
  if (!elements.length) return;
  if (scale < 0.9) resize(1);
  const gap = (start, end, from, to) => {
    const boxes = elements.map((element) => element.getBoundingClientRect());
    let low = Math.min(...boxes.map((box) => box[start]));
    let high = Math.max(...boxes.map((box) => box[end]));
    if (high - low > to - from) [low, high] = [boxes[0][start], boxes[0][end]];
    return low < from || high > to ? (low + high - from - to) / 2 : 0;
  };
  const frame = canvas.getBoundingClientRect();
  canvas.scrollBy(
    gap("left", "right", frame.left, frame.right),
    gap("top", "bottom", frame.top, frame.bottom),
  );
  if (!phone.matches) return;
  const sheet = byId("panel").parentNode.getBoundingClientRect();
  scrollBy(0, gap("top", "bottom", document.querySelector("nav").offsetHeight, sheet.top));
}

canvas.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
    event.preventDefault();
    zoom(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), event.clientX, event.clientY);
  },
  { passive: false },
);
const zooms = { closer: () => zoom(1.4), further: () => zoom(1 / 1.4), whole: showWhole };
for (const [id, action] of Object.entries(zooms)) byId(id).addEventListener("click", action);
const shortcuts = {
  "+": zooms.closer,
  "-": zooms.further,
  0: showWhole,
  ArrowLeft: () => canvas.scrollBy(-40, 0),
  ArrowRight: () => canvas.scrollBy(40, 0),
  ArrowUp: () => canvas.scrollBy(0, -40),
  ArrowDown: () => canvas.scrollBy(0, 40),
};
canvas.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(shortcuts, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  shortcuts[event.key]();
});
