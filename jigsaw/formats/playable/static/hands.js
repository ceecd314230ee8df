// Mouse, touch and keyboard on the table, as calls on a player.
import { distance, minus, plus, times } from "./shapes.js";
import { ARROWS, KEY_PAN_PIXELS, TAP_PIXELS, ZOOM_STEP, followWheel } from "./strides.js";

const SLACK = { touch: 14, pen: 4, mouse: 1 }; // pixels beside a piece at which a press still takes it
const EDGE = 24; // pixels from the edge of a zoomed view at which a dragged piece slides the table
const EDGE_SPEED = 9; // pixels a frame
const KEY_STRIDE = 0.2; // of a cell; no more than the reach of a snap, so that keys can always get near enough

/** One pointer drags a piece or slides the table. A second one makes a pinch, wherever the first landed. */
export function followPointers(surface, player) {
  const pointers = new Map();
  let drag = null; // {grip, start, isTap}, while a piece follows the only pointer
  const pointOf = (event) => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const carry = (point) => player.carry(plus(player.camera.toTable(point), drag.grip));

  function slideAtEdge(ownDrag) {
    if (drag !== ownDrag) return;
    const [[point], { size, zoom }] = [pointers.values(), player.camera];
    const push = point.map((value, axis) => (value < EDGE ? 1 : value > size[axis] - EDGE ? -1 : 0));
    if (zoom > 1 && !drag.isTap && push.some(Boolean)) {
      player.pan(times(push, EDGE_SPEED));
      carry(point);
    }
    requestAnimationFrame(() => slideAtEdge(ownDrag));
  }

  surface.addEventListener("pointerdown", (event) => {
    if (event.button || !player.game) return;
    const point = pointOf(event);
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, point);
    if (pointers.size > 1) {
      drag = null;
      return player.putBack();
    }
    player.setDown();
    const piece = player.isSolved ? undefined : player.pieceAt(point, SLACK[event.pointerType] ?? SLACK.mouse);
    if (piece === undefined) return;
    player.pickUp(piece);
    drag = { grip: minus(player.game.placeOf(piece), player.camera.toTable(point)), start: point, isTap: true };
    slideAtEdge(drag);
  });

  surface.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [before, point] = [pointers.get(event.pointerId), pointOf(event)];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, point);
    if (drag) {
      drag.isTap &&= distance(point, drag.start) < TAP_PIXELS;
      carry(point);
    } else if (other) {
      player.camera.pan(times(minus(point, before), 0.5));
      player.zoom((distance(point, other) || 1) / (distance(before, other) || 1), times(plus(point, other), 0.5));
    } else player.pan(minus(point, before));
  });

  for (const type of ["pointerup", "pointercancel"]) {
    surface.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId) || !drag) return;
      if (drag.isTap && type === "pointerup") player.tap();
      drag = null;
      player.setDown();
    });
  }

  followWheel(surface, (factor, event) => player.zoom(factor, pointOf(event)));
}

export function followKeys(surface, player) {
  function arrow(direction, isLong) {
    if (!player.held) return player.pan(times(direction, -KEY_PAN_PIXELS));
    const stride = player.game.board.cell * (isLong ? 1 : KEY_STRIDE);
    player.carry(plus(player.game.placeOf(player.held.piece), times(direction, stride)));
    player.revealHeld();
  }
  const actions = {
    n: () => player.pickNext(1),
    p: () => player.pickNext(-1),
    r: () => player.turn(),
    enter: () => player.setDown(),
    " ": () => player.setDown(),
    escape: () => player.putBack(),
    "+": () => player.zoom(ZOOM_STEP),
    "=": () => player.zoom(ZOOM_STEP),
    "-": () => player.zoom(1 / ZOOM_STEP),
    0: () => player.fit(),
  };
  surface.addEventListener("keydown", (event) => {
    const direction = ARROWS[event.key];
    const act = direction ? () => arrow(direction, event.shiftKey) : actions[event.key.toLowerCase()];
    if (!act || !player.game || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  surface.addEventListener("blur", () => player.setDown());
}
