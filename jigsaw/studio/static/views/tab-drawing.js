// One joint, with its control points and the names of its parts.
import { s } from "../parts/dom.js";
import { capitalized } from "../parts/text.js";

/** Return the elements for the server's `joint`, whose corners are at 0, 0 and `cell`, 0. */
export function jointDrawing({ cell, path, cubics, parts }) {
  const line = (kind, [x1, y1], [x2, y2]) => s(`line.${kind}`, { x1, y1, x2, y2 });
  const dot = (kind, [cx, cy]) => s(`circle.${kind}`, { cx, cy });
  // Where each name stands, as shares of a cell.
  const seats = { shoulder: [0.14, -0.16], concavity: [0.26, 0.22], neck: [0.87, -0.13], head: [0.87, -0.36] };
  const label = ([name, places]) => {
    const [seat, target] = [seats[name].map((share) => share * cell), places.at(-1)];
    const text = s("text", { dy: name === "concavity" ? "1.1em" : "-0.45em" }, capitalized(name));
    return s(
      "g.part",
      places.length > 1 && line("span", ...places),
      line("leader", seat, target),
      places.map((place) => dot("mark", place)),
      s("g", { transform: `translate(${seat})` }, text),
    );
  };
  return [
    s("path.socket", { d: `${path}V${-0.5 * cell}H0Z` }),
    s("path.tab", { d: `${path}V${0.32 * cell}H0Z` }),
    line("baseline", [0, 0], [cell, 0]),
    s("path.cut", { d: path }),
    s(
      "g.points",
      cubics.map(([start, out, back, stop]) => [
        line("arm", start, out),
        line("arm", stop, back),
        dot("control", out),
        dot("control", back),
        dot("anchor", start),
        dot("anchor", stop),
      ]),
    ),
    Object.entries(parts).map(label),
  ];
}
