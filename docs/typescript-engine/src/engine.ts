// The 2d6 rules, the same as the Python starter's. Nothing is kept between calls.
import { characters, recruit } from "./characters.js";
import type { Engine } from "./contract.js";
import { play } from "./play.js";

const RULES = {
  check: "A check is 2d6 + skill: 6 is easy, 8 is medium and 10 is hard.",
  attack: "An attack is 2d6 + skill against the target's defence. A hit does 1d2 plus the weapon's damage.",
  dying: "At 0 health a player is dying, and rolls 2d6 each turn: 9 or more gets up, and 4 or less dies.",
  tend: "Tending wounds heals 1d6, and gets someone up.",
  spark: "The gifted can cast spark: 2d6 + skill against the target's defence, for 1d6 harm.",
  camp: "Making camp takes eight hours, and restores all your health.",
};

export const engine: Engine = {
  ...play,
  ...characters,

  Describe: () => ({
    name: "2d6",
    title: "Two dice",
    schemaVersion: 1,
    readyMade: [recruit("warden", 8, "Brannoch"), recruit("adept", 8, "Isaude")],
    tools: [{ name: "rules", description: "look up a rule", cues: ["rule", "rules"], lookup: true }],
    reserved: ["cast spark"],
  }),

  CallTool({ tool, words }) {
    if (tool !== "rules") return { refusal: "There is no such tool." };
    const found = Object.entries(RULES).filter(([topic]) => words.toLowerCase().includes(topic));
    return { text: (found.length ? found.map(([, text]) => text) : Object.values(RULES)).join(" ") };
  },
};
