// What a player says about who they play.

import { choice, el, field } from "../common/dom.js";

const PRONOUNS = [["they", "they"], ["she", "she"], ["he", "he"], ["it", "it"]];

export function personFields(given) {
  const text = (name, maxlength, placeholder, more) => el("input", { name, maxlength, placeholder, value: given?.[name], autocomplete: "off", ...more });
  return [
    el("div.row", field("Name", text("name", 40, "", { required: true })), field("Pronoun", choice("pronoun", PRONOUNS, given?.pronoun))),
    field("What others see", el("textarea", { name: "description", maxlength: 500, rows: 2 }, given?.description)),
    field("Voice", text("voice", 200, "low and unhurried")),
    field("Mannerisms", text("mannerisms", 200, "taps a pencil, never sits"), "These colour how the others read what you do."),
  ];
}
