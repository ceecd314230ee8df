// Questions for the server, which does all geometry and arithmetic.

/** The server's reason, and the option that it blames, if any. */
export class Refusal extends Error {
  constructor(message, option = null) {
    super(message);
    this.option = option;
  }
}

export async function request(path, body, signal) {
  const file = body instanceof Blob;
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json" };
  const post = body && { method: "POST", headers, body: file ? body : JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { ...post, signal }).catch(() => {
    throw new Refusal("the studio does not answer: start jigsaw studio again");
  });
  if (response.ok) return response;
  const { message, option } = await response.json();
  throw new Refusal(message, option);
}

export const ask = async (path, body, signal) => (await request(path, body, signal)).json();

export const catalog = await ask("catalog");

/** Resolves to {key, name}. A refusal is laid at `option`. */
export async function upload(kind, file, option) {
  if (file.size > catalog.largest_upload) {
    throw new Refusal(`${file.name} is over the studio's limit of ${catalog.largest_upload / 1e6} MB`, option);
  }
  return ask(`uploads/${kind}?name=${encodeURIComponent(file.name)}`, file).catch((error) => {
    throw new Refusal(error.message, option);
  });
}

/** Questions of which only the last matters. Asking hangs up on the one before, whose answer is never shown. */
export class Latest {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
  }

  /** `question` takes an AbortSignal. */
  async ask(question, show, refuse, delay = 0) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
    if (signal.aborted) return;
    await question(signal).then(
      (answer) => signal.aborted || show(answer),
      (error) => signal.aborted || refuse(error),
    );
  }
}

/** Calls of `work` never overlap. However many come meanwhile, one more follows. */
export function oneAtATime(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
