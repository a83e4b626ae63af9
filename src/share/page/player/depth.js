// WebGL filters depth only while it compares. A depth target that is sampled with a filter is read from a copy in floats.

import { gl, hooks } from "./core.js";
import { link } from "./frame.js";
import { providers } from "./samplers.js";
import { allocateAttachment, beforeIteration, bindAttachments, deleteAttachments, surfaceOf } from "./targets.js";

const DEPTH_HEADER = "#version 300 es\nprecision highp float;";
const depthCopier = /** @type {Program} */ ({
  stages: [
    DEPTH_HEADER + "void main() { gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0, 1); }",
    DEPTH_HEADER + "uniform highp sampler2D depth; out float copy; void main() { copy = texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r; }",
  ],
  locations: /** @type {Program["locations"]} */ ([]),
});
/** Each with the version of the target that it is a copy of.
 * @type {Map<number, {copy: import("./targets.js").Attachment, version: number}>} */
const depthCopies = new Map();

function copyDepth(/** @type {number} */ index) {
  const { front, version } = surfaceOf(index);
  const known = depthCopies.get(index);
  if (known?.version === version) return;
  const fits = known?.copy.size.join() === front.size.join();
  if (!fits) deleteAttachments([known?.copy]);
  const copy = known && fits ? known.copy : allocateAttachment({ ...front.target, format: "R32F", isDepth: false }, front.size);
  depthCopies.set(index, { copy, version });
  bindAttachments(gl.FRAMEBUFFER, [copy]);
  gl.viewport(0, 0, front.size[0], front.size[1]);
  gl.useProgram(depthCopier.linked);
  gl.bindVertexArray(null);
  gl.activeTexture(gl.TEXTURE0);
  gl.bindSampler(0, null);
  gl.bindTexture(front.binding, front.name);
  gl.texParameteri(front.binding, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(front.binding, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
}

providers.depth = (index) => depthCopies.get(index)?.copy ?? surfaceOf(index).front;
hooks.setUp.push(() => {
  link(depthCopier);
  depthCopies.clear();
});
beforeIteration.push((pass) => {
  for (const { calls } of pass.draws) {
    for (const { provider, index } of calls[0]?.textures ?? []) if (provider === "depth") copyDepth(index);
  }
});
