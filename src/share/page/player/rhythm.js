// The bass, middle, treble and beat of a sound, from levels that were measured when the page was written.

import { feeds, page } from "./core.js";
import { viewOf } from "./binary.js";

const HOPS_A_SECOND = 60;

feeds.rhythm = ({ time }, /** @type {[number, string]} */ [index, name]) => {
  const { rhythm, length, rate } = /** @type {Sound} */ (page.textures[index].sound);
  const levels = viewOf(Float32Array, rhythm[name]);
  // The first second has silence before it, so later laps leave it out.
  const within = time < 1 ? time : 1 + ((time - 1) % (length / rate));
  // Rounding must not put a frame just before its hop.
  const place = within * HOPS_A_SECOND + 1e-4;
  const [start = 0, end = 0] = [levels[2 * Math.floor(place)], levels[2 * Math.floor(place) + 1]];
  return [start + (end - start) * (place % 1)];
};
