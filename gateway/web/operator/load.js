// How busy the host is: readiness, tables, queues, latency, tokens and the Persona pool.

import { el, fill } from "../common/dom.js";
import { api, sheet } from "./api.js";

const REFRESH_MS = 2000;
const CHECKS = { actors: "Actors", store: "Store", rules_engine: "Rules engine", model: "Model" };

const number = (count) => count.toLocaleString("en");
const time = (seconds) => (seconds === null ? "–" : seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
const card = (title, ...children) => el("section.card", el("h2", title), children);

function readiness({ ready, checks, set_aside }) {
  const faults = Object.entries(checks).filter(([, found]) => found !== "ok");
  return card(
    ready ? "Ready" : "Not ready",
    ready && el("p", "The actors, the store, the rules engine and the model all answer."),
    faults.map(([name, found]) => el("p.failed", `${CHECKS[name]}: ${found}`)),
    set_aside.map(({ world, turn, reason }) => el("p.failed", world ? `Turn ${turn} of ${world} was set aside: ${reason}` : reason)),
  );
}

function figures({ shards, closed, turns, waits, lanes }) {
  const several = shards.length > 1;
  const byShard = (headings, cells) => sheet([...(several ? ["Shard"] : []), ...headings], shards.map((shard, index) => [...(several ? [`${index}`] : []), ...cells(shard)]));
  const statuses = Object.entries(closed).map(([status, count]) => `${number(count)} ${status}`);
  const lane = ([name, each]) => [name, number(each.count), number(each.failed), time(each.median), time(each.p95), ...[each.prompt_tokens, each.cached_tokens, each.output_tokens].map(number)];
  return [
    card(
      "Tables and queues",
      byShard(["Tables open", "At play", "Unloaded so far", "Turns playing", "Queued", "Narrating"], (each) => [each.open, each.at_play, each.unloaded, each.playing, each.queued, each.narrating].map(number)),
      el("p", `Turns so far: ${statuses.join(", ") || "none"}.`),
    ),
    card("Latency", sheet(["Latest turns", "Median", "95th percentile"], [["From input to close", turns], ["Waiting behind other turns", waits]].map(([name, each]) => [name, time(each.median), time(each.p95)]))),
    card(
      "Tokens",
      Object.keys(lanes).length ? sheet(["Lane", "Calls", "Failed", "Median", "95th percentile", "Prompt tokens", "Of them cached", "Output tokens"], Object.entries(lanes).map(lane)) : el("p", "No turn has called a model yet."),
    ),
    card(
      "Persona pool",
      byShard(["Busy", "Waiting now", "Uses", "Rebinds", "Waits", "Mean wait"], ({ pool }) => [`${pool.busy} of ${pool.size}`, ...[pool.waiting, pool.leases, pool.rebinds, pool.waits].map(number), time(pool.waits ? pool.wait_seconds / pool.waits : null)]),
      el("p", "A rebind gives an actor to another character, and costs nothing. A wait means that every actor was busy: if there are many, raise pool.size."),
    ),
  ];
}

export async function load() {
  const section = el("div");
  let drawn = "";

  async function refresh() {
    const status = await api("load");
    if (drawn !== (drawn = JSON.stringify(status))) fill(section, readiness(status), status.shards.length > 0 && figures(status));
  }

  function lost(error) {
    drawn = "";
    fill(section, card("Not ready", el("p.failed", error.message)));
  }

  await refresh();
  const poll = setInterval(() => (section.isConnected ? refresh().catch(lost) : clearInterval(poll)), REFRESH_MS);
  return section;
}
