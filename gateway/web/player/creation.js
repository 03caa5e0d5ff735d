// Guided creation: the dice, then the engine's questions one at a time, then a name.

import { sheetAndGoods, warnings } from "../common/character.js";
import { button, el, fill, form } from "../common/dom.js";
import { page } from "./door.js";
import { api, linkTo, linkToPage } from "./host.js";
import { personFields } from "./person.js";

const SHORT_DETAIL = 20;

export async function creationPage({ key, table }) {
  const [rules, begun] = await Promise.all([api("rules", { key }), api("draft", { key, method: "POST" })]);
  const [tray, stage] = [el("div"), el("section.card")];
  const problem = el("p.failed", { role: "alert" });
  let shownRolls = "";
  let busy = false;

  async function go(route, body) {
    if (busy) return;
    busy = true;
    try {
      const before = tray.firstChild;
      draw(await api(`draft/${route}`, { key, body }));
      (tray.firstChild && tray.firstChild !== before ? tray : stage).querySelector("h2").focus(); // New dice come first.
    } catch (error) {
      problem.textContent = error.message;
    }
    busy = false;
  }

  async function finish(body) {
    await api("draft/finish", { key, body });
    location.hash = table ? linkTo(table) : linkToPage("library");
  }

  function draw({ step, question, options, character, answered, rolls }) {
    problem.textContent = "";
    if (shownRolls !== (shownRolls = JSON.stringify(rolls))) fill(tray, rolls.length > 0 && receipts(rolls)); // Dice land once.
    const option = ({ id, label, detail }) => el("li", button([el("b", label), " ", detail && el("small", detail)], () => go("answer", { step, option: id })));
    const earlier = ({ question, answer }, index) =>
      el("li", button(answer, () => go("back", { step: index }), { title: question, "aria-label": `Go back to: ${question} You chose ${answer}.` }));
    fill(
      stage,
      el("p.eyebrow", character ? `Last of all · ${character.summary}` : `Question ${step + 1}`),
      el("h2", { tabindex: -1 }, character ? "Who are they?" : question),
      problem,
      character
        ? [warnings(character), el("div.spread", form(finish, personFields(character), el("button.primary", "Keep this character")), sheetAndGoods(character, rules))]
        : el(options.some(({ detail }) => detail.length > SHORT_DETAIL) ? "ul.options.wordy" : "ul.options", options.map(option)),
      step > 0 && el("div.trail", button("Back", () => go("back", { step: step - 1 })), el("ul", { "aria-label": "Your answers so far" }, answered.map(earlier))),
    );
  }

  draw(begun);
  const leave = el("a", { href: table ? linkTo(table) : linkToPage("library") }, table ? "Back to the table" : "Back to your library");
  return page("A new character", tray, stage, el("p", leave, el("span.dim", " · Your dice and answers are kept.")));
}

function receipts(rolls) {
  return el(
    "section.card",
    el("h2", { tabindex: -1 }, "Your dice"),
    el("p.dim.aside", "Only you see them. They are cast, and starting again won't change them."),
    el("ul.throws", rolls.map(receipt)),
  );
}

function receipt({ label, dice, modifiers, total, note }, index) {
  const added = modifiers.map(({ source, value }) => `${value < 0 ? "−" : "+"}${Math.abs(value)} ${source}`);
  const spoken = [...dice.map(({ value, dropped }) => (dropped ? `${value} dropped` : value)), ...added].join(", ");
  const face = ({ sides, value, dropped }) => el(dropped ? "s.face" : "b.face", { "data-pips": sides === 6 && value, title: `d${sides}` }, String(value));
  const item = el(
    "li",
    { title: note },
    el("small", label),
    el("span.faces", { role: "img", "aria-label": spoken }, dice.map(face), added.map((each) => el("small", each))),
    el("b.sum", el("span.unseen", "Total "), String(total)),
  );
  item.style.setProperty("--nth", index);
  return item;
}
