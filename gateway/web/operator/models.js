// The model servers: their replicas and queues, and the orders that change them during play.

import { button, dialog, el, field, fill, form } from "../common/dom.js";
import { api, confirmed, sheet } from "./api.js";

const REFRESH_MS = 1500;
const STATES = { waiting: "Waiting for its place", starting: "Starting", ready: "Ready", draining: "Finishing its calls", drained: "Drained", asleep: "Asleep", failed: "Failed" };
const WORK = { turn: "for turns", narration: "for narration", background: "in the background", batch: "for batches" };
const UNQUEUED = "Calls go straight to the server. Set admission.at_once to have them queue, with live tables first.";

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export async function models() {
  const section = el("div");
  let drawn = "";

  async function refresh() {
    const status = await api("models");
    if (drawn === (drawn = JSON.stringify(status))) return;
    const focused = section.contains(document.activeElement) && document.activeElement.ariaLabel;
    fill(section, status.servers.map((server) => card(server, status)), !status.servers.length && el("section.card", el("h2", "Models"), el("p", `This host runs no model of its own. ${UNQUEUED}`)));
    [...section.querySelectorAll("button")].find((each) => each.ariaLabel === focused)?.focus();
  }

  async function order(action, name, model) {
    await api("models", "POST", { action, name, model: model?.trim() || null });
    await refresh();
  }

  function withModel(title, action, name, model, hint) {
    async function go(fields) {
      await order(action, name, fields.model);
      box.close();
    }
    const input = el("input", { name: "model", value: model, autocomplete: "off", autofocus: true });
    const box = dialog(title, form(go, field("Model", input, hint), el("div.row", el("button.primary", title), button("Cancel", () => box.close()))));
  }

  function actions(replica, server) {
    const { name, state, model } = replica;
    const last = !server.replicas.some((other) => other !== replica && ["ready", "asleep"].includes(other.state));
    const warning = `It finishes its calls, stops, and gives its GPU back. ${last ? "No other replica is ready, so turns that need a model will fail." : "Its tables move to the others."}`;
    const named = (label, act) => button(label, act, { "aria-label": `${label} ${name}` });
    const down = ["drained", "asleep", "failed"].includes(state);
    return el(
      "div.row",
      down && named("Start", () => order("start", name)),
      !down && named("Drain", () => confirmed(`Drain ${name}`, warning, () => order("drain", name))),
      named("Swap", () => withModel(`Swap ${name}`, "swap", name, model, "Without a spare GPU, this one stops first. If the new one fails, this one comes back.")),
      down && named("Remove", () => confirmed(`Remove ${name}`, "It is taken off this list until the host restarts.", () => order("remove", name))),
    );
  }

  function card(server, { backend, queued }) {
    const own = queued && backend !== "external";
    const waiting = Object.entries(server.waiting).map(([urgency, count]) => `${count} ${WORK[urgency]}`);
    const row = (replica) => [
      replica.name,
      replica.model,
      el("span", { class: replica.state === "failed" && "failed" }, STATES[replica.state]),
      replica.gpus ? `${replica.gpus}${replica.cards.length ? ` (card ${replica.cards.join(", ")})` : ""}` : "None",
      ...(queued ? [`${replica.running} of ${replica.slots}`, `${replica.tables}`, `${replica.restarts}`] : []),
      ...(own ? [actions(replica, server)] : []),
    ];
    const add = () => withModel("Add a replica", "add", server.name, server.replicas.at(-1)?.model, "A hub name or a folder. It lasts until the host restarts.");
    return el(
      "section.card",
      el("h2", `${{ vllm: "vLLM", embedded: "Embedded server", external: "Your server" }[backend]}${backend === "vllm" ? `: ${server.name}` : ""}`),
      el("p", `Lanes: ${server.lanes.join(", ")}.`),
      server.full && el("p.failed", "Full: tables that are not yet at play are turned away."),
      sheet(["Replica", "Model", "State", "GPUs", ...(queued ? ["Calls", "Tables", "Restarts"] : []), ...(own ? ["Orders"] : [])], server.replicas.map(row)),
      server.replicas.map(({ name, problem }) => problem && el("p.failed", `${name}: ${problem}`)),
      el("p", queued ? `Waiting: ${waiting.join(", ") || "none"}. So far ${counted(server.granted, "call")} served, ${server.refused} refused, and ${counted(server.moved, "move")} between replicas.` : UNQUEUED),
      own && button("Add a replica", add, { "aria-label": `Add a replica to ${server.name}` }),
    );
  }

  await refresh();
  const poll = setInterval(() => (section.isConnected ? refresh().catch(() => {}) : clearInterval(poll)), REFRESH_MS); // It fails while the host restarts.
  return section;
}
