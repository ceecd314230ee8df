// The design that the views and the browser's tabs share, with its history. step.js says what a step holds.
import { ask, fileNames } from "./api.js";
import { readFigure, wordsOf } from "./figure.js";
import { forgetFiles, keptFile } from "./shelf.js";
import * as steps from "./step.js";
import { isNamedInStorage, onKeptElsewhere, recall, remember } from "./storage.js";
import { keepCut, keyOf } from "./uploads.js";
import { Values, isSame, merged } from "./values.js";

const MOST_STEPS = 100;
/** Changes to the same options within this time, as from a slider or from typing, are one step. */
const ONE_STEP_MS = 900;
/** A file that no step names is kept this long, as another tab may be about to use it. */
const SPARE_FILE_MS = 3_600_000;
/** A change to these leaves a standing cut as it is: it is only proven again. */
const LIMITS = ["gap", "kerf", "min_wall", "preset"];
/** So does a change to these, if only inscriptions are set in the font. Those are then reworded. */
const LETTERING = ["font", "face", "strokes"];

const sorted = (options) => Object.entries(options).sort(([one], [other]) => one.localeCompare(other));
const isForChildren = (options) => steps.presetsOf(options).includes("kids");

class Design extends Values {
  isKept = true;
  takesAnyOption = true;
  /** While the user is asked whether a change may drop the edits: a function that makes it. */
  awaitingConsent = null;
  /** Whether the cut on show was just drawn anew from what the first release kept, and the edits that did not fit. */
  wasRedrawn = false;
  leftOut = [];
  #past = [];
  #future = [];
  #lastChange = { topic: null, time: 0 };

  constructor() {
    super({});
    this.#recall();
    // Before release 1.0, the design was kept in the tab.
    const ofThisTab = recall("sessionStorage", "design");
    if (ofThisTab) {
      for (const [value, name] of Object.entries(ofThisTab.fileNames ?? {})) fileNames[keyOf(value)] = name;
      if (ofThisTab.picture) fileNames[ofThisTab.picture.key] = ofThisTab.picture.name;
      this.#step(steps.upToDate({ options: ofThisTab.options, picture: ofThisTab.picture }));
      remember("sessionStorage", "design", null);
    }
    onKeptElsewhere("design", () => {
      this.#recall();
      this.signal();
    });
    forgetFiles(async (key) => !isNamedInStorage(key) && Date.now() - (await keptFile(key))?.time > SPARE_FILE_MS);
  }

  set(changes) {
    const options = merged(this.options, changes);
    const { inscribe = [], whimsy = [], void: voids = [], outline = "" } = options;
    const hasCutLetters = [...whimsy, ...voids, outline].some((text) => wordsOf(readFigure(text).name));
    const canReword = !hasCutLetters && !inscribe.some((text) => text.startsWith("artwork:"));
    const harmless = this.stands ? [...LIMITS, ...(canReword ? LETTERING : [])] : [];
    const cutOf = (each) => [
      sorted(steps.cutOptionsOf(each)).filter(([name]) => !harmless.includes(name)),
      isForChildren(each),
    ];
    const topic = Object.keys(changes).join();
    if (!isSame(cutOf(options), cutOf(this.options))) return this.replace({ options }, topic);
    const isRelettered = LETTERING.some((name) => options[name] !== this.options[name]);
    const rewordings = isRelettered ? inscribe.map((words, index) => ["reword", `${index + 1}=${words}`]) : [];
    return this.#step({ options, edits: [...this.edits, ...rewordings] }, topic);
  }

  /** Give up the cut, and take these fields. If that would lose work, the user is asked first. */
  replace(fields = {}, topic = null) {
    const make = () => this.#step({ cut: null, edits: [], isFromFirstRelease: false, ...fields }, topic);
    if (!this.edits.length && !steps.ORIGINS[this.cut?.origin]?.isWork) return make();
    this.awaitingConsent = make;
    return this.signal();
  }

  consent(isGiven) {
    const make = this.awaitingConsent;
    this.awaitingConsent = null;
    if (isGiven) make?.();
    this.signal();
  }

  /** The crop and the zones mean nothing on another picture, but for the wish to spare its faces. */
  setPicture(picture) {
    const faces = (name) => this.options[name]?.filter((zone) => picture && zone === "faces");
    const changes = { crop: null, focus: null, keep: faces("keep"), avoid: faces("avoid") };
    this.replace({ picture, options: merged(this.options, changes) });
  }

  setPurpose(purpose) {
    this.set({ preset: [steps.PURPOSES[purpose].preset, ...(this.isForChildren ? ["kids"] : [])] });
  }

  edit(name, value) {
    this.#step({ edits: [...this.edits, [name, value]] });
  }

  /** Make an edit to the whimsy with this id, in place of any that is not yet proven, which might change its id. */
  editWhimsy(id, name, value) {
    const isReplaced = ([other, text]) => other === "adjust" && readFigure(text).name === `${id}`;
    this.#step({ edits: [...this.edits.filter((edit) => !isReplaced(edit)), [name, value]] });
  }

  reset() {
    this.replace({ options: steps.fresh().options });
  }

  /** Start again, with no history and no uploads. */
  async forget() {
    [this.#past, this.#future] = [[], []];
    for (const key of Object.keys(fileNames)) delete fileNames[key];
    remember("localStorage", "play-cuts", null);
    this.#become({ ...steps.fresh(), id: steps.newStepId() });
    await forgetFiles((key) => !isNamedInStorage(key));
  }

  /** Resolves to the proof of the design, whose cut is kept from then on. */
  async prove(signal) {
    const { id } = this;
    const answer = await ask("proof", this.order(), signal);
    if (!this.#isSettled) await keepCut(answer);
    if (id !== this.id) return answer;
    const [before, after] = [this.#fields, steps.proven(this.#fields, answer)];
    if (before.isFromFirstRelease) [this.wasRedrawn, this.leftOut] = [!before.cut, answer.left_out];
    if (!isSame(before, after)) this.#keep(after);
    return answer;
  }

  /** Resolves to `order`, once the cut is kept. What a view shows is then safe from later releases. */
  async keptOrder(signal, hasOutput = false) {
    if (!this.#isSettled) await this.prove(signal);
    return this.order(hasOutput ? this.options : this.cutOptions);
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

  /** Return a function that puts the design and its history back as they are now. */
  checkpoint() {
    const [fields, past, future] = [this.#fields, [...this.#past], [...this.#future]];
    return () => {
      [this.#past, this.#future] = [past, future];
      this.#become(fields);
    };
  }

  /** Whether the cut is other than the options would give, so that figures and words are changed by edits. */
  get stands() {
    return this.edits.length > 0 || Boolean(steps.ORIGINS[this.cut?.origin]?.stands);
  }

  /** Undefined for a saved puzzle that was made with no preset. */
  get purpose() {
    return steps.purposeOf(this.options);
  }

  get isForChildren() {
    return isForChildren(this.options);
  }

  get cutOptions() {
    return steps.cutOptionsOf(this.options);
  }

  /** The body of a question about this design. */
  order(options = this.cutOptions) {
    return steps.orderOf(this, options);
  }

  get #isSettled() {
    return Boolean(this.cut) && !this.edits.length && !this.isFromFirstRelease;
  }

  get #fields() {
    return Object.fromEntries(Object.keys(steps.fresh()).map((name) => [name, this[name]]));
  }

  #step(fields, topic = null) {
    const next = { ...this.#fields, ...fields };
    if (isSame(next, this.#fields)) return;
    if (!isSame(steps.orderOf(next, steps.cutOptionsOf(next.options)), this.order())) next.id = steps.newStepId();
    const goesOn = topic && topic === this.#lastChange.topic && Date.now() - this.#lastChange.time < ONE_STEP_MS;
    if (!goesOn) this.#past = [...this.#past, this.#fields].slice(-MOST_STEPS);
    this.#future = [];
    this.#become(next);
    this.#lastChange = { topic, time: Date.now() };
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#fields);
    this.#become(from.pop());
  }

  #become(fields) {
    [this.#lastChange.topic, this.wasRedrawn, this.leftOut] = [null, false, []];
    this.#keep(fields);
  }

  #keep(fields) {
    Object.assign(this, fields);
    const history = { now: this.#fields, past: this.#past, future: this.#future };
    const named = JSON.stringify(history);
    const names = Object.entries(fileNames).filter(([use]) => named.includes(use.split(" ").at(-1)));
    this.isKept = remember("localStorage", "design", { ...history, names: Object.fromEntries(names) });
    this.signal();
  }

  #recall() {
    const { now = steps.fresh(), past = [], future = [], names } = recall("localStorage", "design") ?? {};
    [this.#past, this.#future] = [past, future].map((list) => list.map(steps.upToDate));
    Object.assign(fileNames, names);
    Object.assign(this, steps.upToDate(now));
  }
}

export const design = new Design();
