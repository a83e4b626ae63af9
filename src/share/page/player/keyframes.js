// Controls that follow the clock.

import { feeds, page, values } from "./core.js";
import { modulo, partitionPoint } from "./math.js";

feeds.track = (run, /** @type {Track} */ { period, first, last, pieces, end }) => {
  const time = period ? modulo(run.time, period) : run.time;
  const piece = pieces[partitionPoint(pieces.length, (index) => pieces[index].start <= time) - 1];
  if (time >= end) return last;
  if (!piece) return first;
  const share = (time - piece.start) / (piece.end - piece.start);
  return first.map((_, component) => piece.cubic.reduceRight((sum, power) => sum * share + power[component], 0));
};

feeds.control = (run, index) => {
  const { track, value } = page.controls[index];
  return track && values[index] === value ? feeds.track(run, track) : values[index];
};
