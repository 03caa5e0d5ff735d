// The sheet: its shape, what it shows, and how JSON is read.
import { z } from "zod";
import { type Character, type Finding, type Status, Unreadable } from "./contract.js";

export const MOST = 1_000_000; // So that every sum fits the contract's 32-bit numbers.
export const amount = z.int().min(0).max(MOST);
export const signed = z.int().min(-MOST).max(MOST);
export const anyObject = z.record(z.string(), z.unknown());

export const Sheet = z.strictObject({
  health: amount.meta({ title: "Health" }),
  most_health: amount.meta({ title: "Most health" }),
  skill: signed.meta({ title: "Skill" }),
  defence: signed.meta({ title: "Defence" }),
  gifted: z.boolean().default(false).meta({ title: "Gifted" }),
  dead: z.boolean().default(false).meta({ title: "Dead", "x-hidden": true }),
});
export type Sheet = z.infer<typeof Sheet>;

type Read<T> = { value: T; errors?: undefined } | { value?: undefined; errors: Finding[] };

export function read<T>(shape: z.ZodType<T>, text: string): Read<T> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return { errors: [{ text: "Not valid JSON" }] };
  }
  const { data, error } = shape.safeParse(json);
  return error ? { errors: findingsOf(error) } : { value: data };
}

export function findingsOf(error: z.ZodError): Finding[] {
  return error.issues.slice(0, 20).map((issue) => ({ field: issue.path.join("."), text: issue.message }));
}

export function readOrThrow<T>(shape: z.ZodType<T>, text: string, otherwise: string): T {
  const { value, errors } = read(shape, text);
  if (errors) throw new Unreadable(`${otherwise} (${errors[0]?.field || "the text"}: ${errors[0]?.text}).`);
  return value;
}

export function sheetOf(holder: { name: string; sheetJson: string }): Sheet {
  return readOrThrow(Sheet, holder.sheetJson, `${holder.name || "That"} has no 2d6 sheet`);
}

export function statusOf(sheet: Sheet): Status {
  const standing = sheet.dead ? "DEAD" : sheet.health ? "ABLE" : "DOWN";
  return {
    standing,
    dying: standing === "DOWN",
    look: standing === "ABLE" && sheet.health < sheet.most_health ? "hurt" : "",
    figures: [
      { label: "Health", value: sheet.health, most: sheet.most_health },
      { label: "Defence", value: sheet.defence },
    ],
  };
}

export function warningsOf(sheet: Sheet): Finding[] {
  const usual = [["skill", 3], ["defence", 10], ["health", sheet.most_health], ["most_health", 12]] as const;
  return usual
    .filter(([field, most]) => sheet[field] > most)
    .map(([field, most]) => ({ field, text: `Over ${most}, which is the most that these rules give` }));
}

export function withSign(value: number): string {
  return value < 0 ? `${value}` : `+${value}`;
}

export function characterOf(sheet: Sheet): Character {
  const summary = `Skill ${withSign(sheet.skill)}, health ${sheet.most_health}${sheet.gifted ? ", gifted" : ""}`;
  return { sheetJson: JSON.stringify(sheet), summary, status: statusOf(sheet), warnings: warningsOf(sheet) };
}
