// Vectors and matrices as lists of numbers. A matrix is stored by column.

import { listOf } from "./core.js";

export const add = (/** @type {Numbers} */ a, /** @type {Numbers} */ b) => a.map((number, axis) => number + b[axis]);
export const subtract = (/** @type {Numbers} */ a, /** @type {Numbers} */ b) => a.map((number, axis) => number - b[axis]);
export const scaled = (/** @type {Numbers} */ a, /** @type {number} */ factor) => a.map((number) => number * factor);
export const dot = (/** @type {Numbers} */ a, /** @type {Numbers} */ b) => a.reduce((sum, number, axis) => sum + number * b[axis], 0);
export const distance = (/** @type {Numbers} */ a, /** @type {Numbers} */ b) => Math.hypot(...subtract(a, b));
export const clamp = (/** @type {number} */ x, /** @type {number} */ low, /** @type {number} */ high) => Math.min(Math.max(x, low), high);
export const modulo = (/** @type {number} */ x, /** @type {number} */ y) => x - y * Math.floor(x / y);

export const cross = (/** @type {Numbers} */ a, /** @type {Numbers} */ b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

export function normalized(/** @type {Numbers} */ a, /** @type {Numbers} */ fallback) {
  const length = Math.hypot(...a);
  return length > 0 ? scaled(a, 1 / length) : fallback;
}

/** How many of the first `length` indices pass `isBefore`, if all that pass come first.
 * @param {number} length @param {(index: number) => boolean} isBefore */
export function partitionPoint(length, isBefore) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const identity = (side = 4) => listOf(side * side, (index) => Number(index % (side + 1) === 0));

/** `inner` is the columns of `a`, and the rows of `b`. */
export function multiply(/** @type {Numbers} */ a, /** @type {Numbers} */ b, inner = 4) {
  const rows = a.length / inner;
  const product = [];
  for (let column = 0; column < b.length; column += inner) {
    for (let row = 0; row < rows; row++) {
      let sum = 0;
      for (let term = 0; term < inner; term++) sum += a[term * rows + row] * b[column + term];
      product.push(sum);
    }
  }
  return product;
}

export const transposed = (/** @type {Numbers} */ matrix) => matrix.map((_, index) => matrix[(index % 4) * 4 + (index >> 2)]);

/** By Gauss-Jordan elimination, on columns. */
export function inverse(/** @type {Numbers} */ matrix, side = 4) {
  const unit = identity(side);
  const columns = listOf(side, (column) => [matrix, unit].flatMap((own) => own.slice(column * side, (column + 1) * side)));
  for (let row = 0; row < side; row++) {
    let best = row;
    for (let column = row; column < side; column++) {
      if (Math.abs(columns[column][row]) > Math.abs(columns[best][row])) best = column;
    }
    const pivot = scaled(columns[best], 1 / columns[best][row]);
    columns[best] = columns[row];
    for (let column = 0; column < side; column++) {
      columns[column] = column === row ? pivot : subtract(columns[column], scaled(pivot, columns[column][row]));
    }
  }
  return columns.flatMap((column) => column.slice(side));
}

/** Scales, turns by a quaternion, and then moves. @param {Numbers} translation @param {Numbers} rotation @param {Numbers} scale */
export function composed(translation, [x, y, z, w] = [0, 0, 0, 1], scale = [1, 1, 1]) {
  return [
    ...scaled([1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y), 0], scale[0]),
    ...scaled([2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x), 0], scale[1]),
    ...scaled([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y), 0], scale[2]),
    ...translation,
    1,
  ];
}

export const turn = (/** @type {Numbers} */ axis, /** @type {number} */ radians) =>
  composed([0, 0, 0], [...scaled(axis, Math.sin(radians / 2)), Math.cos(radians / 2)]);

export const transformed = (/** @type {Numbers} */ matrix, /** @type {Numbers} */ point) => multiply(matrix, [...point, 1]).slice(0, 3);

export const mirrors = (/** @type {Numbers} */ matrix) => dot(cross(matrix, matrix.slice(4)), matrix.slice(8)) < 0;
