// Box: a real puzzle from its photos. Count it, put it together, and make the piece that it lacks.
import { ask } from "../parts/api.js";
import { button } from "../parts/buttons.js";
import { fill, h } from "../parts/dom.js";
import { fileButton, onFileDropped } from "../parts/files.js";
import { Form, row, section } from "../parts/form.js";
import { TYPING_MS, oneAtATime } from "../parts/questions.js";
import { Stage, fact } from "../parts/stage.js";
import { capitalized, count, number } from "../parts/text.js";
import { Values } from "../parts/values.js";
import { classesFact } from "../parts/verdict.js";
import { spareSection } from "./box-spare.js";
import { box } from "./box-state.js";
import { Table, closeUp, saidOf, settling } from "./box-table.js";

const MOST_DOUBTS_LISTED = 12;
const TONES = { agrees: "good", differs: "bad" };
const START_OVER = "Forget these photos, and what you have said about them?";

export function create() {
  const table = new Table({
    showPhoto: (picture, shape) => look.set({ side: "photo", address: picture.address, shape: shape.id }),
    chooseHole: (label) => spare.choose(label),
  });
  const empty = h(
    "div.empty",
    h("h2", "Drop photos of the pieces here"),
    h("p", "Face down on a dark cloth, with a gap around each, from straight above. Use as many photos as it takes."),
  );
  const look = new Values({ side: "photo" });
  const sides = Object.entries({ photo: "Photo", map: "Put together" });
  const side = h("div.sides", new Form(look).choice("side", sides, { label: "Show" }));
  const stage = new Stage(table.nodes, empty, side);
  const form = new Form(box, stage.problem);
  const spare = spareSection(form);
  const [photos, doubts, findings] = [h("ul.photos"), h("ul.doubts"), h("div.remarks", { "aria-live": "polite" })];
  const [doubtSection, findingSection] = [section("Doubtful shapes", doubts), section("Findings", findings)];
  let [answer, question, timer] = [null, null, 0];

  function draw() {
    const { side: name, address, shape } = look.options;
    const picture = answer?.pictures.find((each) => each.address === address) ?? answer?.pictures[0];
    const isMap = name === "map" && answer?.assembly?.map;
    [empty.hidden, side.hidden] = [box.photos.length + box.arriving > 0, !answer?.assembly?.map];
    if (isMap) table.showMap(answer.assembly, answer.pictures);
    else if (picture) table.showPhoto(picture, { id: shape });
    else table.clear();
    listPhotos(isMap ? null : picture);
  }

  function listPhotos(shown) {
    const item = ({ key, name }) => {
      const pages = answer?.pictures.filter((picture) => picture.key === key) ?? [];
      const opener = (picture) => {
        const label = [h("span.file-name", picture.name), h("small", count(picture.shapes.length, "shape"))];
        const node = button(label, () => look.set({ side: "photo", address: picture.address, shape: null }));
        return Object.assign(node, { ariaPressed: String(picture === shown) });
      };
      const remove = Object.assign(
        button("×", () => box.remove(key), "quiet"),
        { ariaLabel: `Remove ${name}` },
      );
      return h("li", h("div.inspected", pages.length ? pages.map(opener) : h("span.file-name", name)), remove);
    };
    fill(photos, box.photos.map(item));
  }

  function listDoubts() {
    const shapes = answer.pictures.flatMap((picture) => picture.shapes.map((shape) => [picture, shape]));
    const [open, settled] = [shapes.filter(([, shape]) => shape.doubt), shapes.filter(([, shape]) => saidOf(shape))];
    const item = ([picture, shape]) => {
      const about = `${shape.number}: ${saidOf(shape)?.toLowerCase() ?? shape.doubt}`;
      const buttons = row(settling(shape, ["piece", "two", "none"]));
      return h(
        "li",
        { "aria-label": `Shape ${shape.number}` },
        closeUp(picture, shape),
        h("div", h("p", about), buttons),
      );
    };
    const more = open.length - MOST_DOUBTS_LISTED;
    const rest = more > 0 && h("li.hint", `And ${number(more)} more. Click them in the photos.`);
    fill(doubts, open.slice(0, MOST_DOUBTS_LISTED).map(item), rest, settled.map(item));
    doubtSection.hidden = !doubts.childElementCount;
  }

  /** Null shows nothing. */
  function show(found) {
    answer = found;
    draw();
    spare.offer(answer?.assembly?.holes ?? []);
    doubtSection.hidden = findingSection.hidden = !answer;
    if (!answer) return fill(stage.facts);
    const { assembly, checks } = answer;
    const lines = [...(assembly?.placed ? assembly.advice : answer.advice), ...answer.notes];
    listDoubts();
    fill(
      findings,
      h("p.summary", answer.summary),
      assembly && h("p.summary", assembly.summary),
      h(
        "ul.notes",
        checks.map(({ name, status, message }) => h("li", `${capitalized(name)} (${status}): ${message}`)),
      ),
      lines.map((line) => h("p", line)),
    );
    return fill(
      stage.facts,
      fact("Pieces", number(answer.pieces), answer.grid && `of a ${answer.grid.join(" × ")} grid`),
      classesFact(answer),
      fact("Border", number(answer.border), answer.grid && `of ${answer.expected_border}`, TONES[checks[0].status]),
      fact("Doubtful", number(answer.doubtful), null, answer.doubtful ? "warn" : "good"),
      assembly?.holes && fact("Holes", number(assembly.holes.length), null, assembly.holes.length ? "bad" : "good"),
    );
  }

  // No question is hung up on, since that would make the server forget the photos that it has read.
  const check = oneAtATime(async () => {
    const [asked, order] = [question, box.order()];
    if (!order.photos.length) return;
    try {
      for (const [task, doing] of Object.entries({ scan: "Counting…", assembly: "Putting it together…" })) {
        stage.mark("working", doing);
        const found = await ask(task, order);
        if (asked !== question) return;
        show(found);
        form.blame(box.problem);
      }
      stage.mark("ready");
    } catch (error) {
      if (asked !== question) return;
      question = null;
      if (error.option !== "assembly") show(null);
      form.blame(error);
      stage.mark("refused");
    }
  });

  function update() {
    const asked = JSON.stringify([box.order(), box.arriving]);
    startOver.hidden = !box.photos.length;
    if (node.hidden || question === asked) return;
    const isTyped = Boolean(question) && JSON.parse(question)[0].grid !== box.options.grid;
    question = asked;
    clearTimeout(timer);
    form.blame(box.problem);
    // What is on show is of other photos once one of its own has gone.
    const isStale = answer?.pictures.some(({ key }) => !box.photos.some((photo) => photo.key === key));
    show(isStale ? null : answer);
    if (!box.photos.length) look.set({ side: "photo" });
    if (box.arriving) stage.mark("working", "Reading…");
    else if (!box.photos.length) stage.mark("empty");
    else {
      stage.mark("working", "Counting…");
      timer = setTimeout(check, isTyped ? TYPING_MS : 0);
    }
  }

  const add = (...files) => box.add(...files);
  const chooser = fileButton("Add photos…", "image/*,.heic", add, { kind: "primary", multiple: true });
  const startOver = button("Another box", () => confirm(START_OVER) && box.clear());
  const node = stage.view("Box", "Count a real puzzle, see it put together, and make the piece that it lacks.", [
    section(
      null,
      form.custom("photos", [row(chooser, startOver), photos]),
      form.text("grid", { placeholder: "such as 38x27, if you know it" }),
    ),
    doubtSection,
    findingSection,
    spare.node,
  ]);
  onFileDropped(node, add);
  look.watch(draw);
  box.watch(update);
  return { node, enter: update };
}
