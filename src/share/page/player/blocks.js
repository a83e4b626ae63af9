// Uniform blocks, filled from a buffer or from the values of their members.

import { gl, hooks, listOf, page } from "./core.js";
import { allDraws, valueOf } from "./frame.js";
import { viewOf } from "./binary.js";

/** @typedef {{buffer: WebGLBuffer, bytes: Uint8Array}} Block */
/** @type {Map<Draw, Block[]>} */
const blocksOfDraws = new Map();
/** @type {Map<Uniform, {block: number, offsets: number[]}>} */
const memberPlaces = new Map();

/** The block that holds it, and where each of its components lies. */
function locateMember(/** @type {WebGLProgram} */ linked, /** @type {Uniform} */ { name, setter, count }) {
  const isElement = name.endsWith("]");
  const open = name.lastIndexOf("[");
  const indices = [...(gl.getUniformIndices(linked, [isElement ? name.slice(0, open) + "[0]" : name]) ?? [])];
  if (indices[0] === gl.INVALID_INDEX) return { block: -1, offsets: [] };
  const fact = (/** @type {number} */ asked) => gl.getActiveUniforms(linked, indices, asked)[0];
  const first = fact(gl.UNIFORM_OFFSET) + (isElement ? Number(name.slice(open + 1, -1)) * fact(gl.UNIFORM_ARRAY_STRIDE) : 0);
  const rows = setter.includes("Matrix") ? Number(setter.slice(-3, -2)) : count;
  const stride = fact(gl.UNIFORM_MATRIX_STRIDE);
  const [across, down] = fact(gl.UNIFORM_IS_ROW_MAJOR) && rows < count ? [4, stride] : [stride, 4];
  const offsets = listOf(count, (index) => first + Math.floor(index / rows) * across + (index % rows) * down);
  return { block: fact(gl.UNIFORM_BLOCK_INDEX), offsets };
}

function uploadBlock(/** @type {Block} */ { buffer, bytes }) {
  gl.bindBuffer(gl.UNIFORM_BUFFER, buffer);
  gl.bufferData(gl.UNIFORM_BUFFER, bytes, gl.DYNAMIC_DRAW);
}

hooks.setUp.push(() => {
  for (const draw of allDraws) {
    const { linked } = page.programs[draw.program];
    const blocks = listOf(gl.getProgramParameter(linked, gl.ACTIVE_UNIFORM_BLOCKS), (index) => {
      const bytes = new Uint8Array(gl.getActiveUniformBlockParameter(linked, index, gl.UNIFORM_BLOCK_DATA_SIZE));
      const given = draw.blocks?.find(({ name }) => name === gl.getActiveUniformBlockName(linked, index));
      if (given) bytes.set(viewOf(Uint8Array, given.bytes).subarray(0, bytes.length));
      gl.uniformBlockBinding(linked, index, index);
      return { buffer: gl.createBuffer(), bytes };
    });
    for (const { members = [] } of [draw, ...draw.calls]) {
      for (const uniform of members) memberPlaces.set(uniform, locateMember(linked, uniform));
    }
    blocks.forEach(uploadBlock);
    blocksOfDraws.set(draw, blocks);
  }
});

function setMembers(/** @type {Run} */ run, /** @type {Uniform[]} */ members = []) {
  const written = new Set();
  for (const uniform of members) {
    const place = memberPlaces.get(uniform);
    const block = blocksOfDraws.get(run.draw)?.[place?.block ?? -1];
    if (!place || !block) continue;
    const view = new DataView(block.bytes.buffer);
    valueOf(uniform, run).forEach((number, component) => {
      if (uniform.setter.endsWith("fv")) view.setFloat32(place.offsets[component], number, true);
      else view.setInt32(place.offsets[component], number, true);
    });
    written.add(block);
  }
  written.forEach(uploadBlock);
}

hooks.beginDraw.push((run) => {
  setMembers(run, run.draw.members);
  blocksOfDraws.get(run.draw)?.forEach(({ buffer }, index) => gl.bindBufferBase(gl.UNIFORM_BUFFER, index, buffer));
});
hooks.beginCall.push((run, call) => setMembers(run, call.members));
