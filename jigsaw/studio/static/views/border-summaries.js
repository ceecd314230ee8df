// The last few summaries of the border check, kept in the browser.
import { button, fill, h } from "../parts/dom.js";
import { section } from "../parts/form.js";
import { onKeptElsewhere, recall, remember } from "../parts/storage.js";

const MOST_SUMMARIES = 5;

/** The second click of a double click would land on the button that has moved under the pointer. */
const isSingle = (click) => click.detail < 2;

/** Returns {node, add}. `add` returns what to tell the user. */
export function historyList() {
  const list = h("ol.history", { tabindex: -1 });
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
    const nothing = allowed
      ? "The last five that you save are kept in this browser."
      : "This browser does not allow summaries to be kept.";
    fill(list, entries.length ? entries.map(item) : h("li.hint", nothing));
    clear.hidden = !entries.length;
  }

  function add(summary) {
    const others = read().filter((entry) => entry.summary !== summary);
    if (!write([{ time: Date.now(), summary }, ...others])) return "This browser does not allow summaries to be kept.";
    return others.length < MOST_SUMMARIES ? "Saved under Summaries." : "Saved under Summaries, in place of the oldest.";
  }

  show();
  onKeptElsewhere("border-history", show);
  return { node: section("Summaries", list, clear), add };
}
