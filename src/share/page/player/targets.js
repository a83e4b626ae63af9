// Passes that draw into targets, and which of them a frame has to run.

import { callAll, constant, evaluate, feeds, gl, hooks, page, values } from "./core.js";
import { drawLayer, steps } from "./frame.js";
import { allocateTexture, faceOf, hasLayers, providers } from "./samplers.js";

/** A texture, or a renderbuffer if it has several samples. @typedef {GpuTexture & {id: number, target: Target, size: Numbers}} Attachment */
/** `front` is as it was last drawn. A pass that samples it draws into `back`. With `multi`, all passes draw into that.
 * @typedef {{front: Attachment, back?: Attachment, multi?: Attachment, version: number}} Surface */

const newPool = () => ({
  /** Each is made when it is first needed. @type {(Surface | undefined)[]} */
  surfaces: [],
  /** @type {Map<string, WebGLFramebuffer>} */
  framebuffers: new Map(),
  /** What each pass that is not run in every frame was last drawn with. @type {Map<Pass, string>} */
  drawnWith: new Map(),
  /** @type {Numbers[]} */
  sizes: [],
});
/** `pixels` has a pool of its own, so that the live picture keeps its state. */
let [livePool, offlinePool] = [newPool(), newPool()];
let pool = livePool;
/** The sizes of the picture and of all targets. */
let layout = "";
let lastId = 0;
/** Called before each iteration of a pass. @type {((pass: Pass) => void)[]} */
export const beforeIteration = [];

feeds.picture = (run) => run.picture;
feeds.side = (run, axis) => [run.picture[axis]];
feeds.size = (run, index) => pool.sizes[index];
feeds.scaled = (run, scale) => [...run.picture.map((side) => Math.max(Math.round(Math.fround(side * scale)), 1)), 1];
feeds.formulas = (run, /** @type {Feed[]} */ sides) => [...sides.map((side) => Math.max(Math.floor(evaluate(side, run)[0]) || 1, 1)), 1];

/** @returns {Attachment} */
export function allocateAttachment(/** @type {Target} */ target, /** @type {Numbers} */ size, samples = 1) {
  const about = { id: ++lastId, target, size };
  if (samples === 1) {
    const longest = Math.max(size[0], size[1], target.binding === "TEXTURE_3D" ? size[2] : 1);
    return { ...about, ...allocateTexture(target, size, target.hasMipmaps ? 1 + Math.floor(Math.log2(longest)) : 1) };
  }
  const [name, format] = [gl.createRenderbuffer(), constant(target.format)];
  const most = gl.getInternalformatParameter(gl.RENDERBUFFER, format, gl.SAMPLES)[0] ?? 1;
  if (samples > most) throw new Error("The picture needs " + samples + " samples a pixel, and this device has " + most + ".");
  gl.bindRenderbuffer(gl.RENDERBUFFER, name);
  gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, format, size[0], size[1]);
  return { ...about, name, binding: gl.RENDERBUFFER, hasStaleMipmaps: false };
}

/** @param {number} point @param {Attachment[]} attachments */
export function bindAttachments(point, attachments, layer = 0) {
  const key = layer + ":" + attachments.map(({ id }) => id);
  const known = pool.framebuffers.get(key);
  if (known) return gl.bindFramebuffer(point, known);
  const framebuffer = gl.createFramebuffer();
  const drawn = gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING);
  const colors = [];
  gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, framebuffer);
  for (const { name, binding, target } of attachments) {
    /** @type {number} */
    const place = target.isDepth ? gl.DEPTH_STENCIL_ATTACHMENT : gl.COLOR_ATTACHMENT0 + colors.length;
    if (!target.isDepth) colors.push(place);
    if (binding === gl.RENDERBUFFER) gl.framebufferRenderbuffer(gl.DRAW_FRAMEBUFFER, place, binding, name);
    else if (hasLayers(binding)) gl.framebufferTextureLayer(gl.DRAW_FRAMEBUFFER, place, name, 0, layer);
    else gl.framebufferTexture2D(gl.DRAW_FRAMEBUFFER, place, faceOf(binding, layer), name, 0);
  }
  gl.drawBuffers(colors);
  if (gl.checkFramebufferStatus(gl.DRAW_FRAMEBUFFER) !== gl.FRAMEBUFFER_COMPLETE) {
    throw new Error("This device cannot draw into " + attachments.map(({ target }) => target.format).join(" with ") + ".");
  }
  gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, drawn);
  gl.bindFramebuffer(point, framebuffer);
  pool.framebuffers.set(key, framebuffer);
}

/** As much as both have, from the bottom left. Null is the canvas. @param {Attachment} from @param {Attachment | null} to */
function copyAttachment(from, to) {
  const [width, height, layers] = from.size.map((side, axis) => Math.min(side, to?.size[axis] ?? side));
  const mask = from.target.isDepth ? gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT : gl.COLOR_BUFFER_BIT;
  for (let layer = 0; layer < layers; layer++) {
    bindAttachments(gl.READ_FRAMEBUFFER, [from], layer);
    if (to) bindAttachments(gl.DRAW_FRAMEBUFFER, [to], layer);
    else gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, mask, gl.NEAREST);
  }
}

/** Call when it has been drawn into. */
function resolveSurface(/** @type {Surface} */ surface) {
  if (surface.multi && surface.front.target.isResolved) copyAttachment(surface.multi, surface.front);
  surface.front.hasStaleMipmaps = true;
  surface.version = ++lastId;
}

function clearSurface(/** @type {Surface} */ surface) {
  const drawn = surface.multi ?? surface.front;
  for (let layer = 0; layer < drawn.size[2]; layer++) {
    bindAttachments(gl.DRAW_FRAMEBUFFER, [drawn], layer);
    callAll([drawn.target.clear]);
  }
}

/** It may change which framebuffer is bound. */
export function surfaceOf(/** @type {number} */ index) {
  let surface = pool.surfaces[index];
  if (!surface) {
    const [target, size] = [page.targets[index], pool.sizes[index]];
    const multi = target.samples > 1 ? allocateAttachment(target, size, target.samples) : undefined;
    surface = { front: multi && !target.isResolved ? multi : allocateAttachment(target, size), multi, version: 0 };
    pool.surfaces[index] = surface;
    clearSurface(surface);
    resolveSurface(surface);
  }
  return surface;
}

export function deleteAttachments(/** @type {(Attachment | undefined)[]} */ attachments, owner = pool) {
  for (const attachment of attachments) {
    if (attachment?.binding === gl.RENDERBUFFER) gl.deleteRenderbuffer(attachment.name);
    else if (attachment) gl.deleteTexture(attachment.name);
  }
  for (const framebuffer of owner.framebuffers.values()) gl.deleteFramebuffer(framebuffer);
  owner.framebuffers.clear();
}

function emptyPool(/** @type {typeof pool} */ owner) {
  deleteAttachments(owner.surfaces.splice(0).flatMap((surface) => [surface?.front, surface?.back, surface?.multi]), owner);
  owner.drawnWith.clear();
}

/** State that changes its size keeps its bottom left. */
function fitTargets(/** @type {Inputs} */ inputs) {
  pool.sizes = page.targets.map((target) => (target ? evaluate(target.size, /** @type {Run} */ (inputs)) : []));
  layout = inputs.picture + ":" + pool.sizes;
  pool.surfaces.forEach((old, index) => {
    if (!old || old.front.size.join() === pool.sizes[index].join()) return;
    pool.surfaces[index] = undefined;
    if (old.front.target.isState && !old.multi) copyAttachment(old.front, surfaceOf(index).front);
    deleteAttachments([old.front, old.back, old.multi]);
  });
}

/** @param {Pass} pass @param {Offscreen} about @param {Inputs} inputs */
function isDue(pass, { controls, once, writesState, outputs, isSound }, inputs) {
  if (isSound) return false;
  if (!controls) return inputs.advances || inputs.frame <= 0 || !writesState;
  const sizes = once ? !writesState && pool.sizes[outputs[0]] : layout;
  const key = sizes + ":" + controls.map((index) => values[index]);
  const isChanged = pool.drawnWith.get(pass) !== key;
  pool.drawnWith.set(pass, key);
  return isChanged;
}

/** @param {Pass} pass @param {Offscreen} about @param {Inputs} inputs */
export function drawOffscreen(pass, { outputs, pingPongs, once }, inputs) {
  const surfaces = outputs.map(surfaceOf);
  const moment = once ? { ...inputs, time: 0, frame: 0 } : inputs;
  const swapped = pingPongs.filter(({ target }) => !surfaceOf(target).multi);
  for (let iteration = 0; iteration < pass.repeat; iteration++) {
    for (const hook of beforeIteration) hook(pass);
    const drawn = surfaces.map((surface, nth) => {
      const pingPong = swapped.find(({ target }) => target === outputs[nth]);
      if (!pingPong) return surface.multi ?? surface.front;
      surface.back ??= allocateAttachment(surface.front.target, surface.front.size);
      if (!pingPong.isCovered) copyAttachment(surface.front, surface.back);
      return surface.back;
    });
    for (let layer = 0; layer < pass.layers; layer++) {
      bindAttachments(gl.FRAMEBUFFER, drawn, layer);
      drawLayer(pass, moment, drawn[0].size, iteration, layer);
    }
    surfaces.forEach((surface, nth) => {
      if (drawn[nth] === surface.back) Object.assign(surface, { front: surface.back, back: surface.front });
      // The screen is resolved once, when it is whole.
      if (outputs[nth] > 0) resolveSurface(surface);
    });
  }
}

/** For each pass, the targets that it samples. They must be made before its outputs are bound. */
const sampledTargets = new Map(
  page.passes.map((pass) => {
    const bindings = pass.draws.flatMap((draw) => draw.calls.flatMap((call) => call.textures ?? []));
    return [pass, new Set(bindings.filter(({ provider }) => provider !== "texture").map(({ index }) => index))];
  }),
);

const drawOnCanvas = steps.runPass;
steps.runPass = (pass, inputs) => {
  const about = pass.offscreen;
  if (!about || about.isOnScreen ? !inputs.isShown : !isDue(pass, about, inputs)) return;
  sampledTargets.get(pass)?.forEach(surfaceOf);
  for (const index of about?.resets ?? []) {
    clearSurface(surfaceOf(index));
    if (index > 0) resolveSurface(surfaceOf(index));
  }
  if (about?.outputs.length) return drawOffscreen(pass, about, inputs);
  for (const hook of beforeIteration) hook(pass);
  drawOnCanvas(pass, inputs);
};

providers.target = (index) => surfaceOf(index).front;

hooks.setUp.push(() => {
  livePool = newPool();
  offlinePool = newPool();
});
hooks.beginFrame.push((inputs) => {
  pool = inputs.isLive ? livePool : offlinePool;
  if (inputs.isLive || !page.keepsState) emptyPool(offlinePool);
  if (page.keepsState && inputs.frame <= 0) emptyPool(pool);
  fitTargets(inputs);
});
hooks.endFrame.push(({ isShown }) => {
  if (!page.targets[0] || !isShown) return;
  const screen = surfaceOf(0);
  resolveSurface(screen);
  copyAttachment(screen.front, null);
});
