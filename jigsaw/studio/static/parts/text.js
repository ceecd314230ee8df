// Numbers and names as the page writes them.

export const number = (value, digits = 0) => value.toLocaleString("en-US", { maximumFractionDigits: digits });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Return lengths in mm as "300 × 210 mm". */
export const sizeText = (sides) => `${sides.map((side) => number(side, 1)).join(" × ")} mm`;
