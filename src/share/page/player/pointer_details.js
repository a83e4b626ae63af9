// The sources of the pointer that few shaders read.

import { feeds } from "./core.js";
import { dragOf, inPass, pointerOf, shareOf } from "./pointer.js";

feeds.centered_mouse_uv = (run) => (pointerOf(run).hasEntered ? feeds.mouse_uv(run, null) : [0.5, 0.5, 0, 0]);
feeds.mouse_delta = (run) => {
  const { hover, earlier = hover } = pointerOf(run);
  return [...inPass(run, [hover[0] - earlier[0], hover[1] - earlier[1]]), 0, 0];
};
feeds.press = (run) => dragOf(run, true);
feeds.mouse_buttons = (run) => {
  const { hover, isHeld, isRightHeld } = pointerOf(run);
  return [...shareOf(run, hover), Number(isHeld), Number(isRightHeld)];
};
