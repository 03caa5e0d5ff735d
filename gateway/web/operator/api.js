// The operator's API, and what the panel's sections share.

import { button, dialog, el, form } from "../common/dom.js";
import { call } from "../common/tablestage.js";

const key = new URLSearchParams(location.search).get("token");

export function api(path, method, body) {
  return call(location.origin, `api/${path}`, { key, method, body });
}

export function sheet(headings, rows) {
  const head = el("tr", headings.map((heading) => el("th", { scope: "col" }, heading)));
  return el("div.sheet", el("table", el("thead", head), el("tbody", rows.map((cells) => el("tr", cells.map((cell) => el("td", cell)))))));
}

/** Asks first, then does it. A failure is shown in the dialog. */
export function confirmed(title, warning, act) {
  async function go() {
    await act();
    box.close();
  }
  const box = dialog(title, el("p", warning), form(go, el("div.row", el("button.primary", title), button("Cancel", () => box.close()))));
}
