// The page's data, its context, and the places where the other modules join in.

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Page} */
export const page = JSON.parse(byId("data").innerHTML);
export const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
/** It is null if the browser lacks WebGL 2, and then no hook is called. */
export const gl = /** @type {WebGL2RenderingContext} */ (
  canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false, powerPreference: "high-performance" })
);
/** The context, and then its extensions. @type {any[]} */
export const interfaces = [];

/** The value of each control. */
export const values = page.controls.map((control) => control.value);

/** Each gives a uniform's numbers, which repeat if it needs more. @type {Record<string, (run: Run, argument: any) => Numbers>} */
export const feeds = {
  constant: (run, value) => value,
  control: (run, index) => values[index],
  resolution: (run) => [run.size[0], run.size[1], 1],
  aspect: (run) => [run.size[0] / run.size[1], 1],
  time: (run) => [run.time],
  delta: (run) => [run.delta],
  frame: (run) => [run.frame],
  frame_interval: (run) => [run.frame > 0 ? run.delta : 0],
  iteration: (run) => [run.iteration],
  layer: (run) => [run.layer],
};

export const evaluate = (/** @type {Feed} */ [name, argument], /** @type {Run} */ run) => feeds[name](run, argument);

export const hooks = {
  /** Once, before all else. @type {(() => unknown)[]} */
  load: [],
  /** With each new context, before each program is linked. @type {((program: Program) => void)[]} */
  link: [],
  /** With each new context, after the programs and vertex arrays are made. @type {(() => void)[]} */
  setUp: [],
  /** Awaited before each frame that is not live. @type {((inputs: Inputs) => unknown)[]} */
  seek: [],
  /** @type {((inputs: Inputs) => void)[]} */
  beginFrame: [],
  /** @type {((inputs: Inputs) => void)[]} */
  endFrame: [],
  /** @type {((run: Run) => void)[]} */
  beginDraw: [],
  /** @type {((run: Run, call: DrawCall) => void)[]} */
  beginCall: [],
  /** When the clock stops because nothing is seen. @type {(() => void)[]} */
  hide: [],
};

/** @template {unknown[]} A @param {((...given: A) => unknown)[]} list @param {A} given */
export function runHooks(list, ...given) {
  for (const hook of list) hook(...given);
}

/** @returns {number} */
export const constant = (/** @type {string} */ name) => interfaces.find((owner) => name in owner)[name];

export function callAll(/** @type {Call[]} */ calls = []) {
  for (const [name, ...given] of calls) {
    interfaces[0][name](...given.map((argument) => (typeof argument === "string" ? constant(argument) : argument)));
  }
}

/** @template T @param {number} length @param {(index: number) => T} make */
export const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));
