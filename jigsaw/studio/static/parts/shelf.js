// The design's uploads, kept in the browser so that they outlast the server. Where that is not allowed, nothing is kept.

const STORE = "files";

const outcome = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );

async function withStore(mode, use) {
  try {
    const opening = indexedDB.open("jigsaw-studio.1");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const database = await outcome(opening);
    const request = use(database.transaction(STORE, mode).objectStore(STORE));
    database.close();
    return await outcome(request);
  } catch {
    return undefined;
  }
}

/** `kind` is the kind of upload. The bytes are copied, since the user may move or change the file. */
export async function keepFile(key, kind, file) {
  const entry = { kind, name: file.name, bytes: await file.arrayBuffer(), time: Date.now() };
  return withStore("readwrite", (store) => store.put(entry, key));
}

/** Resolves to {kind, file, time}, or to undefined. */
export async function keptFile(key) {
  const entry = await withStore("readonly", (store) => store.get(key));
  return entry && { ...entry, file: new File([entry.bytes], entry.name) };
}

/** Forget each file for whose key `isUnwanted` resolves to true. */
export async function forgetFiles(isUnwanted) {
  for (const key of (await withStore("readonly", (store) => store.getAllKeys())) ?? []) {
    if (await isUnwanted(key)) await withStore("readwrite", (store) => store.delete(key));
  }
}
