// The calls that make, check, write and read characters.
import { z } from "zod";
import type { Character, Engine, Finding } from "./contract.js";
import { Cup } from "./cup.js";
import { anyObject, characterOf, findingsOf, read, readOrThrow, Sheet, sheetOf, warningsOf } from "./sheets.js";

const ORDINARY: Sheet = { health: 6, most_health: 6, skill: 0, defence: 6, gifted: false, dead: false };
const CALLINGS = {
  warden: { label: "Warden", detail: "Hard to hit, and carries a spear.", gains: { skill: 1, defence: 8 } },
  adept: { label: "Adept", detail: "Can cast spark.", gains: { skill: 1, gifted: true } },
};

const Carried = z.strictObject({
  name: z.string().min(1).max(80),
  count: z.int().min(1).max(1e9),
  stats_json: z.string().default("").refine((text) => read(anyObject, text || "{}").value, "Not a JSON object"),
  value: z.int().min(0).max(1e9).default(0),
  plural: z.string().max(80).default(""),
});
const Saved = z.strictObject({
  schema_version: z.literal(1),
  name: z.string(),
  description: z.string().default(""),
  backstory: z.string().default(""),
  creature: z.boolean().default(false),
  sheet: Sheet,
  items: z.array(Carried).default([]),
});

export function recruit(calling: keyof typeof CALLINGS, health: number, name = ""): Character {
  return {
    ...characterOf({ ...ORDINARY, ...CALLINGS[calling].gains, health, most_health: health }),
    name,
    description: `A travelling ${calling}.`,
    items: calling === "warden" ? [{ name: "spear", count: 1, statsJson: '{"damage": 1}', value: 2 }] : [],
  };
}

export const characters = {
  GetSchema: () => ({ schemaJson: JSON.stringify(z.toJSONSchema(Sheet, { io: "input" })), schemaVersion: 1 }),

  Validate({ sheetJson }) {
    const { value, errors } = read(Sheet, sheetJson);
    return errors ? { errors } : { warnings: warningsOf(value) };
  },

  ToJson(character) {
    const { name, description, backstory, creature } = character;
    const items = character.items.map(({ id: _, statsJson, ...rest }) => ({ ...rest, stats_json: statsJson }));
    const saved = { schema_version: 1, name, description, backstory, creature, sheet: sheetOf(character), items };
    return { text: JSON.stringify(saved, null, 2) };
  },

  FromJson({ text }) {
    const { value, errors } = read(Saved, text.replace(/^\uFEFF/, ""));
    if (errors) return { errors };
    const { name, description, backstory, creature, sheet } = value;
    const items = value.items.map(({ stats_json, ...rest }) => ({ ...rest, statsJson: stats_json }));
    return { characters: [{ ...characterOf(sheet), name, description, backstory, creature, items }], format: "2d6" };
  },

  MakeCreature({ reference, overridesJson, player }) {
    const overrides = read(anyObject, overridesJson || "{}").value;
    const warnings: Finding[] = [];
    if (reference || !overrides) {
      warnings.push({ text: "These rules know only health, most_health, skill, defence and gifted." });
    }
    let sheet = { ...ORDINARY };
    for (const [key, value] of Object.entries(overrides ?? {})) {
      const { data, error } = Sheet.safeParse({ ...sheet, [key]: value });
      if (error) warnings.push(...findingsOf(error));
      else sheet = data;
    }
    if (overrides?.most_health === undefined) sheet.most_health = sheet.health;
    sheet.dead ||= !sheet.health && !player;
    return { ...characterOf(sheet), creature: !player, warnings: [...warningsOf(sheet), ...warnings] };
  },

  CreateCharacter({ stateJson, answer, draws }) {
    if (!stateJson) {
      const cup = new Cup(draws);
      const health = cup.roll("", "Health", { count: 1, sides: 6, bonuses: [{ source: "everyone", value: 5 }] }).total;
      return {
        stateJson: JSON.stringify(health),
        question: `You have ${health} health. What is your calling?`,
        options: Object.entries(CALLINGS).map(([id, { label, detail }]) => ({ id, label, detail })),
        rolls: cup.rolls,
      };
    }
    if (!Object.hasOwn(CALLINGS, answer)) return { refusal: `Choose ${Object.keys(CALLINGS).join(" or ")}.` };
    const health = readOrThrow(z.int().min(6).max(11), stateJson, "That is not this engine's state");
    return { character: recruit(answer as keyof typeof CALLINGS, health) };
  },
} satisfies Partial<Engine>;
