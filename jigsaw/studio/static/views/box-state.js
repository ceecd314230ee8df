// The box that is being checked: its photos, what the user has said about their shapes, and its fields.
// The browser keeps it, and all tabs share it.
import { catalog, fileNames } from "../parts/api.js";
import { onKeptElsewhere, recall, remember } from "../parts/storage.js";
import { keyOf, upload } from "../parts/uploads.js";
import { Values, merged } from "../parts/values.js";

export const isPhoto = (file) => file.type.startsWith("image/") || /\.hei[cf]$/i.test(file.name);

class Box extends Values {
  /** Each {key, name}. */
  photos = [];
  /** By a shape's id: piece, two, corner, edge, interior or none. */
  said = {};
  /** How many photos are on their way to the server, and why the last ones were not all taken. */
  arriving = 0;
  problem = null;
  #turn = Promise.resolve();

  constructor() {
    super({});
    this.#recall();
    onKeptElsewhere("box", () => {
      this.#recall();
      this.signal();
    });
  }

  set(changes) {
    this.#change({ options: merged(this.options, changes) });
  }

  /** One at a time, since the server admits only a few requests at once. */
  add(...files) {
    this.#change({ arriving: this.arriving + files.length, problem: null });
    for (const file of files) {
      this.#turn = this.#turn
        .then(() => {
          if (this.photos.length < catalog.most_photos) return upload("file", file, "photos", true);
          throw new Error(`the studio takes up to ${catalog.most_photos} photos: for more, use edgecheck scan`);
        })
        .then(
          (photo) => this.#change({ photos: [...this.photos, photo], arriving: this.arriving - 1 }),
          ({ message }) => this.#change({ problem: { message, option: "photos" }, arriving: this.arriving - 1 }),
        );
    }
  }

  /** With the last photo goes all that was said about the box, so that none of it judges the next. */
  remove(key) {
    const photos = this.photos.filter((photo) => photo.key !== key);
    return photos.length ? this.#change({ photos, problem: null }) : this.clear();
  }

  clear() {
    this.#change({ photos: [], said: {}, options: {}, problem: null });
  }

  /** A null word takes back what was said. */
  settle(id, word) {
    this.#change({ said: merged(this.said, { [id]: word }) });
  }

  /** The body of a question about this box. */
  order() {
    return { photos: this.photos.map(({ key }) => key), grid: this.options.grid, said: this.said };
  }

  #change(fields) {
    const { photos, said, options } = Object.assign(this, fields);
    const lid = fileNames[keyOf(options.picture)];
    remember("localStorage", "box", photos.length ? { photos, said, options, lid } : null);
    this.signal();
  }

  #recall() {
    const { photos = [], said = {}, options = {}, lid } = recall("localStorage", "box") ?? {};
    Object.assign(this, { photos, said, options });
    for (const { key, name } of photos) fileNames[key] = name;
    if (lid) fileNames[keyOf(options.picture)] = lid;
  }
}

export const box = new Box();
