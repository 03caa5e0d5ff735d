// Rolls in the story: a receipt, and a roll that waits for its player's click.

import { button, el } from "../common/dom.js";

const SHAPES = [4, 6, 8, 10, 12, 20];

function die(sides, face, more = "") {
  const shape = SHAPES.includes(sides) ? sides : sides === 100 ? 10 : "round";
  return el(`b.die.d${shape}${more}`, { title: `d${sides}` }, String(face));
}

export function receipt({ thrown, dice, success, text, stakes, number, seed_digest }) {
  const faces = thrown?.map((each) => die(each.sides, each.value, each.dropped ? ".dropped" : "")) ?? dice.map((value) => die(6, value));
  const source = seed_digest && `Roll ${number} of the seed ${seed_digest.slice(0, 8)}`;
  const words = el("div", el("p", { title: source }, text), stakes && el("small", stakes));
  return el(`div.roll.${success === null ? "plain" : success ? "won" : "lost"}`, el("span.dice", { "aria-hidden": "true" }, faces), words);
}

/** Without `reveal`, there is nothing to click. */
export function pending({ roller, own, number, label, shapes, needed, stakes }, reveal) {
  const aim = `${label}${needed === null ? "" : `, needing ${needed}`}`;
  const faces = el("span.dice", { "aria-hidden": "true" }, shapes.map((sides) => die(sides, "?")));
  const words = el("div", el("p", own ? aim : `${roller} is rolling ${aim}…`), stakes && el("small", stakes));
  const roll = own && reveal && button("Roll", () => reveal(number), { class: "primary", "aria-label": `Roll ${aim}` });
  return el("div.roll.pending", { "data-roll": number }, faces, words, roll);
}
