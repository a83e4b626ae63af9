// Binds what each sampler reads.

import { constant, gl, hooks, page } from "./core.js";
import { allDraws } from "./frame.js";

const SAMPLER_PARAMETERS = ["MIN_FILTER", "MAG_FILTER", "WRAP_S", "WRAP_T", "WRAP_R", "COMPARE_MODE"];

/** Each finds a texture by its index. @type {Record<string, (index: number) => GpuTexture>} */
export const providers = {};
/** @type {Map<TextureBinding, WebGLSampler>} */
const samplerObjects = new Map();

/** It is left bound. @param {{binding: string, format: string}} kind @param {Numbers} size @param {number} levels @returns {GpuTexture} */
export function allocateTexture(kind, [width, height, depth], levels) {
  const [name, binding, format] = [gl.createTexture(), constant(kind.binding), constant(kind.format)];
  const limit = gl.getParameter(binding === gl.TEXTURE_3D ? gl.MAX_3D_TEXTURE_SIZE : gl.MAX_TEXTURE_SIZE);
  if (Math.max(width, height, depth) > limit) throw new Error("This device's textures have at most " + limit + " pixels a side.");
  gl.bindTexture(binding, name);
  if (hasLayers(binding)) gl.texStorage3D(binding, levels, format, width, height, depth);
  else gl.texStorage2D(binding, levels, format, width, height);
  return { name, binding, hasStaleMipmaps: true };
}

export const hasLayers = (/** @type {number} */ binding) => binding === gl.TEXTURE_3D || binding === gl.TEXTURE_2D_ARRAY;

/** The name by which one face of a cube map, or a 2D texture, is written. */
export const faceOf = (/** @type {number} */ binding, /** @type {number} */ face) =>
  binding === gl.TEXTURE_CUBE_MAP ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : binding;

/** A browser may keep samplers that nothing feeds. Two types may not share a unit, so each type gets an empty one. */
function parkSamplers(/** @type {WebGLProgram} */ linked) {
  const kinds = ["2D", "3D", "CUBE", "2D_ARRAY", "2D_SHADOW", "CUBE_SHADOW", "2D_ARRAY_SHADOW"];
  const names = ["", "INT_", "UNSIGNED_INT_"].flatMap((prefix) => kinds.map((kind) => prefix + "SAMPLER_" + kind));
  const types = names.filter((name) => name in gl).map(constant);
  const lastUnit = gl.getParameter(gl.MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1;
  gl.useProgram(linked);
  for (let index = 0; index < gl.getProgramParameter(linked, gl.ACTIVE_UNIFORMS); index++) {
    const { name, size, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(linked, index));
    if (types.includes(type)) {
      gl.uniform1iv(gl.getUniformLocation(linked, name), new Int32Array(size).fill(lastUnit - types.indexOf(type)));
    }
  }
}

hooks.setUp.push(() => {
  for (const { linked } of page.programs) parkSamplers(linked);
  const made = new Map();
  for (const binding of allDraws.flatMap((draw) => draw.calls.flatMap((call) => call.textures ?? []))) {
    const key = binding.sampler.join();
    if (!made.has(key)) {
      made.set(key, gl.createSampler());
      binding.sampler.forEach((value, index) => {
        gl.samplerParameteri(made.get(key), constant("TEXTURE_" + SAMPLER_PARAMETERS[index]), constant(value));
      });
    }
    samplerObjects.set(binding, made.get(key));
  }
});

hooks.beginCall.push((run, call) => {
  for (const binding of call.textures ?? []) {
    // A provider may make its texture now, which binds it to the active unit.
    gl.activeTexture(gl.TEXTURE0 + binding.unit);
    const texture = providers[binding.provider](binding.index);
    gl.bindTexture(texture.binding, texture.name);
    gl.bindSampler(binding.unit, samplerObjects.get(binding) ?? null);
    if (binding.usesMipmaps && texture.hasStaleMipmaps) {
      gl.generateMipmap(texture.binding);
      texture.hasStaleMipmaps = false;
    }
  }
});
