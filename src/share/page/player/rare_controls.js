// The widgets of buttons, lists of options, logarithmic sliders and matrices.

import { element } from "./panel.js";
import { tune } from "./tuning.js";
import { bound, numberFields, numeric, widgetMakers } from "./controls.js";

/** @param {Control} control @param {number} index @param {number} component */
function logarithmicSlider({ range, scalar }, index, component) {
  const [min, max] = (range ?? [1, 10]).map(Math.log);
  const input = element("input", { type: "range", min, max, step: "any" });
  return bound(
    index,
    input,
    (value) => ({ value: Math.log(value[component]) }),
    (value) => (value[component] = Number(Math.exp(Number(input.value)).toPrecision(scalar === "float" ? 4 : 10))),
  );
}

widgetMakers.unshift((control, index) => {
  const { isMomentary, appearance, columns, value } = control;
  if (isMomentary) return [[element("button", { type: "button", onclick: () => tune(index, [1]) }, "Trigger")]];
  if (appearance?.options.length) {
    const options = appearance.options.map(([text, number]) => new Option(text, String(number)));
    return [[numeric(index, 0, element("select", {}, ...options))]];
  }
  if (appearance?.log) return numberFields(control, index).map((field, component) => [logarithmicSlider(control, index, component), field]);
  if (columns === 1) return false;
  const [cells, rows] = [numberFields(control, index), value.length / columns];
  return cells.slice(0, rows).map((_, row) => cells.filter((cell, nth) => nth % rows === row));
});
