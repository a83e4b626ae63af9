// A widget for each uniform that can be tuned.

import { page, values } from "./core.js";
import { addToSheet, element, sheet } from "./panel.js";
import { tune, tuningListeners } from "./tuning.js";

/** An input that shows `read` of a control's value, and tunes it to what `write` makes of the value.
 * @param {number} index @param {HTMLInputElement | HTMLSelectElement} input
 * @param {(value: Numbers) => object} read @param {(value: Numbers) => void} write */
function bound(index, input, read, write) {
  // A field that is being typed in keeps its text.
  const show = () => (input.type === "number" && input === document.activeElement) || Object.assign(input, read(values[index]));
  input.ariaLabel = page.controls[index].name;
  input.oninput = () => {
    const value = [...values[index]];
    write(value);
    if (input.value) tune(index, value);
  };
  input.onblur = show;
  tuningListeners.push(show);
  show();
  return input;
}

/** @param {number} index @param {number} component @param {HTMLInputElement | HTMLSelectElement} input */
const numeric = (index, component, input) =>
  bound(
    index,
    input,
    (value) => ({ value: Number(value[component].toPrecision(value[component] % 1 ? 5 : 10)) }),
    (value) => (value[component] = Number(input.value)),
  );

function checkbox(/** @type {number} */ index, /** @type {number} */ component) {
  const input = element("input", { type: "checkbox" });
  return bound(
    index,
    input,
    (value) => ({ checked: value[component] }),
    (value) => (value[component] = Number(input.checked)),
  );
}

function colorPicker(/** @type {number} */ index) {
  const input = element("input", { type: "color" });
  const toHex = (/** @type {number} */ channel) =>
    (256 + Math.round(255 * Math.min(Math.max(channel, 0), 1))).toString(16).slice(1);
  const channelAt = (/** @type {number} */ start) => Math.round(Number("0x" + input.value.slice(start, start + 2)) / 0.255) / 1000;
  return bound(
    index,
    input,
    (value) => ({ value: "#" + value.slice(0, 3).map(toHex).join("") }),
    (value) => value.splice(0, 3, ...[1, 3, 5].map(channelAt)),
  );
}

/** Its rows of widgets. */
function widgets(/** @type {Control} */ control, /** @type {number} */ index) {
  const { value, scalar, columns, range, options } = control;
  const step = scalar === "float" ? "any" : 1;
  const fields = () => value.map((_, component) => numeric(index, component, element("input", { type: "number", step })));
  if (control.isMomentary) return [[element("button", { type: "button", onclick: () => tune(index, [1]) }, "Trigger")]];
  if (options) return [[numeric(index, 0, element("select", {}, ...options.map((text, nth) => new Option(text, String(nth)))))]];
  if (scalar === "bool") return [value.map((_, component) => checkbox(index, component))];
  if (control.isColor) return [[colorPicker(index), ...fields()]];
  if (columns > 1) {
    const [cells, rows] = [fields(), value.length / columns];
    return cells.slice(0, rows).map((_, row) => cells.filter((cell, nth) => nth % rows === row));
  }
  // With no range, a slider reaches twice as far as the first value.
  const reach = Math.max(1, ...value.map((number) => 2 * Math.abs(number)));
  const [min, max] = range ?? [scalar === "uint" || (value.length < 2 && value[0] > 0) ? 0 : -reach, reach];
  const slider = { type: "range", min, max, step: scalar === "float" ? (max - min) / 1000 : 1 };
  return fields().map((field, component) => [numeric(index, component, element("input", slider)), field]);
}

const form = element("form", { onsubmit: () => false });
for (const group of new Set([undefined, ...page.controls.map((control) => control.group)])) {
  if (group) form.append(element("h4", {}, group));
  page.controls.forEach((control, index) => {
    if (!control.isListed || control.group !== group) return;
    const label = element("span", { title: "Double-click to reset", ondblclick: () => tune(index, control.value) }, control.name);
    form.append(label, ...widgets(control, index).map((row) => element("div", {}, ...row)));
  });
}
addToSheet(form);
sheet.prepend(form);
