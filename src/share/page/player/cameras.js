// The view and the projection of a camera.

import { evaluate } from "./core.js";
import { clamp, composed, cross, distance, dot, multiply, normalized, scaled, subtract } from "./math.js";

/** How far in front of and behind the picture a 2D camera sees. */
export const FLAT_DEPTH = 1e5;

/** @param {number} left @param {number} right @param {number} bottom @param {number} top @param {number} near @param {number} far */
export const orthographic = (left, right, bottom, top, near, far) =>
  composed(
    [(left + right) / (left - right), (bottom + top) / (bottom - top), (near + far) / (near - far)],
    undefined,
    [2 / (right - left), 2 / (top - bottom), 2 / (near - far)],
  );

/** Where a camera stands in this run. */
export function cameraIn(/** @type {Camera} */ camera, /** @type {Run} */ run) {
  const isFlat = camera.kind === "2d";
  const [eye, lookAt] = [camera.eye, camera.look_at].map((feed) => [...evaluate(feed, run), 0].slice(0, 3));
  const [zoom, fov, near, far] = [camera.zoom, camera.fov, camera.near, camera.far].map((feed) => (feed ? evaluate(feed, run)[0] : undefined));
  const forward = normalized(subtract(lookAt, eye), [0, 0, -1]);
  const right = isFlat ? [1, 0, 0] : normalized(cross(forward, [0, 1, 0]), [1, 0, 0]);
  return {
    ...camera,
    isFlat,
    eye,
    lookAt,
    position: isFlat ? lookAt : eye,
    forward,
    right,
    up: isFlat ? [0, 1, 0] : cross(right, forward),
    range: Math.max(distance(eye, lookAt), 1e-6),
    zoom: Math.max(zoom ?? 1, 1e-6),
    fov: (clamp(fov ?? 0, 0.1, 179) * Math.PI) / 180,
    near,
    far,
  };
}

/** @typedef {ReturnType<typeof cameraIn>} PlacedCamera */

/** The length of a pixel at what is looked at. */
export function pixelLength(/** @type {PlacedCamera} */ { kind, range, fov, zoom }, /** @type {Numbers} */ [width, height]) {
  if (kind === "2d") return 1 / zoom;
  return (2 * range * Math.tan(fov / 2)) / Math.min(width, height) / (kind === "perspective" ? 1 : zoom);
}

/** @param {Numbers} eye @param {Numbers} forward @param {Numbers} upwards */
function lookTo(eye, forward, upwards) {
  const right = normalized(cross(forward, upwards), [1, 0, 0]);
  const rows = [right, cross(right, forward), scaled(forward, -1)];
  return [...[0, 1, 2].flatMap((axis) => [...rows.map((row) => row[axis]), 0]), ...rows.map((row) => -dot(row, eye)), 1];
}

/** In 2D, it gives pixels from the picture's centre. */
export function viewMatrix(/** @type {PlacedCamera} */ { isFlat, zoom, eye, lookAt, forward, up }) {
  if (!isFlat) return lookTo(eye, forward, up);
  return multiply(composed([0, 0, 0], undefined, [zoom, zoom, 1]), composed([-lookAt[0], -lookAt[1], 0]));
}

export function projectionMatrix(/** @type {PlacedCamera} */ camera, /** @type {Numbers} */ size) {
  const { kind, range, scene } = camera;
  const reach = Math.max(range, distance(camera.eye, scene[0]) + scene[1]);
  const planes = { "2d": [-FLAT_DEPTH, FLAT_DEPTH], orthographic: [0, 2 * reach], perspective: [range / 500, 1000 * reach] }[kind];
  const [near, far] = [camera.near ?? planes[0], camera.far ?? planes[1]];
  const [x, y] = scaled(size, (kind === "2d" ? 1 : pixelLength(camera, size)) / 2);
  if (kind !== "perspective") return orthographic(-x, x, -y, y, near, far);
  return [range / x, 0, 0, 0, 0, range / y, 0, 0, 0, 0, (near + far) / (near - far), -1, 0, 0, (2 * near * far) / (near - far), 0];
}

/** From its place through one face of a cube map. */
export function throughFace(/** @type {PlacedCamera} */ camera, /** @type {number} */ face) {
  const forward = [0, 1, 2].map((axis) => (axis === face >> 1 ? 1 - 2 * (face % 2) : 0));
  return {
    view: lookTo(camera.position, forward, forward[1] ? [0, 0, forward[1]] : [0, -1, 0]),
    projection: projectionMatrix({ ...camera, kind: "perspective", fov: Math.PI / 2 }, [2, 2]),
  };
}
