// The side panel. The host sends each thing with the lines that its buttons stand for.

import { button, el, fill } from "../common/dom.js";
import { figure, wholeSheet } from "./fight.js";
import { tinted } from "./story.js";

/** `own` is the latest `character.sheet`, if one has come. */
export function drawScene(root, view, own, atlas, act) {
  const opened = root.querySelector("details[name][open]")?.dataset.key;
  const unfolded = Boolean(root.querySelector(".whole[open]"));
  const focused = root.contains(document.activeElement) && document.activeElement.closest("[data-key]")?.dataset.key;

  function item(group, { name, detail, actions }) {
    const key = `${group}:${name}`;
    const label = [el("span", name), detail && el("small", detail)];
    if (group === "Ways out" && actions.length) return el("li", button(label, () => act(actions[0]), { class: "exit", "data-key": key }));
    const summary = el("summary", label);
    const buttons = actions.map((action) => button(action.label, () => act(action), { "aria-label": `${action.label}: ${name}` }));
    return el(
      "li",
      el("details", { name: "scene", open: key === opened, "data-key": key }, group === "Here" ? tinted(summary, name) : summary, el("div.row.wrap", buttons)),
    );
  }

  const items = (title, list) => list.length > 0 && [el("h3", title), el("ul", list.map((each) => item(title, each)))];
  const facts = (title, list) => list.length > 0 && [el("h3", title), el("ul.facts", list.map((text) => el("li", text)))];
  const member = ({ name, own, here, online, status }) => {
    const notes = [own ? "you" : view.place && !here && "elsewhere", !own && !online && "away", status !== "able" && status];
    return el(`li.member.${own || online ? "online" : "away"}`, el("span", name), el("small", notes.filter(Boolean).join(", ")));
  };
  const actions = own && items("Actions", own.actions.filter((each) => each.actions.length));
  // The map stays where it is in the page, so that it keeps its focus and scroll.
  if (!root.contains(atlas.root)) fill(root, el("div"), atlas.root, el("div"));
  fill(
    root.firstChild,
    el("p.time", view.time),
    el("h2", { tabindex: -1 }, view.ending ?? view.place?.name ?? view.card.title),
    view.place && el("p.about", view.place.detail),
    own && [el("h3", "You", own.look && `: ${own.look}`), el("ul.figures", own.figures.map(figure))],
    view.fight?.order.some((each) => each.own && each.current) && actions,
    items("Here", view.people),
  );
  fill(
    root.lastChild,
    items("Ways out", view.exits),
    items("Things", view.things),
    items("You carry", view.carried),
    !view.fight && actions,
    own && wholeSheet(own.sheet_schema, own.sheet, unfolded),
    el("h3", "The party"),
    el("ul", view.party.map(member)),
    facts("Your aims", view.goals),
    facts("You know", view.known),
  );
  if (focused) {
    const same = [...root.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused);
    (same?.querySelector("summary") ?? same ?? root.querySelector("h2")).focus();
  }
}
