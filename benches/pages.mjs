// Times web pages: a frame against the same calls in bare WebGL, and `convert` against a `render` of the page's still.
// After `npm ci` in tests/browser: node benches/pages.mjs target/release/shaderpad projects/*.toml

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { launch } from "../tests/browser/chromium.mjs";

const ROUNDS = 5;
/** How long each page's frames are timed. */
const FRAME_MILLISECONDS = 3000;
const [program, ...projects] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "pages-"));
const pagePath = join(folder, "page.html");

/** The least of several times in milliseconds, or NaN if the command fails. @param {string[]} given */
function timeCommand(...given) {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    return spawnSync(program, given).status === 0 ? performance.now() - start : NaN;
  });
  return Math.min(...times);
}

/** Runs in the page before its script. Frames then come only from `drawFrame`, which can record their calls. */
function takeOverFrames() {
  const prototype = /** @type {any} */ (window.WebGL2RenderingContext.prototype);
  /** @type {(now: number) => void} */
  let next = () => {};
  let now = 0;
  window.requestAnimationFrame = (callback) => {
    next = callback;
    return 1;
  };
  const drawFrame = () => next((now += 1000 / 60));
  const recordFrame = () => {
    /** @type {[Function, unknown[]][]} */
    const calls = [];
    const functions = Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(([, { value }]) => typeof value === "function");
    for (const [name, { value }] of functions) {
      prototype[name] = function (/** @type {unknown[]} */ ...given) {
        calls.push([value, given]);
        return value.apply(this, given);
      };
    }
    drawFrame();
    for (const [name, { value }] of functions) prototype[name] = value;
    return calls;
  };
  Object.assign(window, { drawFrame, recordFrame });
}

/** Runs in the page. Gives the median milliseconds of a frame from the player, and of its calls alone. @param {number} patience */
async function timeFrames(patience) {
  const { shaderpad, drawFrame, recordFrame } = /** @type {any} */ (window);
  await shaderpad.ready;
  const gl = /** @type {WebGL2RenderingContext} */ (document.querySelector("canvas")?.getContext("webgl2"));
  // A picture that is still draws a frame only when it is asked for one.
  window.dispatchEvent(new window.Event("resize"));
  for (let frame = 0; frame < 3; frame++) drawFrame();
  /** @type {[Function, unknown[]][]} */
  const calls = recordFrame();
  const replay = () => calls.forEach(([call, given]) => call.apply(gl, given));
  const time = (/** @type {() => void} */ draw) => {
    const start = window.performance.now();
    for (let frame = 0; frame < 4; frame++) draw();
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    return (window.performance.now() - start) / 4;
  };
  /** @type {number[][]} */
  const pairs = [];
  // The frames so far are still being drawn, and must not count.
  time(replay);
  for (const start = window.performance.now(); pairs.length < 5 || window.performance.now() - start < patience; ) {
    // Each goes first in turn.
    pairs.push(pairs.length % 2 ? [time(replay), time(drawFrame)].reverse() : [time(drawFrame), time(replay)]);
  }
  return [0, 1].map((nth) => pairs.map((pair) => pair[nth]).sort((a, b) => a - b)[pairs.length >> 1]);
}

const compared = (/** @type {number[]} */ [own, baseline]) => `${own.toFixed(1)} / ${baseline.toFixed(1)} ms = ${(own / baseline).toFixed(2)}`;

const browser = await launch("mesa");
for (const project of projects) {
  const writing = timeCommand("convert", project, "-o", pagePath);
  if (Number.isNaN(writing)) continue;
  const still = timeCommand("render", project, "-o", join(folder, "still.jpg"), "--size", "384x216");
  const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
  await page.addInitScript(takeOverFrames);
  await page.goto(`${pathToFileURL(pagePath)}#no-panel`);
  const frame = await page.evaluate(timeFrames, FRAME_MILLISECONDS);
  await page.close();
  const size = Math.round(statSync(pagePath).size / 1000);
  process.stdout.write(`${basename(project)}: ${size} kB, frame ${compared(frame)}, writing ${compared([writing, still])}\n`);
}
await browser.close();
rmSync(folder, { recursive: true });
