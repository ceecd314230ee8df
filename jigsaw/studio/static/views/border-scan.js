// Photos of pieces, counted and marked by edgecheck scan.
import { Latest, ask, upload } from "../parts/api.js";
import { button, capitalized, count, fill, h } from "../parts/dom.js";
import { Form } from "../parts/form.js";
import { Values } from "../parts/values.js";

const TYPING_MS = 500;
const MOST_PHOTOS = 40;

/** Returns {node, take}. The node is hidden until photos are given. */
export function scanResult() {
  const [values, questions] = [new Values({}), new Latest()];
  const [result, problem] = [h("div.remarks", { "aria-live": "polite" }), h("p.error", { role: "alert" })];
  const form = new Form(values, (explanation) => fill(problem, explanation));
  let [held, working] = [null, ""];

  function show({ summary, checks, remarks, marked, agrees }) {
    fill(
      result,
      h("p.summary", { "data-tone": agrees ? "good" : "warn" }, summary),
      h(
        "ul.notes",
        checks.map(({ name, status, message }) => h("li", `${capitalized(name)} ${status}: ${message}`)),
      ),
      remarks.map((remark) => h("p", remark)),
      h("img", { src: marked, alt: "The photos, with each piece outlined, numbered and colored by class" }),
      h("a", { href: marked, download: "marked.jpg" }, "Save the marked picture"),
    );
  }

  function scan(delay) {
    fill(result, h("p", working));
    form.blame(null);
    const question = async (signal) => ask("scan", { files: (await held).join(" "), ...values.options }, signal);
    const refused = (error) => {
      fill(result);
      form.blame(error);
    };
    questions.ask(question, show, refused, delay);
  }

  /** One at a time, since the server admits only a few requests at once. */
  async function uploaded(photos) {
    if (photos.length > MOST_PHOTOS) throw new Error(`the studio takes up to ${MOST_PHOTOS} photos at once`);
    const keys = [];
    for (const photo of photos) keys.push((await upload("file", photo, "file")).key);
    return keys;
  }

  function take(photos) {
    [held, working] = [uploaded(photos), `Counting the pieces in ${count(photos.length, "photo")}…`];
    node.hidden = false;
    scan();
    node.scrollIntoView({ block: "nearest" });
  }

  const close = () => {
    questions.cancel();
    node.hidden = true;
  };
  const grid = form.text("grid", { placeholder: "such as 38x27, if you know it" });
  const node = h(
    "section.scan",
    { hidden: true },
    h("div.spread", h("h2", "Photos"), button("Close", close, "quiet")),
    grid,
    problem,
    result,
  );
  values.watch(() => scan(TYPING_MS));
  return { node, take };
}
