// A character from a library, as its player and the operator both see it.

import { el } from "./dom.js";
import { sheetElement } from "./sheet.js";

export const STATUSES = { pending_review: "Waiting for review", approved: "Approved", changes_requested: "Changes requested", rejected: "Rejected" };

export function nameOf({ name }) {
  return name.trim() || "Unnamed";
}

/** `name` is an element to hold the name, so that the caller chooses its rank. */
export function heading(character, name, ...more) {
  const letters = [...nameOf(character)];
  const emblem = el("span.emblem", { "aria-hidden": "true" }, letters[0].toUpperCase());
  emblem.style.setProperty("--hue", letters.reduce((hue, letter) => (hue * 31 + letter.codePointAt(0)) % 360, 7));
  name.classList.add("name");
  name.append(nameOf(character));
  return el("div.who", emblem, el("div", name, el("small", character.summary)), more);
}

export function statusBadge({ status, creature }) {
  return el("span.badges", creature && el("span.badge", "Creature"), el(`span.badge.${status}`, STATUSES[status]));
}

/** `rules` may be missing, or another engine's. Then the sheet is drawn from its own keys. */
export function sheetAndGoods({ engine, sheet, goods }, rules) {
  const element = sheetElement(rules?.engine === engine ? rules.schema : {}, sheet);
  const thing = ({ name, count }) => el("li", count > 1 ? `${name} × ${count.toLocaleString()}` : name);
  if (goods.length) element.append(el("section", el("h4", "Carries"), el("ul.sheet-marks", goods.map(thing))));
  return element;
}

export function words({ description, backstory, voice, mannerisms }) {
  const told = Object.entries({ "What others see": description, Voice: voice, Mannerisms: mannerisms, Backstory: backstory });
  return el("dl.words", told.filter(([, text]) => text).map(([label, text]) => [el("dt", label), el("dd", text)]));
}

export function warnings({ warnings }) {
  const line = ({ field, text }) => el("li", field && [el("code", field), " "], text);
  return warnings.length > 0 && el("div.remark.warned", el("b", "The rules engine warns"), el("ul", warnings.map(line)));
}
