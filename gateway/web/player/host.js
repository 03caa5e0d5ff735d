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

export function linkTo(table) {
  return `#${new URLSearchParams({ table })}`;
}
