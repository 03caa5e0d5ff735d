// Chooses the screen from the address's fragment.

import { el, fill } from "../common/dom.js";
import { creationPage } from "./creation.js";
import { admission, page } from "./door.js";
import { keepKey, linkTo, lobby } from "./host.js";
import { libraryPage } from "./library.js";
import { lobbyPage } from "./lobby.js";
import { sitDown } from "./table.js";

const FAILURES = {
  expired: "That sign-in took too long, or began in another browser. Try again.",
  declined: "You didn't allow the sign-in, so nothing has changed.",
  unconfirmed: "The sign-in could not be confirmed. Try again.",
};

const PAGES = new Map([["library", libraryPage], ["create", creationPage]]);

const app = document.getElementById("app");
let leave = () => {};

function show(screen) {
  document.querySelector("dialog")?.close();
  fill(app, screen);
  scrollTo(0, 0);
  (app.querySelector("[autofocus]") ?? app.querySelector("h1"))?.focus({ preventScroll: true });
}

async function route() {
  leave();
  leave = () => {};
  const { key, table, invite, failed, page: wanted, from } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (key) {
    keepKey(key);
    history.replaceState(null, "", table ? linkTo(table) : "#");
  }
  try {
    const known = await lobby();
    const seat = known.tables.find((each) => each.table === table);
    if (seat) leave = sitDown(seat, show);
    else if (PAGES.has(wanted)) show(await PAGES.get(wanted)(known.tables.find((each) => each.table === from) ?? { key: known.key }));
    else if (invite || known.with_password.some((each) => each.table === table)) show(await admission(known, { invite, table }));
    else show(await lobbyPage(known, table ? "You are not at that table. Ask for an invite link." : FAILURES[failed]));
  } catch (error) {
    show(page("Tablestage", el("section.card", el("p.failed", { role: "alert" }, error.message), el("a", { href: "#lobby" }, "Go to the lobby"))));
  }
}

addEventListener("hashchange", route);
route();
