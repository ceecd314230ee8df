// A report's headline figures, the same for a design and for someone else's file.
import { fact, number } from "./dom.js";

const measured = (value, text) => (value === null ? "Not measured" : text(value));

export function verdictFacts(report) {
  const { border, expected_border: expected, false_fits: falseFits } = report;
  const classes = [report.corner, report.edge, report.interior];
  const size = report.size_mm.map((side) => number(side, 1)).join(" × ");
  const formula = expected === null ? "no formula for this cut" : `formula says ${number(expected)}`;
  return [
    fact("Pieces", number(report.pieces), `${report.grid ? `${report.grid.join(" × ")}, ` : ""}${size} mm`),
    fact(
      "Classes",
      measured(border, () => classes.map((each) => number(each)).join(" · ")),
      "corner · edge · interior",
    ),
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
