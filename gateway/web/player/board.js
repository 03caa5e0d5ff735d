// A fight's grid, above the story. A click, or the arrow keys and Enter, asks the host to move the player's token.

import { button, el, fill } from "../common/dom.js";
import { shape } from "./shapes.js";

const KEYS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
const FACINGS = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"];
const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"];
const GROUND = { ".": "floor", "#": "wall", o: "pillar" };

export class Board {
  #grid = null;
  #cursor = null;
  #actions;

  /** `actions` has `move(x, y, dash)` and `send(line)`, or is null for a spectator. */
  constructor(actions) {
    this.#actions = actions;
    this.field = el("div.field-of-battle", {
      tabindex: 0,
      role: "application",
      "aria-label": "The grid. Arrow keys choose a square, and Enter moves there.",
      onkeydown: (event) => this.#key(event),
      onclick: (event) => this.#point(event) && this.#choose(),
      onpointermove: (event) => event.pointerType === "mouse" && this.#point(event),
    });
    this.left = el("b");
    this.caption = el("span", { "aria-live": "polite" });
    this.fold = button("Hide", () => this.#fold(!this.field.hidden), { class: "quiet", "aria-label": "Show the grid", "aria-pressed": "true" });
    this.root = el("section.board", { hidden: true, "aria-label": "Map of the fight" }, this.field, el("div.legend", this.left, this.caption, this.fold));
    new ResizeObserver(() => this.#centre()).observe(this.field);
  }

  follow({ type, payload }) {
    if (type !== "map.grid") return;
    const standing = () => String([this.#grid?.left, this.#grid?.top, this.#own()?.x, this.#own()?.y]);
    const before = standing();
    this.#grid = payload.rows.length ? payload : null;
    const moved = standing() !== before;
    this.root.hidden = !this.#grid;
    if (!this.#grid) return fill(this.field);
    fill(this.field, drawing(payload));
    this.left.textContent = payload.moves.length ? `${payload.movement} ft left` : "";
    const own = this.#own();
    if (moved) this.#centre();
    this.#aim(moved || !this.#cursor ? [own?.x ?? payload.left, own?.y ?? payload.top] : this.#cursor);
  }

  #own() {
    return this.#grid?.tokens.find((each) => each.own) ?? this.#grid?.tokens[0];
  }

  #fold(folded) {
    this.field.hidden = folded;
    this.fold.textContent = folded ? "Show" : "Hide";
    this.fold.setAttribute("aria-pressed", !folded);
  }

  #centre() {
    const [own, svg, { field }] = [this.#own(), this.field.firstChild, this];
    if (!own || !svg) return;
    const size = svg.clientWidth / this.#grid.rows[0].length;
    field.scrollTo((own.x - this.#grid.left + 0.5) * size - field.clientWidth / 2, (own.y - this.#grid.top + 0.5) * size - field.clientHeight / 2);
  }

  #point({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.field.firstChild.getScreenCTM().inverse());
    return this.#aim([Math.floor(x), Math.floor(y)]);
  }

  #key(event) {
    const step = KEYS[event.key];
    if (!step && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!step) return this.#choose();
    this.#aim(this.#cursor.map((part, axis) => part + step[axis]));
    this.field.querySelector(".cursor").scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #at([x, y]) {
    const { rows, sight, left, top, tokens, moves } = this.#grid;
    const here = (each) => each.x === x && each.y === y;
    const token = tokens.find((each) => here(each) && each.status !== "dead");
    return { square: rows[y - top]?.[x - left], lit: sight[y - top]?.[x - left] === "*", token, body: tokens.find(here), move: moves.find(here) };
  }

  /** Whether the square is on the grid. */
  #aim(cell) {
    const { square, lit, token, body, move } = this.#at(cell);
    if (square === undefined) return false;
    this.#cursor = cell;
    for (const [axis, name] of ["x", "y"].entries()) this.field.querySelector(".cursor").setAttribute(name, cell[axis]);
    const met = token ?? body;
    const who = met && [met.own ? "You" : met.name, met.status !== "able" && met.status];
    const going = move && (move.dash ? `dash ${move.feet} ft, which takes your action` : `move ${move.feet} ft`);
    const text = [who, going || (!who && (GROUND[square] ?? "unseen")), !lit && square !== " " && "remembered"].flat().filter(Boolean).join(", ");
    if (this.caption.textContent !== `${cell}: ${text}`) this.caption.textContent = `${cell}: ${text}`;
    return true;
  }

  #choose() {
    const { token, move } = this.#at(this.#cursor);
    if (!token) this.#actions?.move(...this.#cursor, Boolean(move?.dash));
    else if (!token.own) this.#actions?.send(`close on ${token.name}`);
  }
}

function drawing({ rows, sight, left, top, tokens, moves }) {
  const [width, height] = [rows[0].length, rows.length];
  const squares = rows.flatMap((row, y) => [...row].map((square, x) => ({ x: x + left, y: y + top, square, lit: sight[y][x] === "*" })));
  const path = (spec, cells, inset = 0.02) =>
    shape(`path.${spec}`, { d: cells.map(({ x, y }) => `M${x + inset} ${y + inset}h${1 - 2 * inset}v${1 - 2 * inset}h${2 * inset - 1}z`).join("") });
  const layer = (lit) => {
    const of = (kinds) => squares.filter((each) => each.lit === lit && kinds.includes(each.square));
    const pillars = of("o").map(({ x, y }) => shape("circle.wall", { cx: x + 0.5, cy: y + 0.5, r: 0.4 }));
    return shape(`g.${lit ? "lit" : "dim"}`, {}, path("floor", of(".o")), path("wall", of("#")), pillars);
  };
  const svg = shape(
    "svg",
    { viewBox: `${left} ${top} ${width} ${height}`, "aria-hidden": "true" },
    layer(false),
    layer(true),
    path("walk", moves.filter((each) => !each.dash)),
    path("dash", moves.filter((each) => each.dash), 0.43),
    tokens.toSorted((a, b) => (b.status === "dead") - (a.status === "dead")).map(token),
    shape("rect.cursor", { width: 1, height: 1, rx: 0.1 }),
  );
  svg.style.setProperty("--columns", width);
  return svg;
}

function token({ name, x, y, facing, side, own, current, status }) {
  const body = [
    shape("path.facing", { d: "M0 -0.56l0.2 0.26h-0.4z", transform: `rotate(${FACINGS.indexOf(facing) * 45})` }),
    shape("rect", { x: -0.37, y: -0.37, width: 0.74, height: 0.74, rx: side === "foe" ? 0.13 : 0.37 }),
    shape("text", { transform: "scale(0.03)" }, initials(name)),
  ];
  const cross = shape("path.cross", { d: "M-0.22 -0.22l0.44 0.44m0 -0.44l-0.44 0.44" });
  const spec = `g.token.${own ? "own" : side}.${status}.${current ? "current" : ""}`;
  return shape(spec, { transform: `translate(${x + 0.5} ${y + 0.5})`, "data-name": name }, status === "dead" ? cross : body);
}

/** "W2" for the second wolf. */
function initials(name) {
  const words = name.split(" ");
  const number = words.length > 1 && ORDINALS.indexOf(words[0].toLowerCase()) + 1;
  return number ? [...words.at(-1)][0].toUpperCase() + number : [...name].slice(0, 2).join("");
}
