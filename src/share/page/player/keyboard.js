// The keys, by their key codes.

import { feeds, hooks } from "./core.js";
import { redraw } from "./main.js";

/** `pressed` is since the last frame. `changes` counts all changes. */
export const keys = { held: new Set(), pressed: new Set(), toggled: new Set(), changes: 0 };
/** Space, Page Up, Page Down, End, Home and the arrows. */
const SCROLLING_KEYS = [32, 33, 34, 35, 36, 37, 38, 39, 40];

function keysChanged() {
  keys.changes++;
  redraw();
}

window.addEventListener("keydown", (event) => {
  const code = event.keyCode;
  // The panel's widgets keep their keys.
  if (event.target !== document.body) return;
  if (SCROLLING_KEYS.includes(code)) event.preventDefault();
  if (keys.held.has(code)) return;
  keys.held.add(code);
  keys.pressed.add(code);
  if (!keys.toggled.delete(code)) keys.toggled.add(code);
  keysChanged();
});
window.addEventListener("keyup", (event) => {
  if (keys.held.delete(event.keyCode)) keysChanged();
});
window.addEventListener("blur", () => {
  keys.held.clear();
  keysChanged();
});
hooks.endFrame.push(({ isLive }) => {
  if (isLive && keys.pressed.size) {
    keys.pressed.clear();
    keysChanged();
  }
});

feeds.wasd = (run) => [..."WASD"].map((letter) => Number(run.isLive && keys.held.has(letter.charCodeAt(0))));
