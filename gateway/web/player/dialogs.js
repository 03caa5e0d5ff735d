// The table's dialogs.

import { button, choice, dialog, el, field, fill, form, linkToCopy, saveAs } from "../common/dom.js";
import { rules } from "./door.js";
import { api } from "./host.js";
import { Story } from "./story.js";
import { voiceSettings } from "./talk.js";

export function safetyDialog(table, passages) {
  function stop({ topic, turn }) {
    table.flag(topic || null, turn ? Number(turn) : null);
    box.close();
  }
  const box = dialog(
    "Stop the scene",
    el("p", "The scene stops for everyone, and the passage is hidden and forgotten. Nobody is told who asked, and you needn't say why."),
    form(
      stop,
      field("Keep this out of the story (optional)", el("input", { name: "topic", maxlength: 200, autofocus: true, autocomplete: "off" })),
      passages.length > 0 && field("Passage", choice("turn", passages)),
      el("button.primary", "Stop it now"),
    ),
  );
}

export function rewordDialog(table, turn, text) {
  function send(wording) {
    table.send(`/reword #${turn} ${wording}`);
    box.close();
  }
  const box = dialog(
    "How the others read it",
    form(
      ({ wording }) => send(wording),
      field("Wording", el("input", { name: "wording", value: text, maxlength: 400, required: true, autofocus: true }), "What happened stays as it is."),
      el("div.row", el("button.primary", "Save"), button("Write it again", () => send(""))),
    ),
  );
}

/** Returns the function that takes each page of results. */
export function searchDialog(table) {
  const results = el("div.story.results");
  const count = el("p.dim", { role: "status" });
  let asked = {};
  function ask(request) {
    asked = request;
    if (!table.post("log.request", request)) throw new Error("There is no connection. Try again in a moment.");
  }
  const more = button("Earlier results", () => ask({ ...asked, before: asked.next }), { hidden: true });
  const words = el("input", { name: "search", type: "search", required: true, pattern: ".*\\S.*", maxlength: 200, autofocus: true, "aria-label": "Words to find" });
  dialog("Search the story", form(ask, el("div.row", words, el("button.primary", "Search"))), count, more, results);
  return (page) => {
    if (!asked.before) fill(results);
    const found = el("div");
    results.prepend(found);
    const story = new Story(found);
    for (const frame of page.frames) story.add(frame);
    count.textContent = `${results.querySelectorAll(".entry").length} found.`;
    asked.next = page.before;
    more.hidden = page.before === null;
  };
}

export function menuDialog({ table, key, role, person }, card, canTalk, endEvening) {
  const path = `tables/${encodeURIComponent(table)}`;
  function reveals(label, route, body, hint) {
    const place = el("div");
    async function fetchLink() {
      fill(place, linkToCopy(label, (await api(route, { key, body })).link), el("small", hint));
      place.querySelector("input").focus();
    }
    return form(fetchLink, el("div.row", el("button", label)), place);
  }
  function saves(label, route, name) {
    return form(async () => saveAs(name, await api(`${path}/${route}`, { key })), el("div.row", el("button", label)));
  }
  function end() {
    endEvening();
    box.close();
  }
  const box = dialog(
    card.title,
    rules(card),
    canTalk && voiceSettings(),
    person.may_host && role === "player" && [
      reveals("Invite a player", `${path}/invites`, { role: "player" }, "Anyone with this link can join."),
      reveals("Invite a spectator", `${path}/invites`, { role: "spectator" }, "Anyone with this link can watch."),
    ],
    reveals("Play on another device", "device-link", {}, "Whoever opens this link is you. Keep it to yourself."),
    saves("Save the story", "story", table),
    role === "player" && saves("Save my character", "character", `${table}-character`),
    el("h3", "The dice"),
    el("p.dim", `Their secret seed has the digest ${card.seed_digest}. Ending the evening reveals the seed, and seals a new one.`),
    role === "player" && el("div.row", button("End the evening", end)),
    saves("Save the rolls", "rolls", `${table}-rolls`),
    el("p", el("a", { href: "#lobby" }, "Back to the lobby")),
  );
}
