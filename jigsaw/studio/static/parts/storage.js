// Values kept in the browser, where it allows that. `where` is "localStorage" or "sessionStorage".

const prefix = "jigsaw-studio.1.";

export function recall(where, key) {
  try {
    return JSON.parse(window[where].getItem(prefix + key));
  } catch {
    return null;
  }
}

/** Whether it was kept. Null forgets it. */
export function remember(where, key, value) {
  try {
    if (value === null) window[where].removeItem(prefix + key);
    else window[where].setItem(prefix + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Whether anything that the studio keeps in localStorage holds this text. */
export function isNamedInStorage(text) {
  try {
    return Object.entries(localStorage).some(([key, value]) => key.startsWith(prefix) && value.includes(text));
  } catch {
    return true;
  }
}

/** Call `listener` whenever another tab changes this value in localStorage. */
export function onKeptElsewhere(key, listener) {
  addEventListener("storage", (event) => event.key === prefix + key && listener());
}
