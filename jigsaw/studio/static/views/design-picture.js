// The design's picture in the panel, with the zones that protect parts of it.
import { ask } from "../parts/api.js";
import { button, toggle, toolButton } from "../parts/buttons.js";
import { fill, h } from "../parts/dom.js";
import { fileButton } from "../parts/files.js";
import { row } from "../parts/form.js";
import { labelOf } from "../parts/messages.js";
import { provenance } from "../parts/provenance.js";
import { design } from "../parts/state.js";
import { SAMPLE } from "../parts/step.js";

const FACE_LABELS = { keep: "Keep faces uncut", avoid: "Keep figures off faces" };

export function pictureField(form, { takeFile, frame }) {
  const [thumbnail, name, source] = [h("div.thumbnail"), h("span.file-name"), h("p.provenance", { role: "status" })];
  const other = button("", () => design.setPicture(design.picture ? null : SAMPLE), "quiet");
  const choose = fileButton("Choose a picture…", "image/*,.heic,.json", takeFile);
  const crop = button("Crop and protect…", frame, "quiet");
  const tools = facesField(form, "keep", crop);
  let shown;
  const show = () => {
    const key = design.picture?.key;
    name.textContent = design.picture?.name ?? "No picture";
    other.textContent = key ? "Remove" : "Use sample";
    source.textContent = provenance();
    tools.hidden = !key;
    if (shown === key) return;
    shown = key;
    fill(thumbnail);
    // Asking first brings the picture back to a server that was restarted. If that fails, the proof says why.
    const draw = () => shown === key && fill(thumbnail, h("img", { src: `/pictures/${key}`, alt: "" }));
    if (key) ask("picture", { picture: key }).then(draw, () => (shown = null));
  };
  const content = h("div.picture", thumbnail, h("div", h("div.spread", name, other), row(choose)));
  const hint = "Or drop a picture, a saved puzzle, a map or a model anywhere. It stays on this computer.";
  return [form.custom("picture", content, show, hint), tools, zoneList(form), source];
}

/** Return the switch for the faces among the zones of the option `name`. `beside` shares its line. */
export function facesField(form, name, beside) {
  const others = () => design.listed(name).filter((zone) => zone !== "faces");
  const node = toggle(FACE_LABELS[name], (isOn) => design.set({ [name]: [...others(), ...(isOn ? ["faces"] : [])] }));
  const show = () => (node.control.checked = design.listed(name).includes("faces"));
  return form.custom(name, h("div.spread", beside, node), show);
}

/** The zones that are not faces: those that were painted, and disks from advice or from a saved puzzle. */
function zoneList(form) {
  const item = (name, zone) => {
    const [x, y, diameter] = zone.split(",");
    const title = `${labelOf(name)}: ${diameter ? `${diameter} mm around ${x}, ${y}` : "what is painted"}`;
    const remove = () => design.set({ [name]: design.listed(name).filter((other) => other !== zone) });
    return h("li", h("span.file-name", title), toolButton("×", "Remove", title, remove));
  };
  const list = h("ul.rows");
  const zonesOf = (name) => design.listed(name).filter((zone) => zone !== "faces");
  const show = () =>
    fill(
      list,
      ["keep", "avoid"].map((name) => zonesOf(name).map((zone) => item(name, zone))),
    );
  return form.custom("zones", list, show);
}
