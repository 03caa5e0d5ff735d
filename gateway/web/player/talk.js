// Push to talk: the button, its key, and the words as they are heard.

import { choice, el, field } from "../common/dom.js";
import { openMicrophone } from "./microphone.js";

const KEY = "F2";
const LANGUAGES = "ar ca cs da de el en es fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi zh".split(" ");

const setting = (name) => localStorage.getItem(`tablestage.${name}`) || null;

export function voiceSettings() {
  const names = new Intl.DisplayNames("en", { type: "language" });
  const pick = (name, options) => {
    const select = choice(name, options, setting(name) ?? "");
    select.onchange = () => localStorage.setItem(`tablestage.${name}`, select.value);
    return select;
  };
  const languages = LANGUAGES.map((code) => [code, names.of(code)]).sort((one, other) => one[1].localeCompare(other[1]));
  return el(
    "div",
    field("When I speak", pick("correct", [["", "As the host has set"], ["no", "Send it at once"], ["yes", "Let me correct it first"]])),
    field("I speak", pick("language", [["", "Detect, or as the host has set"], ...languages])),
  );
}

export class Talk {
  #held = false;
  #opening = false;
  #speaking = null; // The microphone and its recording, while the button is held.
  #awaited = null; // The id of the recording whose words are being shown.
  #cutShort = false;

  /** `correct(text)` puts heard words where the player can mend them. */
  constructor(table, { max_seconds }, correct, signal) {
    Object.assign(this, { table, correct, limit: max_seconds });
    const onKey = (keys, act) => (event) => {
      if (!keys.includes(event.key)) return;
      event.preventDefault();
      if (!event.repeat) act();
    };
    const [press, release] = [() => this.#press(), () => this.#release()];
    this.heard = el("p.heard", { role: "status" });
    this.button = el("button.talk", {
      type: "button",
      title: `Hold to talk, or hold ${KEY}`,
      "aria-label": "Hold to talk",
      "aria-keyshortcuts": KEY,
      "aria-pressed": "false",
      onpointerdown: (event) => event.button === 0 && (this.button.setPointerCapture(event.pointerId), press()),
      onpointerup: release,
      onpointercancel: release,
      oncontextmenu: (event) => event.preventDefault(),
      onkeydown: onKey([" ", "Enter"], press),
      onkeyup: onKey([" ", "Enter"], release),
      // A screen reader can click and can't hold, so its clicks start and stop.
      onclick: (event) => event.detail === 0 && (this.#held ? release() : press()),
    });
    addEventListener("keydown", onKey([KEY], press), { signal });
    addEventListener("keyup", onKey([KEY], release), { signal });
    addEventListener("blur", release, { signal });
    signal.addEventListener("abort", () => this.#abandon(""));
  }

  follow({ type, payload }) {
    if (type === "system.welcome") this.lost(); // A recording doesn't outlive its connection.
    const mends = type === "audio.final" && payload.text && !payload.submitted;
    if (mends) this.correct(payload.text); // Even from an earlier recording than the one being shown.
    if (!this.#awaited || (payload.recording ?? payload.input_id) !== this.#awaited) return;
    if (type === "audio.status") this.#show(`${payload.text}…`);
    if (type === "audio.partial") this.#show(`“${payload.text}”`);
    if (type === "system.error") this.#abandon(""); // The story shows the error.
    if (type === "audio.final") {
      this.#awaited = null;
      const limit = this.#cutShort ? `A recording can last ${this.limit} seconds. ` : "";
      this.#show(mends ? `${limit}Correct it if you need to, then send it.` : payload.text ? "" : "No words were heard, so nothing happened.");
    }
  }

  lost() {
    if (this.#awaited) this.#abandon("The connection dropped while you spoke. If your line doesn't appear, say it again.");
  }

  async #press() {
    this.#held = true;
    if (this.#opening || this.#speaking) return;
    this.#opening = true;
    try {
      await this.#listen(await openMicrophone());
    } catch (error) {
      this.#show(error.message, true);
    }
    this.#opening = false;
  }

  async #listen(microphone) {
    const recording = this.#held && this.table.record(microphone.sampleRate, setting("language"));
    if (!recording) {
      await microphone.close();
      return this.#show(this.#held ? "There is no connection. Try again in a moment." : "Keep the button held while you speak.");
    }
    [this.#speaking, this.#awaited, this.#cutShort] = [{ microphone, recording }, recording.id, false];
    let seconds = 0;
    microphone.listen((samples) => {
      seconds += samples.length / microphone.sampleRate;
      if (seconds <= this.limit && this.#awaited === recording.id) recording.add(samples);
      else if (this.#speaking) this.#release((this.#cutShort = true));
    });
    this.button.ariaPressed = "true";
    this.#show("Listening…");
  }

  async #release() {
    const recording = await this.#stop();
    if (!recording || recording.id !== this.#awaited) return;
    const chosen = setting("correct");
    recording.end(this.#cutShort || (chosen && chosen === "yes"));
    if (this.heard.textContent === "Listening…") this.#show("Making out your words…");
  }

  async #abandon(why) {
    this.#awaited = null;
    this.#show(why, true);
    (await this.#stop())?.cancel();
  }

  async #stop() {
    const speaking = this.#speaking;
    [this.#held, this.#speaking, this.button.ariaPressed] = [false, null, "false"];
    await speaking?.microphone.close();
    return speaking?.recording;
  }

  #show(text, failed = false) {
    this.heard.textContent = text;
    this.heard.classList.toggle("failed", failed);
  }
}
