// Decodes and uploads textures.

import { constant, feeds, gl, hooks, page } from "./core.js";
import { modulo, partitionPoint } from "./math.js";
import { fileOf, viewOf } from "./binary.js";
import { allocateTexture, faceOf, hasLayers, providers } from "./samplers.js";

/** Texels must be those of the file, whatever its colour profile and its alpha. @type {ImageBitmapOptions} */
const AS_STORED = { premultiplyAlpha: "none", colorSpaceConversion: "none" };

export async function decodeImage(/** @type {StoredImage} */ image) {
  const decode = async (/** @type {number} */ file) => {
    // Flipping is a second step, since it would take the place of the turn that the file asks for.
    const upright = await window.createImageBitmap(fileOf(file), AS_STORED);
    if (!image.isFlipped) return upright;
    const flipped = await window.createImageBitmap(upright, { ...AS_STORED, imageOrientation: "flipY" });
    upright.close();
    return flipped;
  };
  image.bitmaps = await Promise.all((image.files ?? []).map(decode));
}

/** Writes one layer. @param {Texture} texture @param {ArrayBufferView | TexImageSource} source */
export function writeLayer(texture, source, layer = 0, level = 0) {
  const { name, binding } = texture.uploaded;
  const [width, height] = texture.size.map((side) => Math.max(side >> level, 1));
  const type = texture.component === "UNSIGNED_SHORT" ? gl.FLOAT : constant(texture.component);
  const pixels = /** @type {ArrayBufferView} */ (source);
  gl.bindTexture(binding, name);
  if (hasLayers(binding)) gl.texSubImage3D(binding, level, 0, 0, layer, width, height, 1, gl.RGBA, type, pixels);
  else gl.texSubImage2D(faceOf(binding, layer), level, 0, 0, width, height, gl.RGBA, type, pixels);
  // Mip levels that the file gives are kept.
  texture.uploaded.hasStaleMipmaps = level === 0;
}

function texelsOf(/** @type {Texture} */ { component }, /** @type {Bytes} */ bytes) {
  if (component === "UNSIGNED_SHORT") return Float32Array.from(viewOf(Uint16Array, bytes), (channel) => channel / 65535);
  if (component === "HALF_FLOAT") return viewOf(Uint16Array, bytes);
  return component === "FLOAT" ? viewOf(Float32Array, bytes) : viewOf(Uint8Array, bytes);
}

export function writeImage(/** @type {Texture} */ texture, /** @type {StoredImage} */ image) {
  image.bitmaps?.forEach((bitmap, layer) => writeLayer(texture, bitmap, layer));
  image.levels?.forEach((bytes, level) => {
    const texels = texelsOf(texture, bytes);
    const layers = texture.binding === "TEXTURE_3D" ? Math.max(texture.size[2] >> level, 1) : texture.size[2];
    const length = texels.length / layers;
    for (let layer = 0; layer < layers; layer++) {
      writeLayer(texture, texels.subarray(layer * length, (layer + 1) * length), layer, level);
    }
  });
}

/** The frame of a video or an animation that is shown at this time. */
export function clipFrame(/** @type {Texture} */ { clip }, /** @type {number} */ time) {
  if (!clip) return 0;
  const within = modulo(time + clip.rounding, clip.seconds);
  return Math.max(partitionPoint(clip.starts.length, (index) => clip.starts[index] <= within) - 1, 0);
}

providers.texture = (index) => page.textures[index].uploaded;
feeds.playback_frame = (run, index) => [clipFrame(page.textures[index], run.time)];
// Rounding must not leave it at the very end when its first frame is shown.
feeds.playback_time = (run, seconds) => [Math.max(modulo(run.time + 1e-6, seconds) - 1e-6, 0)];

hooks.load.push(() => Promise.all(page.textures.map(({ image }) => image && decodeImage(image))));
hooks.setUp.push(() => {
  gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
  for (const texture of page.textures) {
    texture.uploaded = allocateTexture(texture, texture.size, texture.levels);
    texture.shown = undefined;
    if (texture.image) writeImage(texture, texture.image);
  }
});
