// The scene's picture: a thumbnail that enlarges.
// It is drawn on a canvas, because an <img> can't send the reader's key, and the page's policy allows no blob address.

import { dialog, el, fill } from "../common/dom.js";
import { SITE } from "./host.js";

const RETRIES_MS = [1000, 4000];

document.head.append(el("link", { rel: "stylesheet", href: new URL("picture.css", import.meta.url) }));

export class Picture {
  #seat;
  #wanted = null;
  #enlarged = null;

  constructor(seat) {
    this.#seat = seat;
    this.root = el("div.picture", { hidden: true });
  }

  follow({ type, payload }) {
    // A new connection is told of its picture afresh.
    if (type === "system.welcome" || (type === "image.scene" && !payload.id)) this.#remove();
    else if (type === "image.scene") this.#load((this.#wanted = payload));
  }

  #remove() {
    this.#wanted = null;
    this.#enlarged?.close();
    this.root.hidden = true;
    fill(this.root);
  }

  async #load(picture) {
    const { table, key } = this.#seat;
    const address = new URL(`api/tables/${encodeURIComponent(table)}/pictures/${encodeURIComponent(picture.id)}`, SITE);
    for (const pause of [0, ...RETRIES_MS]) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      const bitmap = await fetch(address, { headers: { Authorization: `Bearer ${key}` }, cache: "no-store" })
        .then((response) => response.blob())
        .then((blob) => createImageBitmap(blob))
        .catch(() => null);
      if (picture !== this.#wanted) return;
      if (bitmap) return this.#draw(bitmap, picture.alt);
    }
    this.#remove();
  }

  #draw(bitmap, alt) {
    const onclick = () => {
      this.#enlarged = dialog("The scene", canvasOf(bitmap, alt));
      this.#enlarged.classList.add("enlarged");
      this.#enlarged.style.setProperty("--shape", bitmap.width / bitmap.height);
    };
    fill(this.root, el("button", { type: "button", onclick }, el("span.unseen", "Enlarge the picture:"), canvasOf(bitmap, alt)));
    this.root.hidden = false;
  }
}

function canvasOf(bitmap, alt) {
  const canvas = el("canvas", { width: bitmap.width, height: bitmap.height, role: "img", "aria-label": alt });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas;
}
