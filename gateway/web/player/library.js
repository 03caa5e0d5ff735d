// One's own characters: their standing with the operator, their sheets, and files in and out.

import { heading, nameOf, sheetAndGoods, statusBadge, warnings, words } from "../common/character.js";
import { button, dialog, el, field, fill, form, saveAs } from "../common/dom.js";
import { page } from "./door.js";
import { api, linkTo, linkToPage, upload } from "./host.js";

const REFRESH_MS = 5000;

export async function libraryPage({ key, table }) {
  const list = el("div");
  const news = el("p.dim", { role: "status", tabindex: -1 });
  const cards = new Map(); // By what each shows, so that a refresh leaves an open sheet open.
  let library = await api("characters", { key });
  const rules = await api("rules", { key }).catch((error) => void (news.textContent = error.message));

  function draw() {
    const wanted = library.characters.map((each) => {
      const shown = JSON.stringify([each.id, each.status, each.comment]);
      return cards.get(shown) ?? cards.set(shown, card(each)).get(shown);
    });
    if (wanted.length && wanted.length === list.children.length && wanted.every((each, index) => each === list.children[index])) return;
    fill(list, wanted.length ? wanted : el("p.card.dim", "Nobody is here yet. Roll a character, or import one."));
  }

  async function refresh() {
    library = await api("characters", { key });
    draw();
  }

  async function announce(text) {
    await refresh();
    news.textContent = text;
    news.focus();
  }

  function importForm(label, replacing, done) {
    async function send({ file }) {
      if (file.size > library.largest_file) throw new Error(`${file.name} is over ${library.largest_file / 2 ** 20} MB, which is the most.`);
      const { characters } = await upload(`characters?${new URLSearchParams({ replacing })}`, key, file);
      done();
      await announce(`${characters.length > 1 ? `${characters.length} characters wait` : `${nameOf(characters[0])} waits`} for the operator's review.`);
    }
    const hint = `An export from Tablestage, or another format that these rules read. Up to ${library.largest_file / 2 ** 20} MB.`;
    return form(send, field("Character file", el("input", { name: "file", type: "file", required: true }), hint), el("button", label));
  }

  function card(character) {
    const { id, status, comment, engine } = character;
    const name = nameOf(character);
    async function save() {
      saveAs(name.slice(0, 60), await api(`characters/${id}/file`, { key }));
    }
    function replace() {
      const box = dialog(`A new version of ${name}`, importForm("Send it for review", id, () => box.close()));
    }
    function remove() {
      async function go() {
        await api(`characters/${id}`, { key, method: "DELETE" });
        box.close();
        await announce(`${name} is deleted.`);
      }
      const ways = el("div.row", el("button.danger", "Delete for good"), button("Keep", () => box.close()));
      const box = dialog(`Delete ${name}`, el("p", "A table where they already sit keeps its own copy."), form(go, ways));
    }
    return el(
      "article.card",
      { "aria-label": name },
      heading(character, el("h2"), statusBadge(character)),
      rules && rules.engine !== engine && el("p.failed", `Made for the rules “${engine}”, which this host doesn't run now.`),
      comment && el("div.remark", el("b", status === "pending_review" ? "The operator, on the last version" : "The operator says"), el("p", comment)),
      status !== "approved" && warnings(character),
      el("details", el("summary", "Sheet and story"), el("div.spread", sheetAndGoods(character, rules), words(character))),
      form(
        save,
        el(
          "div.row.wrap",
          status !== "approved" && button("Import a new version", replace, { class: status === "changes_requested" && "primary", "aria-label": `Import a new version of ${name}` }),
          el("button", { "aria-label": `Export ${name}` }, "Export"),
          button("Delete", remove, { class: "danger", "aria-label": `Delete ${name}` }),
        ),
      ),
    );
  }

  const poll = setInterval(() => {
    if (!list.isConnected) clearInterval(poll);
    else if (library.characters.some((each) => each.status === "pending_review")) refresh().catch(() => {});
  }, REFRESH_MS);
  const bring = importForm("Import", "", () => bring.reset());
  draw();
  return page(
    "Your library",
    el("nav.row.wrap", el("a.way", { href: table ? linkTo(table) : "#lobby" }, table ? "Back to the table" : "Back to the lobby"), el("a.way", { href: linkToPage("create", table) }, "Roll a new character")),
    el("section.card", el("h2", "Import a character"), bring),
    news,
    list,
  );
}
