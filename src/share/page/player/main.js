// Starts the page, runs its clock, and gives `window.shaderpad`.

import { byId, canvas, gl, hooks, page, runHooks } from "./core.js";
import { drawFrame, setUp } from "./frame.js";

export const clock = { time: 0, delta: 1 / 60, frame: 0, isPlaying: true };
/** When the last frame began. It is 0 while the clock stands, so that gaps do not count. */
let lastTick = 0;
let request = 0;
let isSetUp = false;
let isInView = true;
let isReading = false;

/** Asks for a frame. Only a picture that moves asks for the next one by itself. */
export function redraw() {
  request ||= window.requestAnimationFrame(tick);
}

export function restart() {
  clock.time = 0;
  clock.frame = 0;
  lastTick = 0;
  redraw();
}

function looped(/** @type {number} */ time) {
  const { duration } = page;
  // A frame that is due at the very end of a lap must not miss it by rounding.
  return duration && time > 0 ? Math.max(time - Math.floor(time / duration + 1e-9) * duration, 0) : time;
}

function stand() {
  lastTick = 0;
  runHooks(hooks.hide);
}

/** Returns the size that the browser has given. */
function resizeCanvas(/** @type {Numbers} */ [width, height]) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return [gl.drawingBufferWidth, gl.drawingBufferHeight];
}

const screenSize = () =>
  page.size ?? [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * window.devicePixelRatio) || 1);

function drawLive(/** @type {boolean} */ advances) {
  drawFrame({ ...clock, picture: resizeCanvas(screenSize()), isLive: true, isShown: true, advances });
  byId("still").hidden ||= true;
}

function tick(/** @type {number} */ now) {
  request = 0;
  if (!isSetUp || !isInView || isReading || document.hidden) return stand();
  const moves = page.moves && clock.isPlaying;
  const advances = moves && lastTick > 0;
  if (advances) {
    clock.delta = (now - lastTick) / 1000;
    clock.time += clock.delta;
    clock.frame++;
    // Each lap begins with frame 0, so a simulation starts over.
    if (looped(clock.time) < clock.time) clock.frame = 0;
    clock.time = looped(clock.time);
  }
  lastTick = moves ? now : 0;
  try {
    drawLive(advances);
    if (moves) redraw();
  } catch (error) {
    showStill(/** @type {Error} */ (error));
  }
}

function showStill(/** @type {Error} */ cause) {
  byId("still").hidden = false;
  byId("cause").textContent = cause.message;
}

function start() {
  setUp();
  if (page.keepsState) restart();
  drawLive(false);
  isSetUp = true;
  if (page.moves) redraw();
}

async function load() {
  // Each module has added its hooks by the time this goes on.
  await Promise.resolve();
  if (!gl) throw new Error("This browser has no WebGL 2, which the picture needs.");
  for (const hook of hooks.load) await hook();
  start();
}

const ready = load();
ready.catch(showStill);
/** Settles when the context is there, and earlier calls of `pixels` are done. @type {Promise<unknown>} */
let available = ready;

canvas.addEventListener("webglcontextlost", (event) => {
  // Without this, the browser does not restore it.
  event.preventDefault();
  isSetUp = false;
  showStill(new Error("Waiting for the graphics device."));
  const restored = new Promise((resolve) => canvas.addEventListener("webglcontextrestored", resolve, { once: true }));
  available = restored.then(start);
  available.catch(showStill);
});

async function readPixels(/** @type {PixelsOptions} */ { size = screenSize(), time = 0, fps = 60, mouse }) {
  isReading = true;
  try {
    const last = Math.round(looped(time) * fps);
    const picture = resizeCanvas(size);
    if (picture.join() !== size.join()) throw new Error("This browser cannot draw at the size " + size + ".");
    for (let frame = page.keepsState ? Math.min(last, 0) : last; frame <= last; frame++) {
      const moment = { time: page.keepsState ? frame / fps : looped(time), delta: 1 / fps, frame };
      const inputs = { ...moment, picture, mouse, isLive: false, isShown: frame === last, advances: true };
      for (const hook of hooks.seek) await hook(inputs);
      drawFrame(inputs);
    }
    const [width, height] = size;
    const row = 4 * width;
    const fromBottom = new Uint8Array(row * height);
    const fromTop = new Uint8Array(row * height);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, fromBottom);
    if (gl.isContextLost()) throw new Error("The graphics device was reset.");
    for (let y = 0; y < height; y++) fromTop.set(fromBottom.subarray(y * row, (y + 1) * row), (height - 1 - y) * row);
    return fromTop;
  } finally {
    isReading = false;
    redraw();
  }
}

window.shaderpad = {
  ready,
  set: (name) => {
    throw new Error("There is no control named " + name + ".");
  },
  pixels: (options = {}) => {
    const earlier = available;
    const pixels = earlier.then(() => readPixels(options));
    available = pixels.catch(() => earlier);
    // The caller is told of a failure through `pixels`.
    available.catch(() => {});
    return pixels;
  },
};

function followPixelRatio() {
  const query = window.matchMedia("(resolution:" + window.devicePixelRatio + "dppx)");
  query.addEventListener("change", followPixelRatio, { once: true });
  if (isSetUp) redraw();
}

followPixelRatio();
window.addEventListener("resize", redraw);
document.addEventListener("visibilitychange", () => {
  stand();
  redraw();
});
new IntersectionObserver((entries) => {
  const wasInView = isInView;
  isInView = entries[entries.length - 1].isIntersecting;
  if (isInView !== wasInView) redraw();
}).observe(canvas);
