// The review of a world that was seeded from a vault.

import { button, choice, dialog, el, field, fill, form } from "../common/dom.js";
import { api, confirmed } from "./api.js";

const GROUPS = { campaign: "The story", player: "The player's part", place: "Places", person: "People", thing: "Things" };
const FIELDS = { text: "Text", to: "Place", key: "Key", count: "How many", price: "Price", locked: "Locked" };

export async function draft({ path }) {
  const page = el("div.draft");
  const opened = new Set([1]);
  let review = await api(`${path}/draft/review`);
  if (!review) return el("section.card", el("h2", "Draft"), el("p.dim", "This table was not seeded from a vault. Choose one that was, or make one with “tablestage world seed”."));

  async function revise(line, changes) {
    review = await api(`${path}/draft/revise`, "POST", { claims: [String(line.number)], ...changes });
    draw();
  }

  function control(name, value) {
    const named = (kind) => review.sections.filter(({ head }) => head.kind === kind && head.stands).map(({ head }) => [head.says, head.says]);
    if (name === "to") return choice(name, named("place"), value);
    if (name === "key") return choice(name, [...(value ? [] : [["-", "None"]]), ...named("thing")], value);
    if (name === "locked") return choice(name, [["true", "Yes"], ["false", "No"]], String(value));
    return name === "text" ? el("textarea", { name, rows: 4, maxlength: 2000 }, value) : el("input", { name, type: "number", min: 1, required: true, value });
  }

  function mend(line) {
    async function save(fields) {
      const typed = ([name, value]) => [name, typeof line.mendable[name] === "string" ? value : JSON.parse(value)];
      await revise(line, Object.fromEntries(Object.entries(fields).filter(([name, value]) => name !== "key" || value !== "-").map(typed)));
      box.close();
    }
    const controls = Object.entries(line.mendable).map(([name, value]) => field(name === "text" && line.kind === "way" ? "Its door, if it has one" : FIELDS[name], control(name, value)));
    const box = dialog(`Mend ${line.kind} ${line.number}`, line.span && el("blockquote", line.span), form(save, controls, el("button.primary", "Save")));
  }

  function row(line) {
    const toggle = () => revise(line, { dropped: !line.dropped }).catch((error) => dialog("That can't be done", el("p", error.message)));
    const verb = line.dropped ? "Keep" : "Drop";
    const isNeeded = ["campaign", "player", "at"].includes(line.kind);
    return el(
      line.stands ? "li" : "li.dropped",
      el("small", `${line.number} ${line.kind}`),
      el("div", el("span.says", line.says), el("small.source", line.source), line.span && line.span !== line.says && el("blockquote", line.span)),
      review.is_draft &&
        el("div.row", button("Mend", () => mend(line), { "aria-label": `Mend ${line.number}` }), !isNeeded && button(verb, toggle, { "aria-label": `${verb} ${line.number}` })),
    );
  }

  function section({ head, lines }) {
    const ontoggle = ({ target }) => (target.open ? opened.add(head.number) : opened.delete(head.number));
    const summary = el(head.stands ? "summary" : "summary.dropped", el("span.says", head.says), el("small", ` ${head.source}`));
    return el("details", { open: opened.has(head.number), ontoggle }, summary, el("ul", [head, ...lines].map(row)));
  }

  function activate() {
    confirmed("Activate", "Players can then join, and the draft can no longer be changed.", async () => {
      await api(`${path}/draft/activate`, "POST");
      review = await api(`${path}/draft/review`);
      draw();
    });
  }

  function draw() {
    const groups = Object.entries(GROUPS).map(([kind, title]) => [title, review.sections.filter(({ head }) => head.kind === kind)]);
    fill(
      page,
      el(
        "section.card",
        el("h2", review.is_draft ? "This world is a draft" : "This world is active"),
        el("p", review.summary),
        el("p.dim", review.is_draft ? "Nobody can join it yet. Read what was taken from your notes, drop or mend what is wrong, and activate it." : "Invite players under Security. Below is what it began with."),
        review.warnings.length > 0 && el("details", { open: review.warnings.length < 6 }, el("summary", `Warnings (${review.warnings.length})`), el("ul", review.warnings.map((text) => el("li.failed", text)))),
        review.is_draft && el("div.row", button("Activate the world", activate, { class: "primary" })),
      ),
      groups.map(([title, sections]) => sections.length > 0 && el("section.card", el("h2", title), sections.map(section))),
    );
  }

  draw();
  return page;
}
