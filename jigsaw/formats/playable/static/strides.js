// How far a key, a tap and the wheel go, on the table and in the studio's drawings alike.
import { clamp } from "./shapes.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** A press that moves less than this is a tap. */
export const TAP_PIXELS = 5;
export const KEY_PAN_PIXELS = 40;
export const ZOOM_STEP = 1.4;

/** Call zoom(factor, event) for each turn of the wheel over `node`, in place of scrolling the page. */
export function followWheel(node, zoom) {
  const onWheel = (event) => {
    event.preventDefault();
    // A touchpad's pinch arrives as small steps with Ctrl held, and some wheels count in lines.
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
    zoom(Math.exp(-clamp(pixels, -200, 200) / 500), event);
  };
  node.addEventListener("wheel", onWheel, { passive: false });
}
