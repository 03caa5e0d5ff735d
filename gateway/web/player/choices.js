// At the door: the characters that one can sit down as in a click.

import { heading, nameOf, sheetAndGoods } from "../common/character.js";
import { button, dialog, el, fill, form } from "../common/dom.js";
import { api, linkToPage, seatHere } from "./host.js";
import { personFields } from "./person.js";

export function choices(create) {
  const element = el("div");
  const failed = (error) => fill(element, el("p.failed", { role: "alert" }, `No characters can be offered. ${error.message}`));
  return { element, loaded: offers(create).then((children) => fill(element, children), failed) };
}

async function offers(create) {
  const { key, table } = await seatHere();
  const [rules, { characters }] = await Promise.all([api("rules", { key }), api("characters", { key })]);
  const playable = characters.filter((each) => !each.creature && each.engine === rules.engine);
  const own = playable.filter((each) => each.status === "approved");
  const waiting = playable.filter((each) => each.status === "pending_review").map(nameOf);
  let sitting = false;

  function card(character, reference) {
    function lookCloser(problem) {
      const sit = form((told) => create({ ...told, ...reference }), personFields(character.seated), el("button.primary", "Play this character"));
      const box = dialog(nameOf(character), problem && el("p.failed", { role: "alert" }, problem), el("div.spread", sit, sheetAndGoods(character, rules)));
      box.classList.add("wide");
      if (problem) sit.elements.name.select();
    }
    async function play() {
      if (sitting) return;
      sitting = true;
      try {
        await create(reference);
      } catch (error) {
        lookCloser(error.message); // Most often a friend has taken the name, and there it can be changed.
      }
      sitting = false;
    }
    return el(
      "li.hero",
      heading(character, el("b")),
      character.description && el("p", character.description),
      el(
        "div.row",
        button("Play", play, { class: "primary", "aria-label": `Play ${nameOf(character)}` }),
        button("Look closer", () => lookCloser(), { "aria-label": `Look closer at ${nameOf(character)}` }),
      ),
    );
  }

  return [
    own.length > 0 && [el("h3", "From your library"), el("ul.heroes", own.map((each) => card(each, { library: each.id })))],
    rules.ready_made.length > 0 && [el("h3", "Ready to play"), el("ul.heroes", rules.ready_made.map((each) => card(each, { ready_made: each.name })))],
    el("h3", "Make your own"),
    el("div.row.wrap", el("a.way", { href: linkToPage("create", table) }, "Roll a new character"), el("a.way", { href: linkToPage("library", table) }, "Import a character")),
    waiting.length > 0 && el("p.dim", `Waiting for the operator's review: ${waiting.join(", ")}.`),
  ];
}
