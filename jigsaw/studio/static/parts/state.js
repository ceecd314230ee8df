// The design that the views and the browser's tabs share, with its history. Options are text, as the command line takes them.
import { catalog, fileNames } from "./api.js";
import { forgetFiles, keptFile } from "./shelf.js";
import { onKeptElsewhere, recall, remember } from "./storage.js";

const MOST_STEPS = 100;
/** Changes to the same options within this time, as from a slider or from typing, are one step. */
const ONE_STEP_MS = 900;
/** A file that no step names is kept this long, as another tab may be about to use it. */
const SPARE_FILE_MS = 3_600_000;

/** What a puzzle can be for: its name, and its preset if it has one. */
export const PURPOSES = {
  laser: { title: "Laser", preset: "laser" },
  printer: { title: "Printer", preset: "print3d" },
  paper: { title: "Paper" },
  game: { title: "Game", preset: "game" },
  page: { title: "Page" },
};

const merged = (options, changes) =>
  Object.fromEntries(Object.entries({ ...options, ...changes }).filter(([, value]) => value?.length));

export class Values extends EventTarget {
  constructor(options) {
    super();
    this.options = options;
  }

  /** An empty value unsets its option. */
  set(changes) {
    this.options = merged(this.options, changes);
    this.dispatchEvent(new Event("change"));
  }

  watch(listener) {
    this.addEventListener("change", listener);
  }
}

export const SAMPLE = { key: "sample", name: "sample.jpg" };
export const newSeed = () => String(Math.floor(Math.random() * 1e6));

const fresh = () => ({
  options: { pieces: "96", seed: "1", preset: ["laser"] },
  picture: SAMPLE,
  purpose: "laser",
  saved: null, // {key, name} of a saved puzzle, whose cut stands until an option of the cut changes
  edits: [], // [name, value], as for jigsaw edit
});

/** The options that have a say in the cut. Of those for output, only the gap has. */
const cutOptionsOf = (options) =>
  Object.fromEntries(
    Object.entries(options).filter(([name]) => name === "gap" || catalog.options[name]?.cuts !== false),
  );

class Design extends Values {
  /** Whether the last change cut the puzzle anew, and so left its edits or its saved cut behind. */
  leftEditsBehind = false;
  isKept = true;
  takesAnyOption = true;
  #past = [];
  #future = [];
  #lastChange = { topic: null, time: 0 };

  constructor() {
    super({});
    this.#recall();
    // Earlier releases kept the design in the tab.
    const ofThisTab = recall("sessionStorage", "design");
    if (ofThisTab) {
      for (const [value, name] of Object.entries(ofThisTab.fileNames ?? {})) fileNames[value.split(":")[1]] = name;
      if (ofThisTab.picture) fileNames[ofThisTab.picture.key] = ofThisTab.picture.name;
      this.change({ ...fresh(), options: ofThisTab.options, picture: ofThisTab.picture });
      remember("sessionStorage", "design", null);
    }
    onKeptElsewhere("design", () => {
      this.#recall();
      this.dispatchEvent(new Event("change"));
    });
    forgetFiles(async (key) => !this.#names(key) && Date.now() - (await keptFile(key))?.time > SPARE_FILE_MS);
  }

  set(changes) {
    const options = merged(this.options, changes);
    const cutOf = (each) => JSON.stringify(cutOptionsOf(this.saved ? { ...each, gap: undefined } : each));
    const isSameCut = cutOf(options) === cutOf(this.options);
    this.#step({ options }, isSameCut, Object.keys(changes).join());
  }

  /** Replace any of the design's fields, as one step. */
  change(fields) {
    this.#step(fields, true);
  }

  setPicture(picture) {
    this.#step({ picture, options: merged(this.options, { crop: null, focus: null }) }, false);
  }

  /** An edited cut stays as it is, and any other is cut for the new purpose. */
  setPurpose(purpose) {
    const preset = [PURPOSES[purpose].preset, this.isForChildren && "kids"].filter(Boolean);
    this.change({ purpose, ...(!this.isEdited && { options: merged(this.options, { preset }) }) });
  }

  edit(name, value) {
    this.change({ edits: [...this.edits, [name, value]] });
  }

  reset() {
    this.change({ ...fresh(), picture: this.picture });
  }

  /** Start again, with no history and no uploads. */
  async forget() {
    [this.#past, this.#future] = [[], []];
    for (const key of Object.keys(fileNames)) delete fileNames[key];
    this.#become(fresh());
    await forgetFiles(() => true);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  /** Undo a step that was refused, and so is not worth redoing. */
  takeBack() {
    this.#travel(this.#past, []);
  }

  get isEdited() {
    return Boolean(this.saved) || this.edits.length > 0;
  }

  get presets() {
    return [this.options.preset ?? []].flat();
  }

  get isForChildren() {
    return this.presets.includes("kids");
  }

  get cutOptions() {
    return cutOptionsOf(this.options);
  }

  /** The body of a question about this design. */
  order(options = this.cutOptions) {
    return { picture: this.picture?.key, options, saved: this.saved?.key, edits: this.edits };
  }

  get #fields() {
    return Object.fromEntries(Object.keys(fresh()).map((name) => [name, this[name]]));
  }

  #step(fields, keepsEdits, topic = null) {
    const leavesEdits = this.isEdited && !keepsEdits;
    const next = { ...this.#fields, ...fields, ...(leavesEdits && { saved: null, edits: [] }) };
    if (JSON.stringify(next) === JSON.stringify(this.#fields)) return;
    const goesOn = topic && topic === this.#lastChange.topic && Date.now() - this.#lastChange.time < ONE_STEP_MS;
    if (!goesOn) this.#past = [...this.#past, this.#fields].slice(-MOST_STEPS);
    this.#future = [];
    this.#become(next, leavesEdits || (goesOn && this.leftEditsBehind));
    this.#lastChange = { topic, time: Date.now() };
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#fields);
    this.#become(from.pop());
  }

  #become(fields, leftEditsBehind = false) {
    Object.assign(this, fields, { leftEditsBehind });
    this.#lastChange.topic = null;
    const names = Object.fromEntries(Object.entries(fileNames).filter(([key]) => this.#names(key)));
    this.isKept = remember("localStorage", "design", {
      now: this.#fields,
      past: this.#past,
      future: this.#future,
      names,
    });
    this.dispatchEvent(new Event("change"));
  }

  #recall() {
    const { now, past = [], future = [], names } = recall("localStorage", "design") ?? {};
    [this.#past, this.#future] = [past, future];
    Object.assign(fileNames, names);
    Object.assign(this, fresh(), now);
  }

  /** Whether any step names this upload. */
  #names(key) {
    return JSON.stringify([this.#fields, this.#past, this.#future]).includes(key);
  }
}

export const design = new Design();

/** The option value that stands for an upload. */
export const valueOf = ({ key }) => `upload:${key}`;

/** The name of the file that an option value stands for, if it does. */
export const fileNameOf = (value) => fileNames[value?.match(/^upload:(\w+)/)?.[1]];
