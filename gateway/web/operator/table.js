// The sections about one table. Every change applies at once.

import { button, choice, dialog, el, field, fill, form, linkToCopy } from "../common/dom.js";
import { api, confirmed, sheet } from "./api.js";

const LISTS = { lines: "Lines: never in the story", veils: "Veils: only off screen", flagged: "Topics from safety flags", content_warnings: "Content warnings" };

export function people({ path, table, redraw }) {
  function row({ person, name, character, status, role, kicked, connections, may_host }) {
    const who = character ?? (name || "Someone without a character");
    const route = `${path}/people/${encodeURIComponent(person)}`;
    const change = (standing) => api(route, "PATCH", standing).then(redraw);
    const kick = () => confirmed("Kick", `${who} is disconnected and barred. Revoke their invite too, or they can join as someone new.`, () => change({ kicked: true }));
    const retire = () => confirmed("Retire", `${who} leaves the story for good, which frees a seat.`, () => api(`${route}/retire`, "POST").then(redraw));
    const link = async () => dialog(`Sign in as ${who}`, el("p", "Send it to them alone."), linkToCopy("Personal link", (await api(`${route}/link`, "POST")).link));
    return [
      [who, character && name && el("small", ` ${name}`), status === "retired" && el("small", " retired")],
      role,
      kicked ? "Kicked" : connections ? `Connected${connections > 1 ? ` (${connections})` : ""}` : "Away",
      el("input", { type: "checkbox", checked: may_host, "aria-label": `${who} may make tables`, onchange: ({ target }) => change({ may_host: target.checked }) }),
      el(
        "div.row",
        kicked ? button("Readmit", () => change({ kicked: false })) : button("Kick", kick, { class: "danger", "aria-label": `Kick ${who}` }),
        button("Link", link),
        character && status !== "retired" && button("Retire", retire),
      ),
    ];
  }
  const listed = table.people.length ? sheet(["Who", "Role", "Now", "May make tables", "Actions"], table.people.map(row)) : el("p.dim", "Nobody has joined yet.");
  return el("section.card", el("h2", table.title), listed);
}

export function campaign({ path, table: { campaign }, tiers }) {
  const shown = (value) => (Array.isArray(value) ? value.join("\n") : value);
  async function save(fields) {
    // Only what was changed is sent, so a topic that was flagged since this page was drawn is not lost.
    const changed = Object.entries(fields).filter(([key, value]) => value.replaceAll("\r", "") !== shown(campaign[key]));
    const parsed = (key, value) => (key in LISTS ? value.split("\n").filter((line) => line.trim()) : value);
    const body = Object.fromEntries(changed.map(([key, value]) => [key, parsed(key, value)]));
    const saved = await api(`${path}/campaign`, "PATCH", body);
    for (const key in body) campaign[key] = saved[key];
    // Lowering the text's tier can lower this one too.
    imageTier.value = campaign.image_maturity_tier = saved.image_maturity_tier;
    return "Saved. It applies from now.";
  }
  const pick = (key, options) => choice(key, options, campaign[key]);
  const imageTier = pick("image_maturity_tier", tiers.map((tier) => [tier.id, tier.display_name]));
  imageTier.prepend(new Option("The same as the text's", "")); // `choice` would drop an empty value.
  imageTier.value = campaign.image_maturity_tier;
  return el(
    "section.card",
    el("h2", "Campaign"),
    form(
      save,
      field("Player against player", pick("pvp_policy", [["pve_only", "Not allowed"], ["pvp_allowed", "Allowed"]])),
      field("Shared knowledge", pick("shared_knowledge", [["strict", "Each sees their own scene"], ["party_omniscient", "All see every member's scenes"]])),
      field("Maturity tier", pick("maturity_tier", tiers.map((tier) => [tier.id, tier.display_name])), "A tier steers the model. It is not a filter."),
      field("Maturity tier of pictures", imageTier, "It can't rank above the text's."),
      Object.entries(LISTS).map(([key, label]) => field(label, el("textarea", { name: key, rows: 3, placeholder: "One a line" }, shown(campaign[key])))),
      el("button.primary", "Save"),
    ),
  );
}

export function security({ path, table, redraw }) {
  const setPassword = (password) => api(`${path}/password`, "PUT", { password }).then(redraw);
  const invite = ({ role, hours, uses }) => api(`${path}/invites`, "POST", { role, hours: Number(hours) || null, uses: Number(uses) || null }).then(redraw);
  const row = ({ code, link, role, expires, uses }) => [
    linkToCopy(`Invite for a ${role}`, link),
    role,
    expires ? new Date(expires * 1000).toLocaleString() : "Never",
    String(uses ?? "Any"),
    button("Revoke", () => api(`${path}/invites/${code}`, "DELETE").then(redraw), { class: "danger" }),
  ];
  const number = (name) => el("input", { name, type: "number", min: 1, placeholder: "No limit" });
  return [
    el(
      "section.card",
      el("h2", "Password"),
      el("p", table.has_password ? "It is set. The lobby lists this table, and the password admits a player." : "There is none, so only an invite admits anyone."),
      form(
        ({ password }) => setPassword(password),
        field("New password", el("input", { name: "password", type: "password", required: true, minlength: 6, autocomplete: "new-password" })),
        el("div.row", el("button.primary", "Set the password"), table.has_password && button("Remove it", () => setPassword(null))),
      ),
    ),
    el(
      "section.card",
      el("h2", "Invites"),
      sheet(["Link", "Role", "Expires", "Uses left", "Actions"], table.invites.map(row)),
      form(
        invite,
        el("div.row", field("Role", choice("role", [["player", "Player"], ["spectator", "Spectator"]])), field("Hours", number("hours")), field("Uses", number("uses"))),
        el("button.primary", "Make an invite"),
      ),
    ),
  ];
}

export async function audit({ path }) {
  const log = el("div");
  async function load({ turn }) {
    const records = await api(`${path}/audit${turn ? `?turn=${turn}` : ""}`);
    const row = (each) => [String(each.turn || ""), each.caller, each.action, JSON.stringify(each.arguments), each.reason, each.result];
    fill(log, sheet(["Turn", "Caller", "Action", "Arguments", "Reason", "Result"], records.map(row)));
  }
  await load({});
  const turn = el("input", { name: "turn", type: "number", min: 0, "aria-label": "Turn", placeholder: "A turn's number, or empty for the latest" });
  return el("section.card", el("h2", "Decisions and acts"), form(load, el("div.row", turn, el("button", "Show"))), log);
}
