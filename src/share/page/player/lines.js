// A grid of thin quads across the picture.

import { listOf } from "./core.js";
import { vertexSources } from "./meshes.js";

vertexSources.push(({ lines }, { size: [width, height] }) => {
  if (!lines) return undefined;
  const whole = Math.ceil(lines.width);
  // On whole pixels, so that all are equally wide, and inside the picture at its edges.
  const spans = (/** @type {number} */ cells, /** @type {number} */ length) =>
    listOf(cells + 1, (index) => {
      const first = Math.round(Math.fround((index * length) / cells) - lines.width / 2);
      const start = Math.max(Math.min(first, length - whole), 0) + (whole - lines.width) / 2;
      return [start, start + lines.width];
    });
  const rectangles = [
    ...spans(lines.columns, width).map(([left, right]) => [left, right, 0, height]),
    ...spans(lines.rows, height).map(([top, bottom]) => [0, width, top, bottom]),
  ];
  const aPosition = new Float32Array(rectangles.flatMap(([left, right, top, bottom]) => [left, bottom, right, bottom, right, top, left, top]));
  return { attributes: { aPosition, aUv: aPosition.map((pixel, index) => (index % 2 ? 1 - pixel / height : pixel / width)) } };
});
