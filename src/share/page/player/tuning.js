// Changes the values of controls, and keeps them in the URL, so that a link shares a look.

import { hooks, page, values } from "./core.js";
import { redraw } from "./main.js";
import { urlSettings } from "./panel.js";

/** Called after a value has changed. @type {(() => void)[]} */
export const tuningListeners = [];
/** Browsers refuse to change the URL much more often than this, in milliseconds. */
const URL_INTERVAL = 350;
let isUrlWaiting = false;

const isTuned = (/** @type {number} */ index) => values[index].join() !== page.controls[index].value.join();

function writeUrl() {
  const settings = page.controls.flatMap(({ name, isMomentary }, index) =>
    isTuned(index) && !isMomentary ? window.encodeURIComponent(name) + "=" + values[index].join().replaceAll("+", "") : [],
  );
  if (urlSettings().has("no-panel")) settings.push("no-panel");
  const hash = settings.join("&");
  if (hash === window.location.hash.slice(1)) return;
  isUrlWaiting = true;
  window.setTimeout(() => {
    isUrlWaiting = false;
    writeUrl();
  }, URL_INTERVAL);
  // A sandboxed frame may not change its URL.
  try {
    window.history.replaceState(null, "", window.location.href.split("#")[0] + "#" + hash);
  } catch {}
}

/** Says whether the numbers suit the control. */
function store(/** @type {number} */ index, /** @type {Numbers} */ numbers) {
  const { scalar, value } = page.controls[index];
  if (numbers.length !== value.length || !numbers.every(Number.isFinite)) return false;
  values[index] = numbers.map((number) => {
    if (scalar === "bool") return number ? 1 : 0;
    return scalar === "float" ? number : Math.max(Math.round(number), scalar === "uint" ? 0 : -Infinity);
  });
  return true;
}

function showValues() {
  for (const listener of tuningListeners) listener();
  redraw();
}

export function tune(/** @type {number} */ index, /** @type {Numbers} */ numbers) {
  const isStored = store(index, numbers);
  showValues();
  if (!isUrlWaiting) writeUrl();
  return isStored;
}

function readUrl() {
  const settings = urlSettings();
  page.controls.forEach(({ name, value }, index) => {
    values[index] = value;
    store(index, settings.getAll(name).pop()?.split(",").map(window.parseFloat) ?? []);
  });
}

const refuseName = window.shaderpad.set;
window.shaderpad.set = (/** @type {string} */ wanted, /** @type {Parameters<typeof refuseName>[1]} */ given) => {
  // A uniform that passes disagree about has a control in each, named `pass:uniform`.
  const isWanted = (/** @type {Control} */ { name }) => name === wanted || name.endsWith(":" + wanted);
  if (!page.controls.some(isWanted)) refuseName(wanted, given);
  page.controls.forEach((control, index) => {
    if (isWanted(control) && !tune(index, Array.from(typeof given === "object" ? given : [given], Number))) {
      throw new Error(wanted + " takes a list of numbers of length " + control.value.length + ".");
    }
  });
};

hooks.endFrame.push(({ isLive }) => {
  page.controls.forEach((control, index) => {
    if (isLive && control.isMomentary && values[index][0]) tune(index, [0]);
  });
});

readUrl();
window.addEventListener("hashchange", () => {
  readUrl();
  showValues();
});
