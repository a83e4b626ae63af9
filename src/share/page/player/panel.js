// The bar at the bottom left, and the sheet above it that other modules fill.

import { page } from "./core.js";
import { clock, redraw, restart } from "./main.js";

/** Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {object} properties @param {(Node | string)[]} children */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return /** @type {HTMLElementTagNameMap[K]} */ (made);
}

export const urlSettings = () => new URLSearchParams(window.location.search + "&" + window.location.hash.slice(1));

const bar = element("nav", {}, element("b", {}, document.title));
export const sheet = element("section", { hidden: Math.min(window.innerWidth, window.innerHeight) < 600 });
const panel = element("aside", {}, sheet, bar);

/** `look` gives its label and the path of its icon. The function that is returned asks it again.
 * @param {() => string[]} look @param {() => unknown} act */
export function addButton(look, act) {
  const button = element("button");
  const show = () => {
    const [label, path] = look();
    button.title = label;
    button.innerHTML = "<svg viewBox='0 0 16 16'><path d='" + path + "'/></svg>";
  };
  button.onclick = (event) => {
    // After a click, Space belongs to the shader.
    if (event.detail) button.blur();
    act();
    show();
  };
  show();
  bar.append(button);
  return show;
}

export function addToSheet(/** @type {Node[]} */ ...children) {
  if (!sheet.firstChild) {
    addButton(
      () => ["Panel", "M2 4h12M2 12h12M6 2v4M10 10v4"],
      () => (sheet.hidden = !sheet.hidden),
    );
  }
  sheet.append(...children);
}

if (page.moves) {
  addButton(
    () => (clock.isPlaying ? ["Pause", "M5 3v10M11 3v10"] : ["Play", "M4 3v10l9-5z"]),
    () => {
      clock.isPlaying = !clock.isPlaying;
      redraw();
    },
  );
  addButton(() => ["Restart", "M3 3v10M13 3v10L6 8z"], restart);
}
if (document.fullscreenEnabled) {
  addButton(
    () => ["Fullscreen", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4"],
    () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
  );
}

function followUrl() {
  panel.hidden = urlSettings().has("no-panel");
}

window.shaderpad.ready.catch(() => (panel.className = "failed"));
followUrl();
window.addEventListener("hashchange", followUrl);
document.body.append(panel);
