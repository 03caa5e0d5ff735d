// The calls that play: two six-sided dice plus `skill`, against a number.
import { z } from "zod";
import type { Action, ActionRequest, Actor, Engine, Event, Item, Outcome, Stage } from "./contract.js";
import { Unreadable } from "./contract.js";
import { type Bonus, Cup } from "./cup.js";
import { amount, MOST, read, type Sheet, sheetOf, signed, statusOf, withSign } from "./sheets.js";

const NEEDED = { DIFFICULTY_UNSPECIFIED: 8, EASY: 6, MEDIUM: 8, HARD: 10 };
const Effect = z.strictObject({ harm: amount.default(0), heal: amount.default(0) });

/** A stage that has its actor, with a cup of its draws. */
type Scene = Stage & { actor: Actor; cup: Cup };

export const play = {
  GetStatus: (stage) => statusOf(sheetOf(sceneOf(stage).actor)),

  ListActions(stage) {
    const scene = sceneOf(stage);
    const sheet = sheetOf(scene.actor);
    const hostile = { aim: "FOE", mostTargets: 1, detail: `2d6${withSign(sheet.skill)} against defence` } as const;
    const friendly = { aim: "FRIEND", mostTargets: 1, detail: "1d6" } as const;
    const spells: Action[] = [{ id: "spark", kind: "CAST", name: "spark", words: ["spark"], ...hostile }];
    const actions: Action[] = [
      { id: "attack", kind: "ATTACK", name: "attack", ...hostile },
      ...(sheet.gifted ? spells : []),
      { id: "tend", kind: "OTHER", name: "tend wounds", words: ["tend wounds", "tend"], ...friendly },
      { id: "camp", kind: "OTHER", name: "make camp", words: ["make camp"], aim: "NOBODY", detail: "8 hours" },
    ];
    return { actions: actions.map((action) => ({ ...action, unavailable: hindrance(scene, action.id) })) };
  },

  ResolveCheck({ stage, difficulty }) {
    const scene = sceneOf(stage);
    const refusal = hindrance(scene);
    if (refusal) return { refusal };
    const { success } = skillRoll(scene.cup, scene.actor, "Check", NEEDED[difficulty] ?? 8);
    return { rolls: scene.cup.rolls, success, spent: scene.round > 0 };
  },

  Attack(request) {
    const scene = sceneOf(request.stage);
    const refusal = hindrance(scene);
    if (refusal) return { refusal };
    if (!["", "attack"].includes(request.action)) return { refusal: "You have no such attack." };
    const weapon = scene.actor.items.find((item) => request.item && item.id === request.item);
    if (request.item && !weapon) return { refusal: "You aren't carrying that." };
    return strike(scene, request, "Attack", 2, weapon ? [{ source: weapon.name, value: damageOf(weapon) }] : []);
  },

  Cast(request) {
    const scene = sceneOf(request.stage);
    if (!sheetOf(scene.actor).gifted || request.action !== "spark") return { refusal: "You can't cast that." };
    const refusal = hindrance(scene);
    if (refusal) return { refusal };
    const outcome = strike(scene, request, "Spark", 6, []);
    if (outcome.refusal) return outcome;
    const target = onStage(scene, request.targets[0]);
    const text = `casts a spark, which ${outcome.success ? "strikes" : "misses"} ${target.name}`;
    return { ...outcome, events: [event("spell", scene.actor, text), ...(outcome.events ?? [])] };
  },

  TakeAction({ stage, action, targets }) {
    const scene = sceneOf(stage);
    const { actor, cup } = scene;
    const refusal = hindrance(scene, action);
    if (refusal) return { refusal };
    if (action === "camp") {
      return heal({ minutes: 480, events: [event("rest", actor, "makes camp, and rests")] }, actor, MOST);
    }
    if (action !== "tend") return { refusal: "You can't do that." };
    const patient = targets.length ? onStage(scene, targets[0]) : actor;
    const sheet = sheetOf(patient);
    if (sheet.dead) return { refusal: sentence(patient, "is past help") };
    if (sheet.health >= sheet.most_health) return { refusal: sentence(patient, "isn't hurt") };
    const { total } = cup.roll(actor.id, "Tending wounds", { count: 1, sides: 6 });
    const whose = patient.id === actor.id ? "their own" : `${patient.name}'s`;
    const tends = event("tending", actor, `tends ${whose} wounds`);
    return heal({ rolls: cup.rolls, events: [tends], spent: scene.round > 0 }, patient, total);
  },

  ApplyEffect({ stage, effectJson, makeChange }) {
    const { actor } = sceneOf(stage);
    sheetOf(actor);
    if (makeChange) return { refusal: "Nobody makes change here." };
    const effect = read(Effect, effectJson ?? "").value;
    // As from a pack for another game. Play goes on.
    if (!effect || (effect.harm && effect.heal)) return { refusal: 'An effect is {"harm": N} or {"heal": N}.' };
    return effect.harm ? harm({}, actor, effect.harm) : heal({}, actor, effect.heal);
  },

  RollInitiative({ stage, rollers }) {
    const scene = sceneOf(stage);
    const ranks = rollers.map((id) => [id, skillRoll(scene.cup, onStage(scene, id), "Initiative").total] as const);
    return { rolls: scene.cup.rolls, ranks: Object.fromEntries(ranks) };
  },

  StartTurn({ stage }) {
    const { actor, cup } = sceneOf(stage);
    const sheet = sheetOf(actor);
    if (sheet.dead || sheet.health) return { spent: sheet.dead };
    const roll = cup.roll(actor.id, "Clinging to life", { count: 2, sides: 6, needed: 9, note: "4 or less dies" });
    const outcome = { rolls: cup.rolls, spent: !roll.success };
    if (roll.success) return changed(outcome, actor, { ...sheet, health: 1 }, event("up", actor, "gets up"));
    if (roll.total <= 4) return changed(outcome, actor, { ...sheet, dead: true }, event("death", actor, "dies"));
    return outcome;
  },

  EndFight: () => ({}), // Where a system would award experience, and end what lasts for one fight.
} satisfies Partial<Engine>;

function sceneOf(stage: Stage | null): Scene {
  if (!stage?.actor) throw new Unreadable("The stage has no actor.");
  return { ...stage, actor: stage.actor, cup: new Cup(stage.draws) };
}

function onStage(scene: Scene, id: string | undefined): Actor {
  const actor = [scene.actor, ...scene.others].find((each) => each.id === id);
  if (!actor) throw new Unreadable(`'${id}' is not on the stage.`);
  return actor;
}

/** Why the actor can't do that now. Listing and acting share it, so they can't disagree. */
function hindrance(scene: Scene, action = ""): string {
  const sheet = sheetOf(scene.actor);
  if (sheet.dead || !sheet.health) return "You are in no state to act.";
  if (scene.round && scene.spent) return "You have already acted this turn.";
  return scene.round && action === "camp" ? "You can't make camp in a fight." : "";
}

function strike(scene: Scene, { targets }: ActionRequest, label: string, sides: number, bonuses: Bonus[]): Outcome {
  const { actor, cup } = scene;
  if (targets.length !== 1) return { refusal: "Choose one target." };
  const target = onStage(scene, targets[0]);
  const sheet = sheetOf(target);
  if (sheet.dead) return { refusal: sentence(target, "is already dead") };
  const { success } = skillRoll(cup, actor, label, sheet.defence);
  const damage = success ? cup.roll(actor.id, "Damage", { count: 1, sides, bonuses }).total : 0;
  return harm({ rolls: cup.rolls, success, spent: scene.round > 0 }, target, damage);
}

function skillRoll(cup: Cup, who: Actor, label: string, needed?: number) {
  const bonuses = [{ source: "skill", value: sheetOf(who).skill }];
  return cup.roll(who.id, label, { count: 2, sides: 6, bonuses, needed });
}

function damageOf(weapon: Item): number {
  return read(z.object({ damage: signed }), weapon.statsJson).value?.damage ?? 0;
}

function harm(outcome: Outcome, who: Actor, damage: number): Outcome {
  const sheet = sheetOf(who);
  if (sheet.dead || damage <= 0) return outcome;
  const health = Math.max(0, sheet.health - damage);
  const dead = !health && !who.player;
  return changed(outcome, who, { ...sheet, health, dead }, event("harm", who, `takes ${damage} harm`));
}

function heal(outcome: Outcome, who: Actor, most: number): Outcome {
  const sheet = sheetOf(who);
  const gain = Math.min(most, sheet.most_health - sheet.health);
  if (sheet.dead || gain <= 0) return outcome;
  const regains = event("healing", who, `regains ${gain} health`);
  return changed(outcome, who, { ...sheet, health: sheet.health + gain }, regains);
}

function changed(outcome: Outcome, who: Actor, sheet: Sheet, told: Event): Outcome {
  const change = { id: who.id, sheetJson: JSON.stringify(sheet), status: statusOf(sheet) };
  return { ...outcome, changes: [...(outcome.changes ?? []), change], events: [...(outcome.events ?? []), told] };
}

function event(kind: string, who: Actor, does: string): Event {
  return { kind, subject: who.id, text: sentence(who, does) };
}

function sentence(who: Actor, does: string): string {
  return `${who.name.replace(/^./u, (first) => first.toUpperCase())} ${does}.`;
}
