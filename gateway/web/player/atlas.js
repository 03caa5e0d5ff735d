// The places that the player has discovered. The host gives only ways and their directions; the layout is made here.

import { button, el, fill } from "../common/dom.js";
import { shape } from "./shapes.js";

const [WIDTH, HEIGHT] = [100, 66]; // Of the plot that a place stands on, in pixels.
const OFFSETS = { north: [0, -1], south: [0, 1], east: [1, 0], west: [-1, 0] };
const ANYWHERE = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];
const NOT_ON_THE_COMPASS = { up: [0, -1], down: [0, 1] };

export class Atlas {
  #travel;
  #drawn = null;

  constructor(travel) {
    this.#travel = travel;
    this.scroller = el("div.atlas-scroller");
    this.root = el("section.atlas", { hidden: true, "aria-label": "Map of places" }, el("h3", "Map"), this.scroller);
    new ResizeObserver(() => this.#centre()).observe(this.scroller);
  }

  follow({ type, payload }) {
    if (type === "map.places" && JSON.stringify(payload) !== this.#drawn) this.#draw(payload);
  }

  #draw(map) {
    this.#drawn = JSON.stringify(map);
    const focused = this.root.contains(document.activeElement) && document.activeElement.dataset.place;
    const plots = layOut(map);
    const [xs, ys] = [0, 1].map((axis) => [...plots.values()].map((plot) => plot[axis]));
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    const [width, height] = [(Math.max(...xs) - left + 1) * WIDTH, (Math.max(...ys) - top + 1) * HEIGHT];
    const centre = (name) => [(plots.get(name)[0] - left + 0.5) * WIDTH, (plots.get(name)[1] - top + 0.5) * HEIGHT];
    const visited = new Set(map.places.filter((each) => each.visited).map((each) => each.name));

    const line = ({ start, end, door }) => {
      const [[x1, y1], [x2, y2]] = [centre(start), centre(end)];
      const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
      const trodden = visited.has(start) && visited.has(end);
      return [shape(`line.${trodden ? "" : "untrodden"}`, { x1, y1, x2, y2 }), door && shape("rect", { x: x - 3, y: y - 3, width: 6, height: 6 }, shape("title", {}, door))];
    };
    const place = ({ name, visited, here, party, line }) => {
      const notes = [here && "you are here", !visited && "unvisited", ...party].filter(Boolean).join(", ");
      const label = `${line ? "Travel to " : ""}${name}${notes && ` (${notes})`}`;
      const attributes = { "data-place": name, "aria-label": label, title: label, "aria-current": here && "location", "aria-disabled": !line && "true" };
      const element = button([el("span", name), party.length > 0 && el("i", String(party.length))], () => line && this.#travel(line), attributes);
      element.classList.toggle("unvisited", !visited);
      [element.style.left, element.style.top] = centre(name).map((pixels) => `${pixels}px`);
      return element;
    };
    this.root.hidden = map.places.length < 2;
    fill(this.scroller, !this.root.hidden && el("div.plots", shape("svg", { width, height, "aria-hidden": "true" }, map.ways.map(line)), map.places.map(place)));
    this.#centre();
    [...this.root.querySelectorAll("button")].find((each) => each.dataset.place === focused)?.focus({ preventScroll: true });
  }

  #centre() {
    const { scroller } = this;
    const here = scroller.querySelector("[aria-current]");
    if (here) scroller.scrollTo(here.offsetLeft - scroller.clientWidth / 2, here.offsetTop - scroller.clientHeight / 2);
  }
}

/** Each place gets the free plot nearest to where its way points. Ways with a compass direction choose first. */
function layOut({ places, ways }) {
  const plots = new Map();
  const taken = new Set();
  const put = (name, [x, y], wanted) => {
    for (let reach = 1; !plots.has(name); reach++) {
      const around = ANYWHERE.toSorted((a, b) => dot(b, wanted) - dot(a, wanted));
      const free = around.map(([dx, dy]) => [x + dx * reach, y + dy * reach]).find((plot) => !taken.has(String(plot)));
      if (free) plots.set(name, free), taken.add(String(free));
    }
  };
  const dot = ([x, y], [dx, dy]) => (x * dx + y * dy) / Math.hypot(x, y);
  for (const { name } of places) {
    if (!plots.has(name)) put(name, [Math.max(0, ...[...plots.values()].map(([x]) => x + 1)), 0], [1, 0]);
    for (;;) {
      const open = ways.filter(({ start, end }) => plots.has(start) !== plots.has(end));
      const way = open.find(({ direction }) => direction in OFFSETS) ?? open[0];
      if (!way) break;
      const [dx, dy] = OFFSETS[way.direction] ?? NOT_ON_THE_COMPASS[way.direction] ?? [0, 0];
      if (plots.has(way.start)) put(way.end, plots.get(way.start), [dx, dy]);
      else put(way.start, plots.get(way.end), [-dx, -dy]);
    }
  }
  return plots;
}
