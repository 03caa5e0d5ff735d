// Draws messages as the story. Each piece carries its sequence number, so that it can be reworded or removed.

import { button, el, fill } from "../common/dom.js";
import { pending, receipt } from "./dice.js";

const LABELS = { discovery: "You learn", ruling: "Ruling", ending: "The end" };
const GAPS = { flagged: "A passage was hidden here.", taken_back: "" };

export class Story {
  #wordings = new Map();
  #hidden = new Set();

  /** `actions` has `send(line)`, `reveal(number)` and `reword(turn, text)`. Without it, nothing can be clicked. */
  constructor(root, actions) {
    this.root = root;
    this.actions = actions;
  }

  /** Adds a frame at the end of `into`, which is the root or an element inside it. */
  add(frame, into = this.root) {
    const { type, payload, sequence, turn, via } = frame;
    if (this.#hidden.has(sequence)) return;
    if (type === "log.hidden") return this.#hide(frame, into);
    if (type === "narrative.wording") return this.#word(frame, into);
    if (type === "turn.accepted") this.root.querySelectorAll(".question button").forEach((each) => each.remove());
    const last = into.lastElementChild;
    if (type === "narrative.speech" && !payload.reported && last?.dataset.speech === speechKey(frame)) {
      return last.querySelector("q").append(el("span", { "data-sequence": sequence }, ` ${payload.text}`));
    }
    const entry = this.#entry(frame, into);
    if (!entry) return;
    entry.classList.add("entry");
    if (turn) entry.dataset.turn = turn;
    if (sequence && !entry.dataset.speech) entry.dataset.sequence = sequence;
    if (via && last?.dataset.via !== via) entry.prepend(el("span.label.via", `With ${via}`));
    if (via) entry.dataset.via = via;
    into.append(entry);
    this.#applyWording(turn);
  }

  /** The latest passages, as `[turn, opening words]`. */
  passages() {
    const told = [...this.root.querySelectorAll(":is(.line, .speech, .event, .prose, .ooc)[data-turn]")];
    const words = (entry) => [...entry.childNodes].map((child) => child.textContent).join(" ").slice(0, 70);
    return [...new Map(told.map((entry) => [entry.dataset.turn, words(entry)]))].slice(-12).reverse();
  }

  #entry(frame, into) {
    const { type, payload } = frame;
    const text = el("p", payload.text);
    const labelled = (spec, label, ...more) => el(spec, el("span.label", label), text, more);
    switch (type) {
      case "turn.accepted":
        return !payload.repeat && !/^\/(?!w(hisper)?\s)/i.test(payload.text) && el("div.line", el("span.unseen", "You: "), payload.voice && el("small", "spoken "), payload.text || "Go on…");
      case "turn.read":
        return el("div.read", `read as: ${payload.text}`);
      case "narrative.speech":
        return payload.own && this.actions ? null : speech(frame);
      case "narrative.event":
        return payload.kind in LABELS ? labelled(`div.event.${payload.kind}`, LABELS[payload.kind]) : el(`div.event.${payload.kind}`, text);
      case "narrative.prose":
        return el("div.prose", text);
      case "narrative.refusal":
        return labelled("div.refusal", "Not possible");
      case "narrative.question": {
        const answers = this.actions && payload.options.map((option) => button(option, () => this.actions.send(option)));
        return labelled("div.question", "The game master asks", el("div.row.wrap", answers));
      }
      case "roll.pending":
        return pending(payload, this.actions?.reveal);
      case "roll.result":
        into.querySelector(`.pending[data-roll="${payload.number}"]`)?.remove();
        return receipt(payload);
      case "roll.seed":
        return payload.revealed ? labelled("div.notice.seed", "The dice") : el("div.notice.seed", text);
      case "tool.result":
        return labelled("div.tool", payload.tool);
      case "system.ooc":
        return labelled("div.ooc", `${payload.author}, out of character`);
      case "system.notice":
        return el("div.notice", text);
      case "system.error":
        return labelled("div.refusal.error", "Error");
      case "safety.interrupted":
        return labelled("div.safety", "Safety flag");
      default:
        return null;
    }
  }

  #hide({ payload, sequence }, into) {
    for (const number of payload.sequences) {
      this.#hidden.add(number);
      for (const piece of document.querySelectorAll(`[data-sequence="${number}"]`)) {
        const entry = piece.closest(".entry");
        piece.remove();
        if (entry.dataset.speech && !entry.querySelector("q > span")) entry.remove();
      }
    }
    const gap = payload.sequences[0] === sequence && GAPS[payload.reason];
    if (gap && !into.lastElementChild?.matches(".gap")) into.append(el("div.entry.notice.gap", gap));
  }

  #word(frame, into) {
    if (!this.actions) return;
    const known = this.#wordings.get(frame.turn);
    if (!known || known.sequence < frame.sequence) this.#wordings.set(frame.turn, frame);
    if (frame.payload.own && !this.root.querySelector(`.wording[data-turn="${frame.turn}"]`)) {
      into.append(el("div.entry.wording", { "data-turn": frame.turn, "data-sequence": frame.sequence }));
    }
    this.#applyWording(frame.turn);
  }

  #applyWording(turn) {
    const frame = this.#wordings.get(turn);
    if (!frame) return;
    const { text, plain, about, own, edited } = frame.payload;
    if (own) {
      const row = this.root.querySelector(`.wording[data-turn="${turn}"]`);
      const edit = button("Edit", () => this.actions.reword(turn, text), { class: "quiet", "aria-label": "Edit this wording" });
      if (row) fill(row, `others read: ${text}`, edit);
      return;
    }
    const entry = this.root.querySelector(`[data-sequence="${about}"]`)?.closest(".entry");
    if (!entry || entry.dataset.worded === String(frame.sequence)) return;
    entry.dataset.worded = frame.sequence;
    entry.querySelector(".worded")?.remove();
    const body = entry.querySelector(":scope > p");
    body.before(el("div.worded", text));
    // An author's own words are followed by the plain outcome. The model's wording contains it.
    if (!entry.dataset.speech) Object.assign(body, { hidden: !edited, className: "plain", textContent: plain });
  }
}

function speechKey({ payload, turn }) {
  return JSON.stringify([turn, payload.speaker, payload.manner, payload.listener]);
}

function speech(frame) {
  const { speaker, text, listener, manner, reported } = frame.payload;
  if (reported) return el("div.event", el("p", reported));
  const to = manner === "whispered" ? `whispers to ${listener}` : listener && `to ${listener}`;
  const entry = el(
    `div.speech.${manner}`,
    { "data-speech": speechKey(frame) },
    el("span.label", speaker, to && el("small", ` ${to}`)),
    el("p", el("q", el("span", { "data-sequence": frame.sequence }, text))),
  );
  return tinted(entry, speaker);
}

const hues = new Map();

/** Each name gets the next hue round the wheel by the golden angle, so that those in one scene stay apart. */
export function tinted(element, name) {
  if (!hues.has(name)) hues.set(name, (200 + hues.size * 137.5) % 360);
  element.style.setProperty("--hue", hues.get(name));
  return element;
}
