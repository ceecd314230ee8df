// A whimsy or a void as its option's text: [mirror:]NAME[@X,Y[,SIZE[,ANGLE[,PIECES]]]], where any number may be blank.
import { capitalized } from "./text.js";
import { fileNameOf } from "./uploads.js";

const TYPED = /^(mirror:)?(.*?)(?:@([-\d.]*(?:,[-\d.]*){1,4}))?$/is;

/** Return {name, mirrored, x, y, size, angle, pieces}. A number that is left to the library is undefined. */
export function readFigure(text) {
  const [, mirror, name, numbers = ""] = text.match(TYPED);
  const [x, y, size, angle, pieces = 1] = numbers.split(",").map((each) => (each ? Number(each) : undefined));
  return { name, mirrored: Boolean(mirror), x, y, size, angle, pieces };
}

/** Return the text that `readFigure` reads this figure from. */
export function typedFigure({ name, mirrored, x, y, size, angle, pieces }) {
  const numbers = [x, y, size, angle, pieces > 1 ? pieces : undefined].map((each) => each && +each.toFixed(3));
  const place = numbers.join().replace(/,+$/, "");
  return `${mirrored ? "mirror:" : ""}${name}${place ? `@${place}` : ""}`;
}

/** Return the words of a figure that is set in a font, or undefined for any other. */
export const wordsOf = (name) => name.match(/^(?:text|letters):(.*)/is)?.[1];

/** Whether this name gives several figures: one for each letter, or all those of a saved puzzle. */
export const isSeveral = (name) => /^letters:|^artwork:\w+:all$/i.test(name);

/** Return what the page calls a figure or an outline. */
export function titleOf(name, option) {
  const words = wordsOf(name);
  return fileNameOf(name, option) ?? (words ? `“${words}”` : name.includes(".") ? name : capitalized(name));
}
