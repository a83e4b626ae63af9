// Values that follow the clock.

import { feeds } from "./core.js";
import { modulo, partitionPoint } from "./math.js";

/** Each row is a time and a value. @typedef {{rows: Numbers[], ease: string, isLooped: boolean}} Track */

feeds.track = (run, /** @type {Track} */ { rows, ease, isLooped }) => {
  const end = rows[rows.length - 1][0];
  const time = isLooped && end > 0 ? modulo(run.time, end) : run.time;
  const next = partitionPoint(rows.length, (index) => rows[index][0] <= time);
  const [from, to] = [rows[Math.max(next - 1, 0)], rows[Math.min(next, rows.length - 1)]];
  const share = to[0] > from[0] && ease !== "step" ? (time - from[0]) / (to[0] - from[0]) : 0;
  const eased = ease === "smooth" ? share * share * (3 - 2 * share) : share;
  return from.map((number, index) => number + (to[index] - number) * eased).slice(1);
};
