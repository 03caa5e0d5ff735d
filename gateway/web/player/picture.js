// The scene's picture, and that of a fight's grid: each a thumbnail that enlarges.
// It is drawn on a canvas, because an <img> can't send the reader's key, and the page's policy allows no blob address.

import { dialog, el, fill } from "../common/dom.js";
import { SITE } from "./host.js";

const RETRIES_MS = [1000, 4000];
const SETTLE_MS = 250; // A round of creatures' turns needs only one picture.

document.head.append(el("link", { rel: "stylesheet", href: new URL("picture.css", import.meta.url) }));

export class Picture {
  #seat;
  #wanted = null;
  #enlarged = null;
  #title;

  constructor(seat, title = "The scene", label = "Enlarge the picture:") {
    this.#seat = seat;
    this.#title = title;
    this.label = label;
    this.root = el("div.picture", { hidden: true });
  }

  follow({ type, payload }) {
    // A new connection is told of its picture afresh.
    if (type === "system.welcome" || (type === "image.scene" && !payload.id)) this.remove();
    else if (type === "image.scene") this.load(`pictures/${encodeURIComponent(payload.id)}`, payload.alt);
  }

  remove() {
    this.#wanted = null;
    this.#enlarged?.close();
    this.root.hidden = true;
    fill(this.root);
  }

  async load(path, alt, wait = 0) {
    const picture = (this.#wanted = {});
    const { table, key } = this.#seat;
    const address = new URL(`api/tables/${encodeURIComponent(table)}/${path}`, SITE);
    for (const pause of [wait, ...RETRIES_MS]) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      if (picture !== this.#wanted) return;
      const bitmap = await fetch(address, { headers: { Authorization: `Bearer ${key}` }, cache: "no-store" })
        .then((response) => response.blob())
        .then((blob) => createImageBitmap(blob))
        .catch(() => null);
      if (picture !== this.#wanted) return;
      if (bitmap) return this.#draw(bitmap, alt);
    }
    this.remove();
  }

  #draw(bitmap, alt) {
    const enlarge = () => {
      this.#enlarged?.querySelector("canvas").replaceWith(canvasOf(bitmap, alt));
      this.#enlarged?.style.setProperty("--shape", bitmap.width / bitmap.height);
    };
    const onclick = () => {
      this.#enlarged = dialog(this.#title, el("canvas"));
      this.#enlarged.classList.add("enlarged");
      enlarge();
    };
    const focused = this.root.contains(document.activeElement);
    enlarge();
    fill(this.root, el("button", { type: "button", onclick }, el("span.unseen", this.label), canvasOf(bitmap, alt)));
    this.root.hidden = false;
    if (focused) this.root.firstChild.focus();
  }
}

export class GridPicture extends Picture {
  #shown = "";

  constructor(seat) {
    super(seat, "The fight", "Enlarge the map:");
    this.root.classList.add("grid");
  }

  follow({ type, payload }) {
    if (type !== "map.grid") return;
    const { rows, sight, tokens } = payload;
    const shown = JSON.stringify([rows, sight, tokens]);
    if (!rows.length) this.remove();
    else if (shown !== this.#shown || this.root.hidden) this.load("map.png", `In sight: ${tokens.map((each) => each.name).join(", ")}.`, SETTLE_MS);
    this.#shown = shown;
  }
}

function canvasOf(bitmap, alt) {
  const canvas = el("canvas", { width: bitmap.width, height: bitmap.height, role: "img", "aria-label": alt });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas;
}
