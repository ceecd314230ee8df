// Elements from plain values. Strings only ever become text nodes, so nothing that a user typed is markup.

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const node = create(tag);
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(rest[0]?.constructor === Object ? rest.shift() : {})) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, rest);
}

/** h("button.primary", {onclick}, "Text", ...children) */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);

/** The same, for SVG. */
export const s = (selector, ...rest) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const button = (text, onclick, kind = "plain") => h(`button.${kind}`, { type: "button", onclick }, text);

/** The second click of a double click may land on a button that the first has moved under the pointer. */
export const isSingle = (click) => click.detail < 2;

let ids = 0;
export const newId = () => `id${++ids}`;

export const number = (value, digits = 0) => value.toLocaleString("en-US", { maximumFractionDigits: digits });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** A message from the library as the page shows it. A leading flag becomes words; a file name keeps its case. */
export const sentence = (text) =>
  /^\S+\.\w+ /.test(text) ? text : capitalized(text.replace(/^--[\w-]+/, (flag) => flag.slice(2).replaceAll("-", " ")));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** One figure of a `dl.facts`. */
export const fact = (term, value, detail, tone) =>
  h("div", { "data-tone": tone }, h("dt", term), h("dd", value), detail && h("dd.detail", detail));

export function save(blob, name) {
  const address = URL.createObjectURL(blob);
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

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

/** `take` is given all the files. */
export function onFileDropped(node, take) {
  node.addEventListener("dragover", (event) =>
    node.classList.toggle("dropping", event.dataTransfer.types.includes("Files")),
  );
  node.addEventListener("dragleave", () => node.classList.remove("dropping"));
  node.addEventListener("drop", (event) => {
    node.classList.remove("dropping");
    if (event.dataTransfer.files.length) take([...event.dataTransfer.files]);
  });
}

/** A labeled file input that looks like a button. */
export function fileButton(label, accept, take, kind = "plain") {
  const input = h("input.unseen", { type: "file", accept });
  input.addEventListener("change", () => {
    if (input.files.length) take(...input.files);
    input.value = "";
  });
  return h(`label.button.${kind}`, label, input);
}
