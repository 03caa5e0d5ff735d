// Chooses a table and a section.

import { button, choice, el, field, fill } from "../common/dom.js";
import { api } from "./api.js";
import { audit, campaign, people, security } from "./table.js";
import { system } from "./system.js";

const SECTIONS = { People: people, Campaign: campaign, Security: security, Audit: audit, System: system };
const REFRESH_MS = 3000;

const [controls, problem, section] = ["controls", "problem", "section"].map((id) => document.getElementById(id));
addEventListener("unhandledrejection", ({ reason }) => (problem.textContent = reason.message));

const { worlds, tiers } = await api("overview");
const picker = choice("world", worlds.map((world) => [world, world]));
const tabs = Object.keys(SECTIONS).map((name) => button(name, () => draw(name)));
let current = "People";
let drawn = "";

async function draw(name = current, onlyIfChanged = false) {
  current = name;
  const path = `worlds/${encodeURIComponent(picker.value)}`;
  const table = await api(path);
  const state = JSON.stringify([name, table]);
  if (name !== current || (onlyIfChanged && state === drawn)) return;
  drawn = state;
  problem.textContent = "";
  for (const tab of tabs) tab.ariaCurrent = tab.textContent === name ? "page" : null;
  fill(section, await SECTIONS[name]({ path, table, tiers, redraw: () => draw() }));
}

picker.onchange = () => draw();
fill(controls, field("Table", picker), el("nav.row.wrap", { "aria-label": "Sections" }, tabs));
setInterval(() => current === "People" && draw(current, true), REFRESH_MS);
await draw();
