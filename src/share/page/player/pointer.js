// The mouse and the first finger, in pixels from the bottom left.

import { canvas, feeds, hooks } from "./core.js";
import { redraw } from "./main.js";

const pointerAt = (/** @type {Numbers | undefined} */ held) => ({
  hover: held ?? [0, 0],
  /** Where it was at the last frame. @type {Numbers | undefined} */
  earlier: undefined,
  draggedTo: held ?? [0, 0],
  pressedAt: held ?? [0, 0],
  isHeld: !!held,
  hasEntered: !!held,
  isRightHeld: false,
  /** No frame has seen this press yet. It outlasts the release, so a quick tap is never lost. */
  isFresh: false,
});
let pointer = pointerAt(undefined);

export const pointerOf = (/** @type {Run} */ run) => (run.isLive ? pointer : pointerAt(run.mouse));
export const shareOf = (/** @type {Run} */ run, /** @type {Numbers} */ place) => place.map((pixel, axis) => pixel / run.picture[axis]);
export const inPass = (/** @type {Run} */ run, /** @type {Numbers} */ place) =>
  place.map((pixel, axis) => (pixel * run.size[axis]) / run.picture[axis]);

/** Shadertoy's `iMouse`, unless the sign of its last number `followsButton`. */
export function dragOf(/** @type {Run} */ run, /** @type {boolean} */ followsButton) {
  const { draggedTo, pressedAt, isHeld, isFresh } = pointerOf(run);
  const [x, y] = inPass(run, pressedAt);
  const isDown = isHeld || isFresh;
  return [...inPass(run, draggedTo), isDown ? x : 0 - x, (followsButton ? isDown : isFresh) ? y : 0 - y];
}

feeds.mouse = (run) => [...inPass(run, pointerOf(run).hover), 0, 0];
feeds.mouse_uv = (run) => [...shareOf(run, pointerOf(run).hover), 0, 0];
feeds.drag = (run) => dragOf(run, false);

function followPointer(/** @type {PointerEvent} */ event) {
  if (!event.isPrimary) return;
  const isHeld = !!(event.buttons & 1);
  const scale = canvas.width / canvas.clientWidth;
  const place = [Math.floor(event.offsetX * scale), canvas.height - 1 - Math.floor(event.offsetY * scale)];
  if (event.type === "pointerdown") {
    canvas.setPointerCapture(event.pointerId);
    // A finger comes down from nowhere.
    const earlier = event.pointerType === "mouse" ? pointer.earlier : undefined;
    if (isHeld) pointer = { ...pointerAt(place), earlier, isFresh: true };
  }
  if (event.type !== "pointercancel") pointer.hover = place;
  // A drag that began on the panel is not the shader's.
  pointer.isHeld &&= isHeld;
  if (pointer.isHeld) pointer.draggedTo = place;
  pointer.hasEntered = true;
  pointer.isRightHeld = !!(event.buttons & 2);
  redraw();
}

for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
  canvas.addEventListener(type, followPointer);
}
canvas.style.touchAction = "none";
hooks.endFrame.push(({ isLive }) => {
  if (!isLive || !pointer.hasEntered) return;
  // The next frame differs from this one, if only in that the pointer has stopped.
  if (pointer.isFresh || pointer.earlier !== pointer.hover) redraw();
  pointer.isFresh = false;
  pointer.earlier = pointer.hover;
});
