// Moves and animates sprites, so that any vertex shader gets plain corners.

import { modulo } from "./math.js";
import { viewOf } from "./binary.js";
import { vertexSources } from "./meshes.js";

const FLOATS_A_SPRITE = 10;
/** For each corner, the side of the centre that it is on, with y down. */
const CORNER_SIDES = [-1, 1, 1, 1, 1, -1, -1, -1];
/** @type {Map<Sprites, Record<string, Float32Array>>} */
const spriteAttributes = new Map();

/** Along one axis. It leaves the area whole before it comes in at the other side.
 * @param {Float32Array} copies @param {number} at @param {Numbers} area @param {boolean} isScattered @param {number} axis @param {number} time */
function spriteCentre(copies, at, area, isScattered, axis, time) {
  const place = copies[at + 1 + axis];
  const half = copies[at + 3 + axis];
  const velocity = copies[at + 5 + axis];
  const centre = isScattered ? area[axis] + place * area[2 + axis] : place;
  const start = area[axis] - half;
  return velocity ? start + modulo(centre + velocity * time - start, Math.max(area[2 + axis] + 2 * half, 1)) : centre;
}

vertexSources.push(({ sprites }, { time, size }) => {
  if (!sprites) return undefined;
  const copies = viewOf(Float32Array, sprites.copies);
  const count = copies.length / FLOATS_A_SPRITE;
  const attributes = spriteAttributes.get(sprites) ?? { aPosition: new Float32Array(8 * count), aUv: new Float32Array(8 * count) };
  spriteAttributes.set(sprites, attributes);
  const { aPosition, aUv } = attributes;
  const looks = sprites.looks.map((look) => ({ ...look, frames: viewOf(Float32Array, look.frames), area: look.area ?? [0, 0, ...size] }));
  for (let sprite = 0; sprite < count; sprite++) {
    const at = sprite * FLOATS_A_SPRITE;
    const { frames, fps, flip, area, isScattered } = looks[copies[at]];
    const x = spriteCentre(copies, at, area, isScattered, 0, time);
    const y = spriteCentre(copies, at, area, isScattered, 1, time);
    const angle = ((copies[at + 7] + copies[at + 8] * time) * Math.PI) / 180;
    const cosine = Math.cos(angle);
    const sine = Math.sin(angle);
    // The nudge keeps frame n / fps from rounding down into the frame before.
    const frame = 4 * modulo(Math.floor(time * fps + (copies[at + 9] * frames.length) / 4 + 1e-6), frames.length / 4);
    for (let corner = 0; corner < 8; corner += 2) {
      const across = CORNER_SIDES[corner] * copies[at + 3];
      const down = CORNER_SIDES[corner + 1] * copies[at + 4];
      const written = 8 * sprite + corner;
      aPosition[written] = x + cosine * across - sine * down;
      aPosition[written + 1] = y + sine * across + cosine * down;
      // A frame is left, bottom, right and top.
      aUv[written] = frames[frame + (CORNER_SIDES[corner] > 0 === flip[0] ? 0 : 2)];
      aUv[written + 1] = frames[frame + (CORNER_SIDES[corner + 1] > 0 === flip[1] ? 3 : 1)];
    }
  }
  return { attributes };
});
