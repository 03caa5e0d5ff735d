// Dice: a request's draws, taken in order, with the receipts that the host will check.
import { type Roll, Unreadable } from "./contract.js";

export type Bonus = { source: string; value: number };
type Terms = { count: number; sides: number; bonuses?: Bonus[]; needed?: number; note?: string };

export class Cup {
  readonly rolls: Roll[] = [];
  private used = 0;

  constructor(private readonly draws: number[]) {}

  roll(roller: string, label: string, { count, sides, bonuses = [], needed, note }: Terms) {
    const draws = this.draws.slice(this.used, (this.used += count));
    if (draws.length < count) throw new Unreadable("The request has too few draws.");
    const dice = draws.map((draw) => ({ sides, value: (draw % sides) + 1 }));
    const modifiers = bonuses.filter((bonus) => bonus.value);
    const total = [...dice, ...modifiers].reduce((sum, each) => sum + each.value, 0);
    const success = needed === undefined ? undefined : total >= needed;
    const roll = { roller, label, dice, modifiers, total, needed, success, note };
    this.rolls.push(roll);
    return roll;
  }
}
