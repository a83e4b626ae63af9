// The widget of a colour.

import { element } from "./panel.js";
import { bound, numberFields, widgetMakers } from "./controls.js";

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

widgetMakers.unshift((control, index) => control.isColor && [[colorPicker(index), ...numberFields(control, index)]]);
