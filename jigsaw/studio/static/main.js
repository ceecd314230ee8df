// Shows the view that the address names. A view is a module whose `create()` returns {node, enter, leave}.
// `enter` also asks again whatever the server left unanswered.
import { serverAnswers } from "./parts/api.js";
import "./parts/consent.js";
import { h } from "./parts/dom.js";

const links = [...document.querySelectorAll("nav a")];
const views = new Map();
let current = null;

async function open(name) {
  const view = (await import(`./views/${name}.js`)).create();
  view.node.hidden = true;
  view.node.id = `${name}-view`;
  document.querySelector("main").append(view.node);
  return view;
}

async function route() {
  const hash = location.hash;
  const [asked, query] = hash.split("?");
  const link = links.find((each) => each.hash === asked) ?? links[0];
  const name = link.hash.slice(1);
  for (const each of links) each.ariaCurrent = each === link ? "page" : null;
  document.title = `${link.textContent} · Jigsaw studio`;
  if (!views.has(name)) views.set(name, open(name).catch(unreachable));
  const view = await views.get(name);
  if (hash !== location.hash) return;
  if (current) current.node.hidden = true;
  current?.leave?.();
  current = view;
  view.node.hidden = false;
  view.enter?.(new URLSearchParams(query));
}

function unreachable(error) {
  console.error(error);
  const node = h("p.fatal", { role: "alert" }, "This view did not load. Check that jigsaw studio is running.");
  // A browser never asks again for a script that failed to load.
  if (error instanceof TypeError) fetch("/").catch(() => serverAnswers().then(() => location.reload()));
  document.querySelector("main").append(node);
  return { node };
}

// A file that misses its target would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
addEventListener("hashchange", route);
addEventListener("studioback", () => current?.enter?.(new URLSearchParams()));
route();
