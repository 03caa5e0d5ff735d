// Builds elements. Strings become text nodes, so nobody's words are ever read as markup.

export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...shown(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...shown(children));
}

function shown(children) {
  return children.flat(Infinity).filter(Boolean);
}

export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, label);
}

export function field(label, control, hint) {
  return el("label.field", el("span", label), control, hint && el("small", hint));
}

export function choice(name, options, chosen) {
  return el("select", { name }, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
}

/** `submit` gets the fields by name. What it returns or throws is shown under the form. */
export function form(submit, ...children) {
  const outcome = el("p.outcome", { role: "status" });
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      outcome.textContent = (await submit(Object.fromEntries(new FormData(event.target)))) ?? "";
      outcome.classList.remove("failed");
    } catch (error) {
      outcome.textContent = error.message;
      outcome.classList.add("failed");
    }
    busy = false;
  }
  return el("form", { onsubmit }, children, outcome);
}

export function dialog(title, ...children) {
  const box = el("dialog", { "aria-label": title, onclose: () => box.remove() });
  fill(box, el("header", el("h2", title), button("Close", () => box.close(), { class: "quiet" })), children);
  document.body.append(box);
  box.showModal();
  return box;
}

export function linkToCopy(label, link) {
  const input = el("input", { readonly: true, value: link, "aria-label": label, onfocus: () => input.select() });
  async function copy({ target }) {
    input.select();
    await navigator.clipboard?.writeText(link);
    target.textContent = navigator.clipboard ? "Copied" : "Selected";
  }
  return el("div.row", input, button("Copy", copy));
}

/** Has the browser save text as Markdown, and anything else as JSON. */
export function saveAs(name, content) {
  const [text, type, suffix] = typeof content === "string" ? [content, "text/markdown", "md"] : [JSON.stringify(content, null, 2), "application/json", "json"];
  el("a", { href: URL.createObjectURL(new Blob([text], { type })), download: `${name}.${suffix}` }).click();
}
