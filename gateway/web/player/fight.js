// The order of a fight, above the composer, and the player's own figures and actions in the side panel.

import { button, el, fill } from "../common/dom.js";
import { sheetElement } from "../common/sheet.js";

export function drawOrder(root, fight, endTurn) {
  const fighter = ({ name, own, ally, current, out, look }) =>
    el(`li.${ally ? "ally" : "foe"}${out ? ".out" : ""}`, { "aria-current": current && "true" }, own ? "You" : name, look && el("small", ` ${look}`));
  const own = fight?.order.some((each) => each.own && each.current);
  fill(root, fight && [el("b", `Round ${fight.round}`), el("ol", fight.order.map(fighter)), own && button("End turn", endTurn)]);
  const [list, current] = [root.querySelector("ol"), root.querySelector("[aria-current]")];
  if (current) list.scrollLeft = current.offsetLeft - list.offsetLeft - 40;
}

export function figure({ label, value, most }) {
  const meter = most > 0 && el("meter", { min: 0, max: most, value, low: most / 4, high: most / 2, optimum: most, "aria-hidden": "true" });
  return el("li", el("span", label), el("b", most === null ? String(value) : `${value} / ${most}`), meter);
}

export function wholeSheet(schema, sheet, open) {
  return el("details.whole", { open, "data-key": "sheet" }, el("summary", "Your sheet"), sheetElement(schema, sheet));
}
