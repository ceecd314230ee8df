// A report's headline facts, the same for a design and for someone else's file.
import { fact } from "./stage.js";
import { number, sizeText } from "./text.js";

const measured = (value, text) => (value === null ? "Not measured" : text(value));

/** Return the counts of corner, edge and interior pieces, of a report or of a real box. */
export function classesFact({ border, corner, edge, interior }) {
  const counts = () => [corner, edge, interior].map((each) => number(each)).join(" · ");
  return fact("Classes", measured(border, counts), "corner · edge · interior");
}

export function verdictFacts(report) {
  const { border, expected_border: expected, false_fits: falseFits } = report;
  const formula = expected === null ? "no formula for this cut" : `formula says ${number(expected)}`;
  return [
    fact(
      "Pieces",
      number(report.pieces),
      `${report.grid ? `${report.grid.join(" × ")}, ` : ""}${sizeText(report.size_mm)}`,
    ),
    classesFact(report),
    fact("Border", measured(border, number), formula, expected === null ? null : expected === border ? "good" : "bad"),
    fact(
      "Thinnest wall",
      measured(report.thinnest_wall_mm, (wall) => `${number(wall, 2)} mm`),
      `least allowed ${number(report.min_wall_mm, 2)}`,
      report.weak_pieces ? "bad" : "good",
    ),
    fact(
      "False fits",
      measured(falseFits, number),
      `within ${report.fit_tolerance_mm} mm`,
      falseFits === null ? null : falseFits ? "warn" : "good",
    ),
    report.color_line_share !== null &&
      fact("Color line", `${number(100 * report.color_line_share)}%`, "of boundaries followed"),
    report.assemblies !== null && fact("Assemblies", number(report.assemblies), "by shape"),
    report.decoys !== null && fact("Decoys", number(report.decoys), "with a flat side"),
  ].filter(Boolean);
}
