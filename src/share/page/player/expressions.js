// Evaluates the steps of an expression. Each function means what it does in GLSL.

import { feeds, listOf } from "./core.js";
import { valueOf } from "./frame.js";
import { clamp, inverse, modulo, multiply } from "./math.js";

/** By name and number of arguments. Any other is that of `Math`. @type {Record<string, (a: number, b: number, c: number) => number | boolean>} */
const COMPONENT_FUNCTIONS = {
  "+/2": (a, b) => a + b,
  "-/2": (a, b) => a - b,
  "*/2": (a, b) => a * b,
  "//2": (a, b) => a / b,
  "%/2": modulo,
  "^/2": Math.pow,
  "</2": (a, b) => a < b,
  ">/2": (a, b) => a > b,
  "<=/2": (a, b) => a <= b,
  ">=/2": (a, b) => a >= b,
  "==/2": (a, b) => a === b,
  "!=/2": (a, b) => a !== b,
  "&&/2": (a, b) => a !== 0 && b !== 0,
  "||/2": (a, b) => a !== 0 || b !== 0,
  "-/1": (a) => -a,
  "+/1": (a) => a,
  "!/1": (a) => a === 0,
  "?/3": (a, b, c) => (a !== 0 ? b : c),
  "float/1": (a) => a,
  "int/1": Math.trunc,
  "bool/1": (a) => a !== 0,
  "radians/1": (a) => (a * Math.PI) / 180,
  "degrees/1": (a) => (a * 180) / Math.PI,
  "atan/2": Math.atan2,
  "exp2/1": (a) => 2 ** a,
  "inversesqrt/1": (a) => 1 / Math.sqrt(a),
  "round/1": (a) => Math.sign(a) * Math.round(Math.abs(a)),
  "fract/1": (a) => a - Math.floor(a),
  "mod/2": modulo,
  "clamp/3": clamp,
  "mix/3": (a, b, share) => a * (1 - share) + b * share,
  "step/2": (edge, a) => a >= edge,
  "smoothstep/3": (low, high, a) => {
    const share = clamp((a - low) / (high - low), 0, 1);
    return share * share * (3 - 2 * share);
  },
};

/** @type {Record<string, (argument: any, operands: Numbers[], count: number, run: Run) => Numbers>} */
const STEP_OPERATIONS = {
  feed: (feed, operands, count, run) => valueOf({ feed, count }, run),
  gather: (components, operands) => operands.map((operand, index) => operand[components[index]]),
  call: (name, operands, count) => {
    const apply = COMPONENT_FUNCTIONS[name] ?? Reflect.get(Math, name.slice(0, -2));
    const argumentsAt = (/** @type {number} */ index) => operands.map((operand) => operand[index % operand.length]);
    return listOf(count, (index) => Number(Reflect.apply(apply, null, argumentsAt(index))));
  },
  product: (inner, [left, right]) => multiply(left, right, inner),
  inverse: (side, [matrix]) => inverse(matrix, side),
};

feeds.expression = (run, /** @type {{operation: string, argument: any, operands: number[], count: number}[]} */ list) => {
  /** @type {Numbers[]} */
  const results = [];
  for (const { operation, argument, operands, count } of list) {
    results.push(STEP_OPERATIONS[operation](argument, operands.map((index) => results[index]), count, run));
  }
  return results[results.length - 1];
};
