// One step of the design's history, as the browser keeps it, and the steps that release 1.0 kept.
//
//   options  text, as the command line takes it. An upload is upload:KEY, and artwork of a saved puzzle artwork:KEY:N.
//   picture  {key, name}, or null
//   cut      null until the options are proven, and from then on what is shown and downloaded:
//            {key, kept, picture_bytes} name a saved puzzle and its part of the picture, and `origin` is one of ORIGINS.
//            It `isRedrawn` if it stands in for one that release 1.0 did not keep
//   edits    [name, value], as for jigsaw edit, until they are proven and become part of the cut
//   id       changes whenever the puzzle may
import { catalog } from "./api.js";
import { merged } from "./values.js";

/** What a puzzle can be for: its name and its preset. */
export const PURPOSES = {
  laser: { title: "Laser", preset: "laser" },
  printer: { title: "Printer", preset: "print3d" },
  paper: { title: "Paper", preset: "paper" },
  game: { title: "Game", preset: "game" },
  page: { title: "Page", preset: "page" },
};

/** Where a cut comes from: whether the options give another one, and whether dropping it would lose work. */
export const ORIGINS = {
  options: { stands: false, isWork: false },
  file: { stands: true, isWork: false },
  edits: { stands: true, isWork: true },
  release: { stands: true, isWork: true }, // one that cut these options otherwise
};

export const SAMPLE = { key: "sample", name: "sample.jpg" };
export const newSeed = () => String(Math.floor(Math.random() * 1e6));
export const newStepId = () => Math.random().toString(36).slice(2);

export const fresh = () => ({
  options: { pieces: "96", seed: "1", preset: ["laser"] },
  picture: SAMPLE,
  cut: null,
  edits: [],
  id: "fresh",
  isFromFirstRelease: false,
});

export const presetsOf = (options) => [options.preset ?? []].flat();
export const purposeOf = (options) =>
  Object.keys(PURPOSES).findLast((name) => presetsOf(options).includes(PURPOSES[name].preset));

/** The options that have a say in the cut. Of those for output, only the gap has. */
export const cutOptionsOf = (options) =>
  Object.fromEntries(
    Object.entries(options).filter(([name]) => name === "gap" || catalog.options[name]?.cuts !== false),
  );

/** The body of a question about a step. */
export const orderOf = ({ picture, cut, edits, isFromFirstRelease }, options) => ({
  picture: picture?.key,
  options,
  cut: cut && { key: cut.key, kept: cut.kept, picture_bytes: cut.picture_bytes, stands: ORIGINS[cut.origin].stands },
  edits,
  first_release: isFromFirstRelease,
});

/** The step that a proof of `step` makes of it: its cut is kept, and its edits are part of that and of its options. */
export function proven(step, { cut, kept, options }) {
  if (step.cut && !step.edits.length && !step.isFromFirstRelease) {
    return step.cut.origin === "options" && cut.stands ? { ...step, cut: { ...step.cut, origin: "release" } } : step;
  }
  const origin = step.edits.length ? "edits" : (step.cut?.origin ?? "options");
  return {
    ...step,
    options: merged(step.options, options),
    cut: { kept, isRedrawn: step.isFromFirstRelease && !step.cut, ...step.cut, key: cut.key, origin },
    edits: [],
    isFromFirstRelease: false,
  };
}

/** A kept step of any release. The first kept no cut, unless a saved puzzle had been opened, and a purpose of its own. */
export function upToDate(step) {
  if ("cut" in step) return step;
  const { options, picture, purpose, saved, edits = [] } = step;
  // A saved puzzle's limits came as options, and a laser's may not be added to one that lacks them.
  const isSuited = purpose !== "laser" || (options.kerf && options.min_wall);
  const preset = !purposeOf(options) && isSuited && PURPOSES[purpose]?.preset;
  return {
    options: merged(options, preset ? { preset: [preset, ...presetsOf(options)] } : {}),
    picture,
    cut: saved ? { key: saved.key, kept: null, origin: "file", name: saved.name } : null,
    edits,
    id: newStepId(),
    isFromFirstRelease: true,
  };
}
