// Corrects a fact, an inventory or a Persona. Each correction is journaled, and listed in the audit.

import { button, dialog, el, field, fill, form } from "../common/dom.js";
import { api, sheet } from "./api.js";

const TRAITS = { role: "Role", description: "Description", character: "Character", voice: "Voice", mannerisms: "Mannerisms" };

const text = (name, value, required = false) => el("textarea", { name, rows: 2, maxlength: 2000, required }, value);

/** Only what was changed is sent, so the rest stays the pack's to update. */
const changed = (fields, before) => Object.fromEntries(Object.entries(fields).filter(([key, value]) => value.replaceAll("\r", "") !== before[key]));

export async function corrections({ path }) {
  const results = el("div");
  const search = el("input", { name: "search", type: "search", maxlength: 200, "aria-label": "Search", placeholder: "A name, or words from a fact" });

  function edit(title, kind, bodyOf, ...fields) {
    async function save({ reason, ...typed }) {
      await api(`${path}/corrections/${kind}`, "POST", { ...bodyOf(typed), reason });
      box.close();
      await load();
    }
    const why = field("Why", el("input", { name: "reason", maxlength: 200, placeholder: "Optional, for the audit" }));
    const box = dialog(title, form(save, fields, why, el("button.primary", "Save")));
  }

  function fact({ id, text: words, about, cover, whose }) {
    function body(typed) {
      const fields = changed(typed, { text: words, about: about.join(", "), cover });
      if ("about" in fields) fields.about = fields.about.split(",").filter((word) => word.trim());
      return { fact: id, ...fields };
    }
    const correct = () =>
      edit(
        "Correct a fact",
        "fact",
        body,
        field("Fact", text("text", words, true), whose),
        cover !== null && field("Cover story", text("cover", cover)),
        field("Brought to mind by", el("input", { name: "about", value: about.join(", ") }), "Words, with commas between."),
      );
    return [[words, cover !== null && el("small", " secret")], whose, button("Correct", correct, { "aria-label": `Correct the fact: ${words}` })];
  }

  function inventory({ id, name, goods }) {
    const held = new Map(Object.entries(goods));
    function correct() {
      const count = el("input", { name: "count", type: "number", required: true, min: 0, max: 1e9 });
      const kind = el("input", { name: "goods", list: "goods", required: true, oninput: () => (count.value = held.get(kind.value) ?? 0) });
      const body = (typed) => ({ holder: id, goods: typed.goods, was: held.get(typed.goods) ?? 0, count: Number(typed.count) });
      edit(`Correct what is with ${name}`, "goods", body, el("p.dim", listed), field("Goods", kind), field("How many there should be", count));
    }
    const listed = [...held].map(([kind, count]) => (count > 1 ? `${kind} × ${count}` : kind)).join(", ") || "Nothing";
    return [name, listed, button("Correct", correct, { "aria-label": `Correct what is with ${name}` })];
  }

  function persona(who) {
    function body(typed) {
      const fields = Object.entries(changed(typed, { ...who, ...who.goals }));
      const those = (areTraits) => Object.fromEntries(fields.filter(([key]) => key in TRAITS === areTraits));
      return { who: who.id, ...those(true), goals: those(false) };
    }
    const correct = () =>
      edit(
        `Correct ${who.name}`,
        "persona",
        body,
        Object.entries(TRAITS).map(([key, label]) => field(label, text(key, who[key]))),
        Object.entries(who.goals).map(([id, goal], index) => field(`Goal ${index + 1}`, text(id, goal, true))),
      );
    return [[who.name, who.role && el("small", ` ${who.role}`)], who.character, button("Correct", correct, { "aria-label": `Correct ${who.name}` })];
  }

  async function load() {
    const found = await api(`${path}/corrections?search=${encodeURIComponent(search.value)}`);
    const card = (title, headings, rows) => rows.length > 0 && el("section.card", el("h2", title), sheet([...headings, "Actions"], rows));
    const cards = [
      card("Personas", ["Who", "Character"], found.personas.map(persona)),
      card("Facts", ["Fact", "Whose"], found.facts.map(fact)),
      card("Inventories", ["With", "Goods"], found.inventories.map(inventory)),
    ];
    const note = !cards.some(Boolean) ? "Nothing has those words." : found.more && "There is more than this. Search to find it.";
    fill(results, note && el("p.dim", note), cards, el("datalist", { id: "goods" }, found.goods.map((value) => el("option", { value }))));
  }

  await load();
  const intro = el("p", "A correction applies at once, and an update from the pack leaves it alone. This page shows secrets.");
  return [el("section.card", el("h2", "Corrections"), intro, form(load, el("div.row", search, el("button", "Search")))), results];
}
