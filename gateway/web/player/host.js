// This browser's dealings with the host, outside any table.

import { call } from "../common/tablestage.js";

export const SITE = new URL("..", import.meta.url);

// Every key is kept, latest first, so that opening someone's link can't cost a player their own characters.
export function keys() {
  return JSON.parse(localStorage.getItem("tablestage.keys") ?? "[]");
}

export function keepKey(key) {
  localStorage.setItem("tablestage.keys", JSON.stringify([...new Set([key, ...keys()])].slice(0, 20)));
}

export function api(path, options) {
  return call(SITE, `api/${path}`, options);
}

/** The lobby as all this browser's keys see it. Each table comes with the key that opens it. */
export async function lobby() {
  const seen = await Promise.all([...keys(), null].map(async (key) => ({ key, ...(await api("lobby", { key })) })));
  const own = seen.find((each) => each.person) ?? seen.at(-1);
  const tables = seen.flatMap(({ key, person, tables }) => tables.map((table) => ({ ...table, key, person })));
  return {
    ...own,
    hostKey: seen.find((each) => each.person?.may_host)?.key,
    tables: tables.filter((table, index) => tables.findIndex((other) => other.table === table.table) === index),
  };
}

/** The table in the address, as `lobby` lists it. */
export async function seatHere() {
  const table = new URLSearchParams(location.hash.slice(1)).get("table");
  return (await lobby()).tables.find((each) => each.table === table);
}

/** Sends a file as it is, so that the host sees its encoding. */
export async function upload(path, key, file) {
  const request = { method: "POST", headers: { Authorization: `Bearer ${key}` }, body: file };
  const response = await fetch(new URL(`api/${path}`, SITE), request).catch(() => {
    throw new Error("The file could not be sent. Choose it again.");
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Error(answer?.detail ?? `The host answered with HTTP ${response.status}.`);
  return answer;
}

/** To the library or to guided creation. `from` is the table whose door leads there. */
export function linkToPage(page, from) {
  return `#${new URLSearchParams({ page, ...(from && { from }) })}`;
}

export function linkTo(table) {
  return `#${new URLSearchParams({ table })}`;
}
