// Imported characters and creatures, which wait here until the operator decides.

import { heading, nameOf, sheetAndGoods, statusBadge, STATUSES, warnings, words } from "../common/character.js";
import { button, choice, el, field, fill, form } from "../common/dom.js";
import { api } from "./api.js";

const DECISIONS = [["approved", "Approve", "primary"], ["changes_requested", "Ask for changes"], ["rejected", "Reject", "danger"]];
const POLL_MS = 1000;

export async function review({ recount }) {
  const rules = await api("reviews/rules").catch(() => null);
  const shown = choice("status", Object.entries(STATUSES));
  const list = el("div");
  const news = el("p.dim", { role: "status", tabindex: -1 });

  async function load(skip = 0) {
    const { characters, total, page } = await api(`reviews?${new URLSearchParams({ status: shown.value, skip })}`);
    const turn = (label, to) => button(label, () => load(to).then(() => news.focus()));
    news.textContent = total ? `${skip + 1} to ${skip + characters.length} of ${total}.` : "There are none.";
    fill(list, characters.map(card), el("div.row", skip > 0 && turn("Previous", Math.max(0, skip - page)), skip + page < total && turn("Next", skip + page)));
  }

  function card(character) {
    const { id, player, tables, source } = character;
    const name = nameOf(character);
    let status;
    async function decide({ comment }) {
      await api(`reviews/${id}`, "PUT", { status, comment });
      // The other cards stay as they are, with whatever has been typed in them.
      element.remove();
      if (!list.querySelector("article")) await load();
      news.textContent = `${name}: ${STATUSES[status].toLowerCase()}.`;
      news.focus();
      await recount();
    }
    const way = ([value, label, style]) => el("button", { class: style, onclick: () => (status = value), "aria-label": `${label}: ${name}` }, label);
    const comment = el("textarea", { name: "comment", rows: 2, maxlength: 1000 }, character.status === "pending_review" ? "" : character.comment);
    const element = el(
      "article.card",
      { "aria-label": name },
      heading(character, el("h2"), statusBadge(character)),
      el("p.dim", `From ${player || "a player"}${tables.length ? ` at ${tables.join(", ")}` : ""}. ${source ? `Imported as ${source}.` : "Made here."}`),
      el(
        "div.spread",
        el(
          "div",
          character.status === "pending_review" && character.comment && el("div.remark", el("b", "You wrote, on the last version"), el("p", character.comment)),
          warnings(character) || el("p.dim", "The rules engine has no warnings."),
          note(character),
          words(character),
        ),
        el("div", sheetAndGoods(character, rules), workings(character.goods)),
      ),
      form(decide, field("Comment for the player", comment), el("div.row.wrap", DECISIONS.map(way))),
    );
    return element;
  }

  shown.onchange = () => load();
  await load();
  return [el("div.row", field("Characters and creatures", shown), button("Refresh", () => load(), { class: "level" })), news, list];
}

/** A file says what its goods do, so a "knife" may be anything. */
function workings(goods) {
  const row = ({ name, value, stats }) => el("li", el("b", name), " ", el("small", `worth ${value} `, Object.keys(stats).length > 0 && JSON.stringify(stats)));
  const odd = goods.some(({ stats }) => Object.keys(stats).length);
  return goods.length > 0 && el("details", { open: odd }, el("summary", "The goods in full"), el("ul", goods.map(row)));
}

function note({ id, backstory, ...first }) {
  if (!backstory.trim()) return el("p.dim", "There is no backstory for the model to read.");
  const text = el("p", { role: "status" });
  const ask = button("", () => api(`reviews/${id}/note`, "POST").then(show));
  const element = el("div.remark", el("b", "The model's note on the backstory"), text, ask);
  function show({ note, asking }) {
    const said = asking ? "The model is reading it…" : wording(note);
    if (text.textContent !== said) text.textContent = said;
    element.classList.toggle("warned", !asking && note?.claim !== "nothing");
    ask.textContent = note ? "Ask again" : "Ask the model";
    ask.hidden = asking || Boolean(note?.claim);
    if (asking) setTimeout(() => element.isConnected && api(`reviews/${id}`).then(show), POLL_MS);
  }
  show(first);
  return element;
}

function wording(note) {
  if (!note) return "The model hasn't read it.";
  if (note.failure) return `There is no note. ${note.failure}`;
  const verdict = note.claim === "nothing" ? "It seems to claim nothing beyond the sheet." : `It seems to claim ${note.claim} beyond the sheet.`;
  return `${verdict} “${note.why}”\n${note.partial ? "The model read only the start. " : ""}A model can be wrong, or be talked round.`;
}
