// The design that the views share. Options are text, exactly as the command line takes them.
import { catalog } from "./api.js";
import { recall, remember } from "./storage.js";

export class Values extends EventTarget {
  constructor(options) {
    super();
    this.options = options;
  }

  /** An empty value unsets its option. */
  set(changes) {
    const entries = Object.entries({ ...this.options, ...changes });
    this.options = Object.fromEntries(entries.filter(([, value]) => value?.length));
    this.dispatchEvent(new Event("change"));
  }

  watch(listener) {
    this.addEventListener("change", listener);
  }
}

export const SAMPLE = { key: "sample", name: "sample.jpg" };
export const newSeed = () => String(Math.floor(Math.random() * 1e6));

const fresh = () => ({ options: { pieces: "96", seed: "1" }, picture: SAMPLE, fileNames: {} });

class Design extends Values {
  constructor() {
    super({});
    Object.assign(this, fresh(), recall("sessionStorage", "design"));
    this.watch(() => {
      remember("sessionStorage", "design", { options: this.options, picture: this.picture, fileNames: this.fileNames });
    });
  }

  reset() {
    Object.assign(this, fresh(), { picture: this.picture }).set({});
  }

  setPicture(picture) {
    this.picture = picture;
    this.set({});
  }

  get pictureAddress() {
    return this.picture && `/pictures/${this.picture.key}`;
  }

  /** The options that have a say in the cut. Of those for output, only the gap has. */
  get cutOptions() {
    const cuts = ([name]) => name === "gap" || catalog.options[name]?.cuts !== false;
    return Object.fromEntries(Object.entries(this.options).filter(cuts));
  }

  /** The body of a question about this design. */
  order(options = this.cutOptions) {
    return { picture: this.picture?.key, options };
  }

  /** The option value for an uploaded file. */
  refer({ key, name }) {
    this.fileNames[`upload:${key}`] = name;
    return `upload:${key}`;
  }
}

export const design = new Design();
