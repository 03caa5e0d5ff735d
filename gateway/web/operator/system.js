// The settings that need a restart.

import { button, choice, el, field, form } from "../common/dom.js";
import { api, confirmed } from "./api.js";

const LABELS = { model: "Model", model_url: "Model server's address", model_key: "Model server's key", engine_url: "Rules engine's address", engine_key: "Rules engine's key", image_provider: "Kind of image server", image_url: "Image server's address", image_key: "Image server's key", listen: "Listen address", port: "Port", public_url: "Public address" };
const CHOICES = { image_provider: [["openai", "OpenAI-compatible"], ["comfyui", "ComfyUI"]] };
const SOURCES = {
  flag: "From a command-line flag, which beats this page.",
  environment: "From the environment, which beats this page.",
  saved: "Saved here.",
  file: "From the configuration file.",
  default: "The default.",
};
const WARNING = "Every table is warned, running turns finish, and the host restarts. Players at the same address are reconnected, and nothing is lost.";

export async function system({ redraw }) {
  const { settings, starts, problem } = await api("system");
  const status = el("p", { role: "status", class: "failed" }, problem);

  function apply(change) {
    confirmed("Save and restart", WARNING, async () => {
      await api("system", "PUT", change);
      Object.assign(status, { className: "", textContent: "Restarting. A new model is downloaded first; the host's terminal shows how far." });
      const poll = setInterval(async () => {
        if (((await api("system").catch(() => null))?.starts ?? starts) === starts) return;
        clearInterval(poll);
        redraw();
      }, 1000);
    });
  }

  function save(fields) {
    const changed = settings.filter(({ key, value }) => key in fields && fields[key].trim() !== String(value ?? ""));
    if (!changed.length) return "Nothing has changed.";
    apply({ save: Object.fromEntries(changed.map(({ key }) => [key, fields[key].trim() || null])) });
  }

  function row({ key, value, secret, source, saved }) {
    const fixed = source === "flag" || source === "environment";
    const placeholder = secret && source !== "default" && "Set, and never shown";
    const input = key in CHOICES ? choice(key, CHOICES[key], value) : el("input", { name: key, value, placeholder, type: secret ? "password" : "text", autocomplete: "off" });
    input.disabled = fixed;
    const forget = button("Forget", () => apply({ forget: [key] }), { "aria-label": `Forget the saved ${LABELS[key] ?? key}` });
    return el("div.row", field(LABELS[key] ?? key, input, SOURCES[source]), saved && forget);
  }

  return el("section.card", el("h2", "System"), status, form(save, settings.map(row), el("button.primary", "Save")));
}
