// Labeled controls bound to `Values`. The server judges every value, and its reason is shown beside the field.
import { followed } from "./advice.js";
import { catalog } from "./api.js";
import { button, toggle } from "./buttons.js";
import { fill, h, newId } from "./dom.js";
import { fileButton } from "./files.js";
import { explained, labelOf, withLabels } from "./messages.js";
import { fileNameOf, upload, uploadValue } from "./uploads.js";

export const section = (title, ...children) => h("section.group", title && h("h3", title), children);
export const fold = (title, ...children) => h("details.group", h("summary", title), h("div.folded", children));
export const row = (...children) => h("div.row", children);

/** Color a slider's track up to its value. */
export const fillTrack = (range) =>
  range.style.setProperty("--filled", (range.value - range.min) / (range.max - range.min || 1));

function inSight(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

export class Form {
  #fields = new Map();
  #implied = {};

  /** `elsewhere` takes the explanation of a problem whose field is not in sight, and the problem; or else null. */
  constructor(values, elsewhere = () => {}) {
    this.values = values;
    this.elsewhere = elsewhere;
    values.watch(() => this.#refresh());
  }

  has(name) {
    return this.#fields.has(name);
  }

  /** What unset options turned out to be, to show in their place. */
  imply(values) {
    this.#implied = values;
    this.#refresh();
  }

  /** Show this problem and no other; null clears. */
  blame(problem) {
    for (const [name, { node, error }] of this.#fields) {
      const guilty = name === problem?.option;
      fill(error, guilty && this.explanation({ ...problem, message: problem.message.replace(/^--[\w-]+: /, "") }));
      for (const control of node.querySelectorAll("input, select, textarea"))
        control.ariaInvalid = guilty ? "true" : null;
      if (guilty) node.closest("details")?.setAttribute("open", "");
    }
    const error = this.#fields.get(problem?.option)?.error;
    const isShown = !problem || (error && inSight(error));
    this.elsewhere(isShown ? null : this.explanation(problem), isShown ? null : problem);
  }

  /** A message in the page's words, with a button for each change that it advises and that this form can make. */
  explanation({ message, option, advice = [] }) {
    const canMake = (names) => names.length && names.every((name) => this.has(name) || this.values.takesAnyOption);
    const buttons = advice
      .filter(({ changes }) => canMake(Object.keys(changes)))
      .map((each) => followed(each, this.values.options))
      .map(({ label, changes }) => button(label, () => this.values.set(changes)));
    if (option === "kept_cut" && this.values.replace) buttons.push(button("Cut anew", () => this.values.replace()));
    return [explained({ message }), buttons.length > 0 && h("span.advice", buttons)];
  }

  /** Return the library's notes as the items of a list. */
  notes(messages) {
    return messages.map((message) => h("li", this.explanation({ message })));
  }

  /** Any content as a field. `show` is given the value, and what stands in for it when it is unset. */
  custom(name, content, show = () => {}, hint = null) {
    const error = h("p.error", { id: newId(), role: "alert" });
    const note = hint && h("p.hint", { id: newId() }, withLabels(hint).replace(" Repeatable.", ""));
    const node = h("div.field", { "data-field": name }, content, note, error);
    for (const control of node.querySelectorAll("input, select, textarea")) {
      control.setAttribute("aria-describedby", `${note ? note.id : ""} ${error.id}`.trim());
    }
    this.#fields.set(name, { node, error, show });
    this.#show(name, show);
    return node;
  }

  text(name, { label = labelOf(name), hint, placeholder = "auto", clears, beside } = {}) {
    const { input, show } = this.#input(name, clears, placeholder);
    const unit = catalog.options[name]?.unit === "MM" && h("span.unit", " mm");
    return this.custom(name, [h("label", { for: input.id }, label, unit), row(input, beside)], show, hint);
  }

  /** A slider with a box to type in. With `stops`, it moves through those values. */
  slider(name, { label = labelOf(name), min = 0, max, step = 0.005, stops, clears, hint, usual } = {}) {
    const { input, show } = this.#input(name, clears, usual ?? "auto");
    const limits = stops ? { min: 0, max: stops.length - 1, step: 1 } : { min, max, step };
    const range = h("input", { type: "range", ...limits, "aria-label": `${label} slider` });
    range.addEventListener("input", () => this.#set(name, String(stops?.[range.value] ?? range.value), clears));
    const content = [h("div.spread", h("label", { for: input.id }, label), input), range];
    const showBoth = (value, implied) => {
      show(value, implied);
      const text = String(value ?? implied ?? usual);
      const amount = parseFloat(stops ? text.replaceAll(",", "") : text) / (text.endsWith("%") ? 100 : 1);
      if (!Number.isNaN(amount)) range.value = stops ? stops.findLastIndex((stop) => stop <= amount) : amount;
      range.ariaValueText = text;
      fillTrack(range);
    };
    return this.custom(name, content, showBoth, hint);
  }

  /** Radio buttons in a row. `choices` are [value, content] pairs. Of an option with several values, they set the first. */
  choice(name, choices, { label = labelOf(name), kind = "segments", hint, usual, read, write } = {}) {
    const group = newId();
    const setFirst = (value) => {
      const before = this.values.options[name];
      this.#set(name, Array.isArray(before) ? before.with(0, value) : value);
    };
    const inputs = choices.map(([value]) =>
      h("input.unseen", { type: "radio", name: group, value, onchange: () => (write ?? setFirst)(value) }),
    );
    const labels = choices.map(([, content], index) => h("label", inputs[index], h("span", content)));
    const show = (value, implied) => {
      const [first] = [read?.() ?? value ?? implied ?? usual].flat();
      for (const input of inputs) input.checked = input.value === first;
    };
    return this.custom(name, h("fieldset", h("legend", label), h(`div.${kind}`, labels)), show, hint);
  }

  select(name, choices, { label = labelOf(name), hint, usual = "" } = {}) {
    const options = choices.map(([value, text]) => h("option", { value }, text));
    const input = h("select", { id: newId(), onchange: () => this.#set(name, input.value) }, options);
    const show = (value, implied) => (input.value = value ?? implied ?? usual);
    return this.custom(name, [h("label", { for: input.id }, label), input], show, hint);
  }

  /** `impliedBy` is an option that turns this on too, and is unset with it. */
  toggle(name, { label = labelOf(name), hint, impliedBy } = {}) {
    const node = toggle(label, (isOn) =>
      this.values.set(isOn ? { [name]: "true" } : { [name]: null, [impliedBy]: null }),
    );
    const show = (value) => (node.control.checked = Boolean(value ?? this.values.options[impliedBy]));
    return this.custom(name, node, show, hint);
  }

  /** Upload a file, and hand `use` the option value that stands for it. */
  fileButton(name, label, accept, use) {
    const take = (file) =>
      upload("file", file, name, true).then(
        (held) => use(uploadValue(held)),
        (error) => this.blame(error),
      );
    return fileButton(label, accept, take);
  }

  /** Controls, made from the library's own descriptions, for those of its options that pass and have none yet. */
  remaining(passes) {
    const options = Object.entries(catalog.options).filter(([name, spec]) => !this.has(name) && passes(spec, name));
    return options.map(([name, { unit, choices, file, help: hint, default: usual }]) => {
      if (file) return this.#file(name, hint);
      if (!unit) return this.toggle(name, { hint });
      if (!choices) return this.text(name, { hint });
      return this.select(name, [...(usual ? [] : [["", "Auto"]]), ...choices.map((each) => [each, labelOf(each)])], {
        hint,
      });
    });
  }

  #file(name, hint) {
    const chosen = h("span.file-name");
    const remove = button("Remove", () => this.#set(name, null), "quiet");
    const choose = this.fileButton(name, `${labelOf(name)} file…`, null, (value) => this.#set(name, value));
    const show = (value) => {
      fill(chosen, fileNameOf(value, name));
      remove.hidden = !value;
    };
    return this.custom(name, row(choose, chosen, remove), show, hint);
  }

  #input(name, clears, placeholder) {
    const oninput = () => {
      const before = this.values.options[name];
      this.#set(name, Array.isArray(before) ? before.with(0, input.value).filter(Boolean) : input.value, clears);
    };
    const input = h("input", { type: "text", id: newId(), autocomplete: "off", spellcheck: "false", oninput });
    const show = (value, implied) => {
      const text = [value ?? ""].flat()[0];
      if (input.value !== text) input.value = text;
      input.placeholder = implied ?? placeholder;
    };
    return { input, show };
  }

  #set(name, value, clears) {
    this.values.set({ [name]: value, ...(clears && value && { [clears]: null }) });
  }

  #show(name, show) {
    const presets = this.values.listed("preset").map((each) => catalog.presets[each]);
    const preset = Object.assign({}, ...presets)[name];
    show(this.values.options[name], preset ?? this.#implied[name] ?? catalog.options[name]?.default);
  }

  #refresh() {
    for (const [name, { show }] of this.#fields) this.#show(name, show);
  }
}
