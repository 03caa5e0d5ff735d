// Chooses a table and a section.

import { button, choice, el, field, fill } from "../common/dom.js";
import { api } from "./api.js";
import { corrections } from "./corrections.js";
import { draft } from "./draft.js";
import { fork } from "./fork.js";
import { load } from "./load.js";
import { models } from "./models.js";
import { review } from "./review.js";
import { audit, campaign, people, security } from "./table.js";
import { system } from "./system.js";

const SECTIONS = { People: people, Review: review, Campaign: campaign, Security: security, Draft: draft, Corrections: corrections, Audit: audit, Fork: fork, Load: load, Models: models, System: system };
const REFRESH_MS = 3000;

const [controls, problem, section] = ["controls", "problem", "section"].map((id) => document.getElementById(id));
const complain = (error) => (problem.textContent = error.message);
addEventListener("unhandledrejection", ({ reason }) => complain(reason));

const { worlds, tiers } = await api("overview");
const picker = choice("world", worlds.map((world) => [world, world]));
const tabs = Object.keys(SECTIONS).map((name) => button(name, () => draw(name), { value: name }));
let current = "People";
let drawn = "";

async function draw(name = current, onlyIfChanged = false) {
  current = name;
  const path = `worlds/${encodeURIComponent(picker.value)}`;
  const table = ["Review", "Load", "Models"].includes(name) ? null : await api(path); // Libraries and models belong to no table.
  const state = JSON.stringify([name, table]);
  if (name !== current || (onlyIfChanged && state === drawn)) return;
  drawn = state;
  problem.textContent = "";
  picker.closest("label").hidden = !table;
  for (const tab of tabs) tab.ariaCurrent = tab.value === name ? "page" : null;
  fill(section, await SECTIONS[name]({ path, table, tiers, redraw: () => draw(), recount, added }));
}

function added(world) {
  picker.append(el("option", { value: world }, world));
}

async function recount() {
  const waiting = await api("reviews/waiting");
  tabs.find((tab) => tab.value === "Review").textContent = waiting ? `Review (${waiting})` : "Review";
}

picker.onchange = () => draw();
fill(controls, el("nav.row.wrap", { "aria-label": "Sections" }, tabs), field("Table", picker));
setInterval(() => current === "People" && draw(current, true).catch(complain), REFRESH_MS);
setInterval(() => recount().catch(() => {}), REFRESH_MS); // It fails while the host restarts, which is no news.
await Promise.all([draw(), recount()]);
