// A check's findings as a list, for cut lines or for a mesh.
import { h } from "../parts/dom.js";
import { fact } from "../parts/stage.js";
import { capitalized, number, sizeText } from "../parts/text.js";

// Each finding: its name, whether it makes a puzzle unsound, and what it means.
const FINDINGS = {
  crossings: ["Crossings", true, "Cuts that meet away from a junction."],
  weak_pieces: ["Weak pieces", true, "Thinner somewhere than the least wall."],
  needles: ["Needles", true, "Tips so sharp that they break off."],
  unheld_pieces: ["Unheld pieces", true, "Too few joints lock them in."],
  runts: ["Runts", true, "Far smaller than the other pieces."],
  loose_joints: ["Loose joints", false, "They slide apart once the kerf is gone."],
  false_fits: ["False fits", false, "Pairs of joints that pass for each other."],
  double_cut_mm: ["Cut twice, mm", false, "Lines that a laser would follow again."],
};
const MOST_FAULTS_LISTED = 20;

const finding = (title, amount, text, tone) =>
  h("li", { "data-tone": tone }, h("div.spread", h("strong", title), h("b", amount)), h("p.hint", text));

export const cutFindings = (report) =>
  Object.entries(FINDINGS).map(([key, [title, fails, text]]) => {
    const amount = report[key] ?? null;
    return amount === null
      ? finding(title, "not measured", text)
      : finding(title, number(amount), text, amount ? (fails ? "bad" : "warn") : "good");
  });

export function meshFindings({ faults }) {
  const listed = Object.entries(faults)
    .slice(0, MOST_FAULTS_LISTED)
    .map(([piece, fault]) => finding(piece, "", capitalized(fault), "bad"));
  return [
    finding(
      "Faulty solids",
      number(Object.keys(faults).length),
      "Open, or inside out. They are red in the drawing, which shows the file from above.",
      listed.length ? "bad" : "good",
    ),
    listed,
  ];
}

export const meshFacts = (report) => [
  fact("Proper solids", `${number(report.solids)} of ${number(report.pieces)}`),
  fact("Triangles", number(report.triangles)),
  fact("Size", sizeText([...report.size_mm, report.thickness_mm])),
];
