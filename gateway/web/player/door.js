// What comes before a table: its warnings, signing in, and making a character.

import { el, field, form } from "../common/dom.js";
import { signIn } from "../common/tablestage.js";
import { choices } from "./choices.js";
import { api, keepKey, linkTo, SITE } from "./host.js";
import { personFields } from "./person.js";

const PVP = { pve_only: "Not allowed", pvp_allowed: "Allowed" };
const KNOWLEDGE = { strict: "Only what your character perceives", party_omniscient: "Every party member's scenes" };
const PATIENCE_MS = 1500;

export function page(title, ...children) {
  document.title = title;
  const heading = el("div", el("h1", { tabindex: -1 }, title), el("p", "Pull up a chair. The world will answer."));
  return el("main.page", el("header.brand", el("img", { src: "common/icon.svg", alt: "" }), heading), children);
}

export function rules(card) {
  const rows = [
    ["Content warnings", card.content_warnings.join(", ") || "None given"],
    ["Maturity", card.maturity_tier.replaceAll("_", " ")],
    ["Never in this story", card.lines.join(", ")],
    ["Only off screen", card.veils.join(", ")],
    ["Player against player", PVP[card.pvp_policy]],
    ["You see", KNOWLEDGE[card.shared_knowledge]],
  ];
  return el("dl.rules", rows.filter(([, value]) => value).map(([name, value]) => [el("dt", name), el("dd", value)]));
}

function about(card, ...children) {
  return el("section.card", el("p.brief", card.brief), rules(card), children);
}

export async function admission(known, credentials) {
  const { table, role, card } = await api("preview", { body: credentials });
  const seat = known.tables.find((each) => each.table === table);
  async function join({ password }) {
    const provider = credentials.invite ? "invite" : "password";
    keepKey((await signIn(SITE, provider, { ...credentials, password }, seat?.key ?? known.key)).key);
    history.replaceState(null, "", linkTo(table));
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  const password = el("input", { name: "password", type: "password", required: true, autocomplete: "current-password" });
  const label = role === "spectator" && !seat ? "Watch" : seat?.role === "player" ? "Go back to the table" : "Join";
  return page(card.title, about(card, form(join, !credentials.invite && field("The table's password", password), el("button.primary", label))));
}

/** `create` gets the character, and rejects with the host's reason. */
export function characterPage({ card, ready_made: ready }, create) {
  const { element, loaded } = choices(create);
  const plain = el(
    "div",
    { hidden: true },
    el("h3", "Or just say who you are"),
    form(create, personFields(ready), el("button.primary", "Take your seat")),
  );
  // The form would jump when the characters arrive above it, but mustn't wait long for a slow engine.
  Promise.race([loaded, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]).then(() => (plain.hidden = false));
  return page(card.title, about(card), el("section.card", el("h2", "Who do you play?"), element, plain));
}
