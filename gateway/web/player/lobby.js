// One's tables, and making another.

import { el, field, form } from "../common/dom.js";
import { signIn } from "../common/tablestage.js";
import { page } from "./door.js";
import { api, linkTo, linkToPage, SITE } from "./host.js";

export async function lobbyPage(known, problem) {
  const others = known.with_password.filter(({ table }) => !known.tables.some((own) => own.table === table));
  return page(
    "Tablestage",
    problem && el("p.card.failed", { role: "alert" }, problem),
    el(
      "section.card",
      el("h2", "Your tables"),
      known.tables.length ? tables(known.tables, "Resume") : el("p.dim", "None yet. Open the invite link that your host sent you."),
    ),
    others.length > 0 && el("section.card", el("h2", "Tables with a password"), tables(others, "Join")),
    known.person && characters(),
    known.hostKey && (await newTable(known.hostKey)),
    known.providers.includes("discord") && discord(known),
  );
}

function tables(listed, verb) {
  const row = ({ table, title, role }) =>
    el("li", el("a", { href: linkTo(table) }, el("span", el("b", title || table), el("small", table)), role === "spectator" ? "Watch" : verb));
  return el("ul.tables", listed.map(row));
}

function characters() {
  return el(
    "section.card",
    el("h2", "Your characters"),
    el("p.dim", "Make them once, and bring them to any table."),
    el("div.row.wrap", el("a.way", { href: linkToPage("library") }, "Open your library"), el("a.way", { href: linkToPage("create") }, "Roll a new character")),
  );
}

async function newTable(key) {
  const packs = await api("packs", { key });
  const first = packs.find((each) => !each.problem);
  const option = (each) =>
    el(
      "label.pack",
      el("input", { type: "radio", name: "pack", value: each.pack, checked: each === first, disabled: Boolean(each.problem) }),
      el(
        "span",
        el("b", each.title),
        each.problem ? el("span.failed", each.problem) : el("span", each.brief),
        each.content_warnings?.length > 0 && el("small", `Content warnings: ${each.content_warnings.join(", ")}`),
      ),
    );
  async function make(body) {
    location.hash = linkTo((await api("tables", { key, body })).table);
  }
  return el(
    "section.card",
    el("h2", "A new table"),
    form(
      make,
      el("fieldset", el("legend", "Story"), packs.map(option)),
      field("Name of the table", el("input", { name: "name", required: true, maxlength: 64, placeholder: "Friday night" })),
      el("button.primary", "Make the table"),
    ),
  );
}

function discord({ key, person }) {
  if (person?.has_account) return el("p.dim", `Signed in with Discord as ${person.name}.`);
  async function go() {
    location.assign((await signIn(SITE, "discord", {}, key)).redirect);
  }
  return el("section.card", form(go, el("p", "Sign in, and your characters follow you to any device."), el("button", "Sign in with Discord")));
}
