// Files on their way from the user's disk, and to it.
import { h } from "./dom.js";

/** Return a file input that looks like a button. `take` is given the file, or all of them with `multiple`. */
export function fileButton(label, accept, take, { kind = "plain", multiple = false } = {}) {
  const input = h("input.unseen", { type: "file", accept, multiple });
  input.addEventListener("change", () => {
    if (input.files.length) take(...input.files);
    input.value = "";
  });
  return h(`label.button.${kind}`, label, input);
}

/** `take` is given all the files. */
export function onFileDropped(node, take) {
  node.addEventListener("dragover", (event) =>
    node.classList.toggle("dropping", event.dataTransfer.types.includes("Files")),
  );
  node.addEventListener("dragleave", () => node.classList.remove("dropping"));
  node.addEventListener("drop", (event) => {
    node.classList.remove("dropping");
    if (event.dataTransfer.files.length) take(...event.dataTransfer.files);
  });
}

const SAVING_MS = 60_000; // a browser says nothing when it has read the blob

export function save(blob, name) {
  const address = URL.createObjectURL(blob);
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), SAVING_MS);
}
