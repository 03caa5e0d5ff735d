// The table's screen: joins the connection to the story, the scene and the composer.

import { button, el, fill } from "../common/dom.js";
import { Table } from "../common/tablestage.js";
import { Atlas } from "./atlas.js";
import { Board } from "./board.js";
import { Composer } from "./composer.js";
import { menuDialog, rewordDialog, safetyDialog, searchDialog } from "./dialogs.js";
import { characterPage, page } from "./door.js";
import { drawOrder } from "./fight.js";
import { SITE } from "./host.js";
import { GridPicture, Picture } from "./picture.js";
import { drawScene } from "./scene.js";
import { Story } from "./story.js";

/** Returns the function that leaves the table. */
export function sitDown(seat, show) {
  const table = new Table(SITE, { ...seat, view: true, reveal: true, map: true });
  const listening = new AbortController();
  const { signal } = listening;
  let screen = null;
  let refuse = null; // Set while a new character waits for the host's answer.
  let problem = "";

  function create(character) {
    if (!table.post("character.create", character)) throw new Error("There is no connection. Try again in a moment.");
    return new Promise((_, reject) => (refuse = (text) => reject(new Error(text))));
  }

  let asking = false;
  function askForCharacter(welcome) {
    if (!asking) show(characterPage(welcome, create));
    asking = true;
  }

  table.addEventListener("frame", ({ detail: frame }) => {
    const { type, payload } = frame;
    if (type === "system.error") problem = payload.text;
    if (type === "system.welcome") {
      if (screen && screen.watching !== (payload.role === "spectator")) return location.reload();
      if (!payload.character && payload.role === "player") return askForCharacter(payload);
      const isNew = screen?.character !== payload.character;
      screen ??= new Screen(table, seat, payload, askForCharacter, signal);
      screen.character = payload.character;
      screen.follow(frame);
      if (isNew) show(screen.root);
      if (isNew) [asking, refuse] = [false, null];
    } else if (type === "system.error" && refuse) {
      refuse(payload.text);
      refuse = null;
    } else {
      screen?.follow(frame);
    }
  });

  table.addEventListener(
    "status",
    ({ detail: status }) => {
      if (status === "restored") return location.reload();
      screen?.connected(status === "open");
      if (status === "lost") refuse?.("The connection dropped. Try again.");
      if (status === "closed") show(page("Tablestage", el("p.card.failed", { role: "alert" }, problem), el("a", { href: "#lobby" }, "Go to the lobby")));
    },
    { signal },
  );
  document.addEventListener("visibilitychange", () => document.hidden || table.reconnect(), { signal });
  addEventListener("online", () => table.reconnect(), { signal });
  return () => {
    listening.abort();
    table.close();
    document.querySelector("dialog")?.close();
  };
}

class Screen {
  #waiting = { text: "" };
  #queued = new Set();
  #online = true;
  #following = true;
  #showResults = null;
  #view = null;
  #sheet = null;

  constructor(table, seat, welcome, askForCharacter, signal) {
    Object.assign(this, { table, askForCharacter, card: welcome.card, watching: welcome.role === "spectator" });
    this.#queued = new Set(welcome.open_inputs);
    this.composer = new Composer(table, !this.watching && welcome.voice || null, signal);
    // Earlier pages stay outside the live region, or a screen reader would read them all out.
    this.earlier = el("div");
    this.live = el("div", { role: "log", "aria-label": "The story" });
    this.more = button("Earlier", () => table.post("log.request", { before: this.before }), { class: "quiet more", hidden: true });
    this.story = new Story(el("div.story", this.more, this.earlier, this.live), {
      send: (line) => this.composer.answer(line),
      reveal: (number) => table.post("roll.reveal", { number }),
      reword: (turn, text) => rewordDialog(table, turn, text),
    });
    this.scroller = el("div.scroller", { tabindex: 0, role: "region", "aria-label": "Story and history" }, this.story.root);
    this.status = el("p.status", { role: "status" });
    this.banner = el("div.banner", { role: "alert" });
    this.order = el("div.order", { role: "group", "aria-label": "The order of the fight" });
    this.picture = new Picture(seat);
    this.gridPicture = new GridPicture(seat);
    const send = (line) => {
      this.#openScene(false);
      this.composer.send(line);
    };
    this.atlas = new Atlas(send);
    this.board = new Board(this.watching ? null : { send, move: (x, y, dash) => table.move(x, y, { dash }) });
    this.scene = el("div");
    this.where = el("small");
    this.toggle = button("Scene", () => this.#openScene(!this.root.matches(".scene-open")), { class: "toggle", "aria-controls": "scene", "aria-expanded": "false" });
    this.root = el(
      "div.table",
      el(
        "header.bar",
        el("img", { src: "common/icon.svg", alt: "" }),
        el("div.title", el("h1", { tabindex: -1 }, welcome.title), this.where),
        button("Search", () => (this.#showResults = searchDialog(table)), { class: "quiet" }),
        button("Table", () => menuDialog(seat, this.card, Boolean(this.composer.talk), () => this.composer.answer("/end")), { class: "quiet" }),
        this.toggle,
        button("Stop", () => safetyDialog(table, this.story.passages()), { class: "danger", "aria-label": "Stop the scene (safety flag)" }),
      ),
      el("main", this.board.root, this.scroller, el("footer", this.order, this.banner, this.status, !this.watching && this.composer.root)),
      el("aside.scene", { id: "scene", "aria-label": "The scene" }, this.gridPicture.root, this.picture.root, this.scene),
    );
    this.root.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || !this.root.matches(".scene-open")) return;
      this.#openScene(false);
      this.toggle.focus();
    });
    document.title = `${welcome.title} · Tablestage`;
    this.#keepToTheEnd();
    if (welcome.recap) this.live.append(el("div.entry.notice.recap", el("span.label", "The story so far"), el("p", welcome.recap)));
    if (welcome.recap || this.watching) this.before = welcome.sequence + 1;
    this.connected(true);
  }

  connected(online) {
    this.#online = online;
    this.#waiting = { text: "" }; // A new connection is told afresh.
    if (!online) this.composer.talk?.lost();
    if (online && this.before && this.more.hidden) this.more.click(); // The first page hasn't come yet.
    this.#showStatus();
  }

  follow(frame) {
    const { type, payload } = frame;
    this.composer.follow(frame);
    for (const part of [this.picture, this.gridPicture, this.atlas, this.board]) part.follow(frame);
    if (type.startsWith("map.")) return;
    if (type === "character.view") return this.#draw((this.#view = payload));
    if (type === "character.sheet") this.#sheet = { ...payload, sheet_schema: payload.sheet_schema ?? this.#sheet.sheet_schema };
    if (type === "character.sheet") return this.#draw(this.#view);
    if (type === "log.page") return payload.search ? this.#showResults?.(payload) : this.#addPage(payload);
    if (type === "turn.waiting") this.#waiting = payload;
    if (type === "turn.accepted" && !payload.repeat) this.#queued.add(payload.input_id);
    if (type === "turn.closed") this.#queued.delete(payload.input_id);
    if (type === "log.hidden" && payload.reason === "flagged") this.live.querySelector(".recap")?.remove();
    this.story.add(frame, this.live);
    this.#showStatus();
  }

  #addPage({ frames, before }) {
    if (frames.at(-1)?.sequence >= (this.before ?? 0)) return; // It was asked for twice.
    const fromEnd = this.scroller.scrollHeight - this.scroller.scrollTop;
    const section = el("div");
    this.earlier.prepend(section);
    for (const frame of frames) this.story.add(frame, section);
    this.before = before;
    this.more.hidden = before === null;
    this.scroller.scrollTop = this.scroller.scrollHeight - fromEnd;
  }

  #draw(view) {
    const own = view.party.find((member) => member.own);
    this.card = view.card;
    this.where.textContent = [own?.name ?? "Watching", view.place?.name].filter(Boolean).join(" · ");
    drawOrder(this.order, view.fight, () => this.composer.answer("done"));
    drawScene(this.scene, view, view.place && this.#sheet, this.atlas, ({ line, unfinished }) => {
      this.#openScene(false);
      if (unfinished) this.composer.begin(line);
      else this.composer.send(line);
    });
    this.#showStatus();
    const over = !view.ending && { retired: "'s part is over.", dead: " is dead, and may yet be revived." }[own?.status];
    const banner = view.consent_for ? `${view.consent_for} asks to take back their turn.` : over ? own.name + over : "";
    if (banner === (this.banner.firstChild?.textContent ?? "")) return;
    const answer = (label, line) => button(label, () => this.composer.answer(line));
    const another = button("Bring another character", () => this.askForCharacter({ card: view.card }));
    fill(this.banner, banner && [el("span", banner), view.consent_for ? [answer("Agree", "/yes"), answer("Let it stand", "/no")] : another]);
  }

  #showStatus() {
    const { text, actor } = this.#waiting;
    const whose = actor ? `${actor}'s turn` : "Your turn";
    const next = actor && this.#queued.size ? " Your line is waiting." : "";
    const up = this.#view?.fight?.order.find((each) => each.current);
    const floor = !up ? "The floor is open." : up.own ? "It is your turn to act." : `${up.name} is to act. You can speak and look.`;
    const rolling = this.live.querySelector(".pending") && "The dice are in the air.";
    const idle = this.watching ? "You are watching." : rolling ? rolling : this.#queued.size ? "Your line is waiting…" : floor;
    const status = !this.#online ? "The connection dropped. Trying again…" : text ? `${whose}: ${text}…${next}` : idle;
    if (this.status.textContent !== status) this.status.textContent = status;
    this.status.className = `status ${!this.#online ? "failed" : text || this.#queued.size ? "busy" : ""}`;
  }

  #openScene(open) {
    this.root.classList.toggle("scene-open", open);
    this.toggle.setAttribute("aria-expanded", open);
  }

  /** New text scrolls into sight, unless the reader has gone back up. */
  #keepToTheEnd() {
    const { scroller } = this;
    const toTheEnd = () => this.#following && (scroller.scrollTop = scroller.scrollHeight);
    let top = 0;
    scroller.onscroll = () => {
      const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
      if (atEnd || scroller.scrollTop < top) this.#following = atEnd;
      top = scroller.scrollTop;
    };
    this.root.addEventListener("sent", () => (this.#following = true));
    const observer = new ResizeObserver(toTheEnd);
    for (const each of [scroller, this.story.root]) observer.observe(each);
  }
}
