// The grids that a box may hold, for someone who knows only the number on its lid.
import { ask } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { Form, row, section } from "../parts/form.js";
import { Latest, TYPING_MS } from "../parts/questions.js";
import { number } from "../parts/text.js";
import { Values } from "../parts/values.js";

export function gridsSection() {
  const [values, result, questions] = [new Values({}), h("div.box-grids"), new Latest()];
  const form = new Form(values);

  function show({ grids, caution }) {
    const line = ({ columns, rows, total, border, gap, is_common: isCommon }) =>
      h(
        "tr",
        h("td", `${columns} × ${rows}`, isCommon && h("small", " common")),
        [number(total), number(border), gap === null ? "" : `${gap > 0 ? "+" : ""}${number(gap)}`].map((text) =>
          h("td", text),
        ),
      );
    const head = h(
      "tr",
      ["Grid", "Pieces", "Border", values.options.counted ? "Gap" : ""].map((text) => h("th", text)),
    );
    fill(result, grids.length > 0 && [h("table", h("thead", head), h("tbody", grids.map(line))), h("p.hint", caution)]);
    form.blame(null);
  }

  values.watch(() => {
    fill(result);
    questions.ask(
      (signal) => ask("box", values.options, signal),
      show,
      (error) => form.blame(error),
      TYPING_MS,
    );
  });
  const fields = [
    form.text("box", { label: "Pieces on the box", placeholder: "1000" }),
    form.text("counted", { label: "Border counted", placeholder: "optional" }),
  ];
  return section("Grid unknown?", row(fields), result);
}
