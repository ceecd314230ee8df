// Buttons and switches that are bound to no option. form.js has those that are.
import { h, s } from "./dom.js";

export const button = (text, onclick, kind = "plain") => h(`button.${kind}`, { type: "button", onclick }, text);

/** The second click of a double click may land on a button that the first has moved under the pointer. */
export const isSingle = (click) => click.detail < 2;

/** A button that shows the path `d`, 16 across. */
export const iconButton = (label, d, onclick) =>
  h(
    "button",
    { type: "button", "aria-label": label, title: label, onclick },
    s("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, s("path", { d })),
  );

/** Return a button that shows `symbol` and does `action` to the thing called `title`. */
export const toolButton = (symbol, action, title, onclick) =>
  h("button.quiet", { type: "button", title: action, "aria-label": `${action}: ${title}`, onclick }, symbol);

/** A button that copies what `read` returns, and says so. */
export function copyButton(label, read) {
  const node = button(label, async () => {
    const copied = Promise.resolve(read()).then((text) => navigator.clipboard.writeText(text));
    node.textContent = await copied.then(
      () => "Copied",
      () => "Not copied",
    );
    setTimeout(() => (node.textContent = label), 1600);
  });
  node.ariaLive = "polite";
  return node;
}

/** Return {node, setBusy}: a button that says so while its file is being written. */
export function downloadButton(label, onclick) {
  const node = button(label, onclick, "primary");
  const setBusy = (isBusy) => Object.assign(node, { textContent: isBusy ? "Writing…" : label, ariaBusy: `${isBusy}` });
  return { node, setBusy };
}

/** Return a switch whose `control` is its input. `onchange` is told whether it is on. */
export function toggle(label, onchange = () => {}, checked = false) {
  const input = h("input", { type: "checkbox", role: "switch", checked, onchange: () => onchange(input.checked) });
  return h("label.toggle", input, label);
}
