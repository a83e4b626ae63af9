// Moves the main camera. A drag orbits, the right button looks around, Shift pans, and the wheel zooms. Two fingers
// pan and zoom.

import { canvas, page, values } from "./core.js";
import { clock } from "./main.js";
import { tune } from "./tuning.js";
import { add, clamp, distance, multiply, scaled, subtract, transformed, turn } from "./math.js";
import { cameraIn, pixelLength } from "./cameras.js";

const RADIANS_A_PIXEL = 0.006;
const STEEPEST_PITCH = Math.PI / 2 - 0.01;
const ZOOM_A_NOTCH = 1.15;
const PIXELS_A_NOTCH = 100;

const steered = /** @type {Camera} */ (page.cameras.find((camera) => camera.isSteered));
/** Where each pointer that is down was last, in CSS pixels from the centre, with y up. @type {Map<number, Numbers>} */
const touches = new Map();

const steeredNow = () => cameraIn(steered, /** @type {Run} */ (/** @type {unknown} */ (clock)));
const fromCentre = (/** @type {MouseEvent} */ event) => [event.offsetX - canvas.clientWidth / 2, canvas.clientHeight / 2 - event.offsetY];

/** A key that follows keyframes stays as it is. */
function steer(/** @type {Feed} */ [name, index], /** @type {Numbers} */ value) {
  if (name === "control" && !page.controls[index].track) tune(index, value.slice(0, values[index].length).map((number) => Number(number.toPrecision(7))));
}

/** The scene follows by these CSS pixels. */
function pan(/** @type {Numbers} */ [x, y]) {
  const camera = steeredNow();
  const length = (pixelLength(camera, [canvas.width, canvas.height]) * canvas.width) / canvas.clientWidth;
  const shift = add(scaled(camera.right, -x * length), scaled(camera.up, -y * length));
  steer(steered.eye, add(camera.eye, shift));
  steer(steered.look_at, add(camera.lookAt, shift));
}

function rotate(/** @type {Numbers} */ [x, y], /** @type {boolean} */ onTheSpot) {
  const { forward, right, range, eye, lookAt } = steeredNow();
  const pitch = Math.asin(clamp(forward[1], -1, 1));
  const raise = clamp(pitch + y * RADIANS_A_PIXEL, -STEEPEST_PITCH, STEEPEST_PITCH) - pitch;
  const way = scaled(transformed(multiply(turn([0, 1, 0], -x * RADIANS_A_PIXEL), turn(right, raise)), forward), range);
  if (onTheSpot) steer(steered.look_at, add(eye, way));
  else steer(steered.eye, subtract(lookAt, way));
}

function zoomAbout(/** @type {number} */ factor, /** @type {Numbers} */ place) {
  const { kind, lookAt, forward, range, zoom, scene } = steeredNow();
  if (kind === "perspective") {
    // Nearer than this, a 32-bit float could not tell the eye from what it looks at.
    const least = 1e-4 * Math.max(Math.hypot(...lookAt), scene[1]);
    return steer(steered.eye, subtract(lookAt, scaled(forward, clamp(range / factor, least, 1e12))));
  }
  const zoomed = clamp(zoom * factor, 1e-6, 1e9);
  pan(scaled(place, zoom / zoomed - 1));
  steer(steered.zoom, [zoomed]);
}

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  touches.set(event.pointerId, fromCentre(event));
});
canvas.addEventListener("pointermove", (event) => {
  const [from, to] = [touches.get(event.pointerId), fromCentre(event)];
  if (!from) return;
  const other = [...touches.values()].find((place) => place !== from);
  const moved = subtract(to, from);
  touches.set(event.pointerId, to);
  if (other) {
    pan(scaled(moved, 0.5));
    zoomAbout((distance(to, other) || 1) / (distance(from, other) || 1), scaled(add(to, other), 0.5));
  } else if (steered.kind === "2d" || event.shiftKey || event.buttons & 4) {
    pan(moved);
  } else {
    const looks = !!(event.buttons & 2);
    rotate(scaled(moved, looks ? 0.5 : 1), looks);
  }
});
for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
  canvas.addEventListener(type, (event) => touches.delete(event.pointerId));
}
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const notches = event.deltaY / (event.deltaMode === event.DOM_DELTA_PIXEL ? PIXELS_A_NOTCH : 3);
    zoomAbout(ZOOM_A_NOTCH ** -notches, fromCentre(event));
  },
  { passive: false },
);
canvas.style.touchAction = "none";
