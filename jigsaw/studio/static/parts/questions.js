// Which of several questions to the server are asked, and which answers are shown.

/** A question that follows typing or a slider waits this long for the next change. */
export const TYPING_MS = 250;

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
