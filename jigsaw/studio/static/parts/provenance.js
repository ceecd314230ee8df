// What the user should know about where the design's cut comes from.
import { labelOf, withLabels } from "./messages.js";
import { design } from "./state.js";

const REDRAWN =
  "The earlier release did not keep this design's cut, so it was drawn anew, with your options and edits. " +
  "From now on it stays as it is.";

/** Return a few sentences, or nothing if there is nothing to say. */
export function provenance() {
  const carriedOver = [...(design.wasRedrawn ? [REDRAWN] : []), ...design.leftOut.map(withLabels)];
  if (carriedOver.length) return carriedOver.join(" ");
  if (!design.isKept) return "This browser keeps nothing, so download the saved puzzle before you close the tab.";
  if (design.cut?.origin !== "file") return "";
  const { name, missing = [] } = design.cut;
  const without = missing.length ? `, without its ${missing.map((each) => `“${labelOf(each)}”`).join(" and ")}` : "";
  return `This is the cut of ${name}. Changing an option cuts the puzzle anew${without}.`;
}
