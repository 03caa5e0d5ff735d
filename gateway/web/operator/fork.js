// Branches a table at the end of a turn.

import { button, dialog, el, field, form, linkToCopy } from "../common/dom.js";
import { api, sheet } from "./api.js";

export async function fork({ path, added }) {
  const turns = await api(`${path}/turns`);
  const ended = turns.find(({ status }) => status !== "open");
  const at = el("input", { name: "at", type: "number", required: true, min: 0, value: ended?.turn ?? 0 });

  async function make({ at, to }) {
    const made = await api(`${path}/forks`, "POST", { at: Number(at), to: to.trim() || null });
    added(made.name);
    dialog("The fork is ready", el("p", made.text), el("p", "Its players find it in their lobby, or by this link. It admits nobody new."), linkToCopy("The fork's link", made.link));
  }

  function row({ turn, who, text, status }) {
    const choose = () => {
      at.value = turn;
      at.focus();
    };
    const line = text === null ? el("span.dim", "Flagged or taken back") : text || el("span.dim", "Let the story go on");
    return [String(turn), who, line, status, status !== "open" && button("Choose", choose, { "aria-label": `Choose turn ${turn}` })];
  }

  return [
    el(
      "section.card",
      el("h2", "Fork this table"),
      el("p", "A fork is a new table that goes on from the end of a turn, with the same players and new dice. This table stays as it is."),
      form(
        make,
        field("After turn", at, "0 is the start of the story."),
        field("The fork's name", el("input", { name: "to", maxlength: 64, placeholder: "Optional" })),
        el("button.primary", "Make the fork"),
      ),
    ),
    turns.length > 0 && el("section.card", el("h2", "Latest turns"), sheet(["Turn", "Who", "Line", "Status", "Actions"], turns.map(row))),
  ];
}
