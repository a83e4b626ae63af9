// A widget for each uniform that can be tuned.

import { hooks, page, values } from "./core.js";
import { addToSheet, element, sheet } from "./panel.js";
import { tune, tuningListeners } from "./tuning.js";

/** An input that shows `read` of a control's value, and tunes it to what `write` makes of the value.
 * @param {number} index @param {HTMLInputElement | HTMLSelectElement} input
 * @param {(value: Numbers) => object} read @param {(value: Numbers) => void} write */
export function bound(index, input, read, write) {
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
export const numeric = (index, component, input) =>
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

const stepOf = (/** @type {Control} */ { scalar }, /** @type {number | string} */ fine) => (scalar === "float" ? fine : 1);

/** A field for each component. */
export const numberFields = (/** @type {Control} */ control, /** @type {number} */ index) =>
  control.value.map((_, component) => numeric(index, component, element("input", { type: "number", step: stepOf(control, "any") })));

function sliders(/** @type {Control} */ control, /** @type {number} */ index) {
  const { value, scalar, range } = control;
  // With no range, a slider reaches twice as far as the first value.
  const reach = Math.max(1, ...value.map((number) => 2 * Math.abs(number)));
  const [min, max] = range ?? [scalar === "uint" || (value.length < 2 && value[0] > 0) ? 0 : -reach, reach];
  const slider = { type: "range", min, max, step: stepOf(control, (max - min) / 1000) };
  return numberFields(control, index).map((field, component) => [numeric(index, component, element("input", slider)), field]);
}

/** Each gives the rows of widgets for a control that it suits. The first that does wins.
 * @type {((control: Control, index: number) => Node[][] | false | undefined)[]} */
export const widgetMakers = [
  ({ scalar, value }, index) => scalar === "bool" && [value.map((_, component) => checkbox(index, component))],
  sliders,
];

const form = element("form", { onsubmit: () => false });
addToSheet(form);
sheet.prepend(form);

hooks.load.push(() => {
  const groupOf = (/** @type {Control} */ { appearance }) => appearance?.group ?? "";
  for (const group of new Set(["", ...page.controls.map(groupOf)])) {
    if (group) form.append(element("h4", {}, group));
    page.controls.forEach((control, index) => {
      if (!control.isListed || groupOf(control) !== group) return;
      const rows = widgetMakers.reduce((made, make) => made || make(control, index), /** @type {Node[][] | false | undefined} */ (false));
      const label = element("span", { ondblclick: () => tune(index, control.value) }, control.name.replace(":", ": "));
      form.append(label, ...(rows || []).map((row) => element("div", {}, ...row)));
    });
  }
});
