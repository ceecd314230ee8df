// The last few summaries of the border check, kept in the browser.
import { button, isSingle } from "../parts/buttons.js";
import { fill, h } from "../parts/dom.js";
import { section } from "../parts/form.js";
import { onKeptElsewhere, recall, remember } from "../parts/storage.js";

const MOST_SUMMARIES = 5;
const NOT_ALLOWED = "This browser does not allow summaries to be kept.";

/** Returns {node, add}. `add` returns what to tell the user. */
export function summariesSection() {
  const list = h("ol.history", { tabindex: -1 });
  let last = {};
  const read = () =>
    [recall("localStorage", "border-history")]
      .flat()
      .filter((entry) => entry?.summary)
      .slice(0, MOST_SUMMARIES);
  const write = (entries) => {
    const isKept = remember("localStorage", "border-history", entries.slice(0, MOST_SUMMARIES));
    show(isKept);
    return isKept;
  };
  const keepOnly = (wanted) => {
    write(read().filter(wanted));
    list.focus();
  };
  const clear = button("Delete all", (click) => isSingle(click) && keepOnly(() => false), "quiet");

  function show(allowed = true) {
    const entries = read();
    const item = ({ time, summary }) => {
      const when = new Date(time).toLocaleString("en-US", { dateStyle: "medium", timeStyle: "short" });
      const remove = button("Delete", (click) => isSingle(click) && keepOnly((entry) => entry.time !== time), "quiet");
      remove.ariaLabel = `Delete the summary of ${when}`;
      return h("li", h("div.spread", h("time", when), remove), h("p", String(summary)));
    };
    const nothing = allowed ? "The last five that you save are kept in this browser." : NOT_ALLOWED;
    fill(list, entries.length ? entries.map(item) : h("li.hint", nothing));
    clear.hidden = !entries.length;
  }

  /** `source` is all that the summary is of. Saving that twice running keeps it once. */
  function add(summary, source) {
    const others = read().filter(({ time }) => source !== last.source || time !== last.time);
    last = { source, time: Date.now() };
    if (!write([{ time: last.time, summary }, ...others])) return NOT_ALLOWED;
    return others.length < MOST_SUMMARIES ? "Saved under Summaries." : "Saved under Summaries, in place of the oldest.";
  }

  show();
  onKeptElsewhere("border-history", show);
  return { node: section("Summaries", list, clear), add };
}
