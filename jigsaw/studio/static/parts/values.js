// Options as text, as the command line takes them, with a signal for each change.

/** An empty value unsets its option. */
export const merged = (options, changes) =>
  Object.fromEntries(Object.entries({ ...options, ...changes }).filter(([, value]) => value?.length));

export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class Values extends EventTarget {
  constructor(options) {
    super();
    this.options = options;
  }

  set(changes) {
    this.options = merged(this.options, changes);
    this.signal();
  }

  /** Return the values of an option that may have none, one or several. */
  listed(name) {
    return [this.options[name] ?? []].flat();
  }

  /** Call all that watch. */
  signal() {
    this.dispatchEvent(new Event("change"));
  }

  watch(listener) {
    this.addEventListener("change", listener);
  }
}
