// Panning and zooming by mouse, touch and keyboard, for any drawing.
import { iconButton } from "./buttons.js";
import { h } from "./dom.js";
import { ARROWS, KEY_PAN_PIXELS, ZOOM_STEP, followWheel } from "/play/strides.js";

/**
 * Report drags and pinches that start on `node`, in pixels: move(dx, dy, event) and zoom(factor, x, y).
 * A child keeps a press to itself by stopping its propagation.
 */
export function gestures(node, move, zoom) {
  const pointers = new Map();
  node.addEventListener("pointerdown", (event) => {
    node.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  });
  node.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  node.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [x, y] = pointers.get(event.pointerId);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if (!other) return move(event.clientX - x, event.clientY - y, event);
    const reach = (fromX, fromY) => Math.hypot(fromX - other[0], fromY - other[1]) || 1;
    move((event.clientX - x) / 2, (event.clientY - y) / 2, event);
    zoom(reach(event.clientX, event.clientY) / reach(x, y), (x + other[0]) / 2, (y + other[1]) / 2);
  });
  followWheel(node, (factor, event) => zoom(factor, event.clientX, event.clientY));
}

/** Arrow keys, plus, minus and zero on `node`. Returns buttons that do the same. */
export function steering(node, move, zoom, reset) {
  const keys = { "+": () => zoom(ZOOM_STEP), "=": () => zoom(ZOOM_STEP), "-": () => zoom(1 / ZOOM_STEP), 0: reset };
  node.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    const act = arrow ? () => move(-KEY_PAN_PIXELS * arrow[0], -KEY_PAN_PIXELS * arrow[1], event) : keys[event.key];
    if (!act || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  const tool = (label, d, key) => iconButton(label, d, () => keys[key]());
  return h(
    "div.zoom",
    tool("Zoom out", "M3 8h10", "-"),
    tool("Zoom in", "M3 8h10M8 3v10", "+"),
    tool("Fit", "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10", 0),
  );
}
