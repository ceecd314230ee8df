// Questions for the server, which does all geometry and arithmetic.
import { keptFile } from "./shelf.js";

const LOOK_AGAIN_MS = 1500;

/** The name of each upload, by its key, and of each artwork, by its option and its value. */
export const fileNames = {};

/** The server's reason, the option that it blames, if any, and its advice: a list of {changes, reason}. */
export class Refusal extends Error {
  constructor(message, option = null, advice = []) {
    super(message);
    Object.assign(this, { option, advice });
  }
}

/** Resolves once the server answers. */
export async function serverAnswers() {
  while (!(await fetch("/api/catalog").catch(() => null))?.ok) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS));
  }
}

let awaitedReturn = null;

/** Send the window the event "studioback" when a server that has stopped is started again. */
function awaitReturn() {
  awaitedReturn ??= serverAnswers().then(() => {
    awaitedReturn = null;
    dispatchEvent(new Event("studioback"));
  });
}

/** An upload that the server has let go, as after a restart, is sent again if the browser has kept it. */
export async function request(path, body, signal, resent = []) {
  const file = body instanceof Blob;
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json" };
  const post = body && { method: "POST", headers, body: file ? body : JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { ...post, signal }).catch(() => {
    if (!signal?.aborted) setTimeout(awaitReturn, LOOK_AGAIN_MS);
    throw new Refusal("the studio does not answer: start jigsaw studio again, and this page goes on");
  });
  if (response.ok) return response;
  const { message, option, advice, gone } = await response.json();
  if (!gone) throw new Refusal(message, option, advice);
  const kept = !resent.includes(gone) && (await keptFile(gone));
  if (!kept) throw new Refusal(`the studio no longer holds ${fileNames[gone] ?? "that file"}: choose it again`, option);
  await request(`uploads/${kept.kind}?name=${encodeURIComponent(kept.name)}&key=${gone}`, kept.file);
  return request(path, body, signal, [...resent, gone]);
}

export const ask = async (path, body, signal) => (await request(path, body, signal)).json();

/** Resolves to the `name` and the `blob` of a file that the server writes, with its `notes` and other facts. */
export async function fetchFile(path, body, signal) {
  const response = await request(path, body, signal);
  const header = response.headers.get("Content-Disposition");
  const [, encoded] = header.match(/filename\*=UTF-8''([^;]+)/) ?? [];
  const name = encoded ? decodeURIComponent(encoded) : header.match(/filename="?([^"]+)/)[1];
  return { name, blob: await response.blob(), ...JSON.parse(response.headers.get("X-Remarks")) };
}

/** For what is asked only once: if the server does not answer, it is asked again when it does. */
export const askPatiently = (path) => ask(path).catch(() => serverAnswers().then(() => ask(path)));

export const catalog = await ask("catalog");
