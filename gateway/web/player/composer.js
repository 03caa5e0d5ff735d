// Where a player types, and the buttons that stand for slash commands.

import { button, el } from "../common/dom.js";
import { Talk } from "./talk.js";

const MAX_LINE = 4000;

export class Composer {
  #sent = new Map();
  #last = "";
  #spoken = false;

  /** `voice` is the host's offer of push to talk, if it makes one. `signal` aborts when the table is left. */
  constructor(table, voice, signal) {
    this.table = table;
    this.talk = voice && new Talk(table, voice, (text) => this.#correct(text), signal);
    this.input = el("textarea", {
      rows: 1,
      autofocus: matchMedia("(pointer: fine)").matches,
      enterkeyhint: "send",
      placeholder: "Say or do something…",
      "aria-label": "What you say or do",
      onkeydown: (event) => this.#key(event),
    });
    const tool = (label, title, onclick) => button(label, onclick, { class: "quiet", title });
    this.root = el(
      "form.composer",
      { onsubmit: (event) => (event.preventDefault(), this.#submit()) },
      this.talk?.heard,
      el("div.row", this.input, this.talk?.button, el("button.primary", "Send")),
      el(
        "div.tools",
        tool("Go on", "Let the others talk", () => this.send("")),
        tool("Take back", "Take back your latest turn", () => this.send("/undo")),
        tool("Retry reply", "Have the latest reply written again", () => this.send("/again")),
        tool("Note", "Write to the other players, out of character", () => this.begin("/ooc ")),
        tool("Help", "How to play", () => this.send("/help")),
      ),
    );
  }

  send(line, options) {
    this.root.dispatchEvent(new CustomEvent("sent", { bubbles: true }));
    // One character over is enough for the host to refuse it, and keeps the frame within its own limit.
    this.#sent.set(this.table.send([...line].slice(0, MAX_LINE + 1).join(""), options), line);
  }

  /** For a button that is about to go. Focus moves here, unless that would bring up a phone's keyboard. */
  answer(line) {
    this.send(line);
    if (matchMedia("(pointer: fine)").matches) this.input.focus();
  }

  begin(words) {
    this.input.value = words + this.input.value;
    this.input.focus();
  }

  /** A line that the host turned away goes back in the box. */
  follow(frame) {
    const { type, payload } = frame;
    this.talk?.follow(frame);
    if (type === "system.error" && this.#sent.has(payload.input_id)) this.input.value ||= this.#sent.get(payload.input_id);
    if (type === "turn.closed") this.#sent.delete(payload.input_id);
  }

  #correct(text) {
    this.input.value = `${this.input.value} ${text}`.trim();
    this.#spoken = true;
    this.input.focus();
  }

  #submit() {
    this.#last = this.input.value;
    this.input.value = "";
    this.send(this.#last, { voice: this.#spoken });
    this.#spoken = false;
    this.talk?.heard.replaceChildren();
  }

  #key(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      this.#submit();
    } else if (event.key === "ArrowUp" && !this.input.value) {
      this.input.value = this.#last;
    }
  }
}
