// Draws any engine's sheet from its JSON Schema. It knows shapes (a number, a list, a group), and no game.

import { el } from "./dom.js";

const DEEPEST = 8;
const LONGEST_INLINE = 40;

export function sheetElement(schema, sheet) {
  const root = schema ?? {};
  return el("div.character-sheet", group(part(root, root, "", sheet, 0)?.parts ?? []));
}

/** A value and its schema as one tree: `{title, hint}` with `value` or `parts`. Null for what isn't shown. */
function part(root, declared, name, value, depth) {
  const schema = resolved(root, declared, value);
  if (schema["x-hidden"] || depth > DEEPEST || [null, undefined, "", false].includes(value)) return null;
  if (value === 0 && schema.default === 0) return null; // Nothing of it yet. A score of 0 that was given still shows.
  // A type's title names the type. Only the property's own says what this value is.
  const about = { title: declared?.title ?? spaced(name), hint: declared?.description };
  if (typeof value !== "object") return { ...about, value: schema.title && "const" in schema ? schema.title : value };
  const list = Array.isArray(value);
  const keys = new Set([...(list ? [] : Object.keys(schema.properties ?? {})), ...Object.keys(value)]);
  const parts = [...keys].filter((key) => Object.hasOwn(value, key)).map((key) => {
    const own = list ? undefined : schema.properties?.[key];
    const shared = list ? (schema.prefixItems?.[key] ?? schema.items) : patterned(schema);
    return part(root, own ?? { allOf: [shared] }, list ? "" : key, value[key], depth + 1);
  });
  return parts.some(Boolean) ? { ...about, list, parts: parts.filter(Boolean) } : null;
}

function patterned(schema) {
  const patterns = Object.values(schema.patternProperties ?? {});
  return patterns.length === 1 ? patterns[0] : schema.additionalProperties;
}

/** Follows references, and takes the branch of a union that fits the value. */
function resolved(root, schema, value, depth = 0) {
  if (schema?.constructor !== Object || depth > DEEPEST) return {};
  const follow = (each) => resolved(root, each, value, depth + 1);
  const branch = (schema.anyOf ?? schema.oneOf ?? []).map(follow).find((each) => fits(each, value));
  const layers = [follow(pointed(root, schema.$ref)), ...(schema.allOf ?? []).map(follow), branch ?? {}, schema];
  return { ...Object.assign({}, ...layers), properties: Object.assign({}, ...layers.map((each) => each.properties)) };
}

function pointed(root, reference) {
  if (!reference?.startsWith("#")) return undefined;
  const steps = reference.split("/").slice(1);
  return steps.reduce((found, step) => found?.[step.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

function fits(schema, value) {
  if ("const" in schema) return schema.const === value;
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const tagged = Object.entries(schema.properties ?? {}).every(([key, each]) => each?.const === undefined || each.const === value?.[key]);
  return tagged && [schema.type ?? type].flat().some((each) => each.replace("integer", "number") === type);
}

function spaced(name) {
  const words = name.replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function shape({ value, parts }, index, all) {
  if (parts) return "section";
  if (value === true) return "mark";
  const isNumber = (each) => typeof each?.value === "number";
  return isNumber(all[index]) && [all[index - 1], all[index + 1]].some(isNumber) ? "figure" : "line"; // One alone fills no row.
}

/** Neighbours of one shape share a row, so the schema's order holds. */
function group(parts) {
  const runs = [];
  for (const [index, own] of parts.map(shape).entries()) {
    if (runs.at(-1)?.shape !== own) runs.push({ shape: own, parts: [] });
    runs.at(-1).parts.push(parts[index]);
  }
  return runs.map((run) => DRAW[run.shape](run.parts));
}

const pair = ({ title, hint, value }) => el("div", { title: hint }, el("dt", title), el("dd", String(value)));

const DRAW = {
  figure: (parts) => el(parts.length % 4 ? "dl.sheet-figures" : "dl.sheet-figures.fours", parts.map(pair)),
  line: (parts) => el("dl.sheet-lines", parts.map(pair)),
  mark: (parts) => el("ul.sheet-marks", parts.map(({ title, hint }) => el("li", { title: hint }, title))),
  section: (parts) => parts.map((each) => el("section", el("h4", { title: each.hint }, each.title), contents(each))),
};

function contents({ list, parts }) {
  if (!list && !parts.every((each) => each.parts)) return group(parts);
  const short = parts.every((each) => !each.parts && String(each.value).length <= LONGEST_INLINE);
  return el(short ? "ul.sheet-marks" : "ul.sheet-rows", parts.map((each) => el("li", row(each))));
}

/** A row is headed by its key, or else by its first text. */
function row({ title, value, list, parts }) {
  if (!parts) return String(value);
  const heading = title || list ? undefined : parts.find((each) => typeof each.value === "string");
  const rest = parts.filter((each) => each !== heading);
  return [el("b", heading?.value ?? title), " ", el("small", rest.map(inline).join(list ? ", " : " · "))];
}

function inline({ title, value, parts }) {
  if (value === true) return title;
  // A nameless entry that is all words reads best as a phrase, without its labels.
  if (!title && parts?.every((each) => typeof each.value === "string")) return parts.map((each) => each.value).join(" ");
  return `${title} ${parts ? parts.map(inline).join(", ") : value}`.trim();
}
