// Draws meshes, and keeps the attributes up to date that change with the time or the picture's size.

import { constant, evaluate, gl, hooks, page } from "./core.js";
import { allDraws, fillBuffer, steps } from "./frame.js";
import { clamp, mirrors, multiply, transformed } from "./math.js";
import { viewOf } from "./binary.js";
import { transformsOf } from "./transforms.js";

/** A quad's corners go counter-clockwise from its bottom left. */
const QUAD_CORNERS = [0, 1, 2, 2, 3, 0];

/** Attributes by name, and the centre of each part if those move. @typedef {{attributes: Record<string, Float32Array>, centres?: Numbers[]}} Vertices */
/** Each answers for its own kind of mesh. @type {((mesh: Mesh, run: Run) => Vertices | undefined)[]} */
export const vertexSources = [];
/** For each mesh. `moment` is what its computed attributes were made for.
 * @type {{indices?: Uint32Array, indexBuffer: WebGLBuffer | null, moment?: string, centres?: Numbers[]}[]} */
export const meshStates = [];

function indicesOf(/** @type {Mesh} */ { indices, quads }) {
  if (indices) return viewOf(Uint32Array, indices);
  if (quads) return new Uint32Array(6 * quads).map((_, index) => 4 * Math.floor(index / 6) + QUAD_CORNERS[index % 6]);
}

hooks.setUp.push(() => {
  for (const buffer of page.buffers) if (buffer.bytes) fillBuffer(buffer, viewOf(Uint8Array, buffer.bytes));
  gl.bindVertexArray(null);
  page.meshes.forEach((mesh, index) => {
    const indices = indicesOf(mesh);
    meshStates[index] = { indices, indexBuffer: indices ? gl.createBuffer() : null };
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, meshStates[index].indexBuffer);
    if (indices) gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
  });
  for (const { vertexArray, placement } of allDraws) {
    gl.bindVertexArray(vertexArray);
    if (placement) gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, meshStates[placement.mesh].indexBuffer);
  }
});

hooks.beginDraw.push((run) => {
  const { placement } = run.draw;
  gl.frontFace(placement && mirrors(transformsOf(run).model) ? gl.CW : gl.CCW);
  if (!placement) return;
  const [mesh, state] = [page.meshes[placement.mesh], meshStates[placement.mesh]];
  const moment = (mesh.moves ? run.time : 0) + ":" + (mesh.rig ? "" : run.size);
  if (state.moment === moment) return;
  state.moment = moment;
  for (const source of vertexSources) {
    const vertices = source(mesh, run);
    if (!vertices) continue;
    state.centres = vertices.centres;
    for (const [name, buffer] of Object.entries(mesh.computed)) fillBuffer(page.buffers[buffer], vertices.attributes[name], gl.DYNAMIC_DRAW);
  }
});

steps.orderCalls = (run) => {
  const { calls, placement } = run.draw;
  if (!placement || !calls.some((call) => call.blended)) return calls;
  const { view, model } = transformsOf(run);
  const [toView, { centres }] = [multiply(view, model), meshStates[placement.mesh]];
  const nearness = (/** @type {DrawCall} */ { blended }) =>
    blended ? transformed(toView, centres?.[blended.part] ?? blended.centre)[2] : -Number.MAX_VALUE;
  const ranked = calls.map((call) => ({ call, rank: nearness(call) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ call }) => call);
};

export function instancesOf(/** @type {Run} */ run) {
  const { placement } = run.draw;
  return placement ? clamp(Math.floor(evaluate(placement.instances, run)[0]), 0, placement.maxInstances) : 1;
}

steps.makeCall = (run, { mode, first, count }) => {
  if (meshStates[run.draw.placement?.mesh ?? -1]?.indices) {
    gl.drawElementsInstanced(constant(mode), count, gl.UNSIGNED_INT, 4 * first, instancesOf(run));
  } else {
    gl.drawArraysInstanced(constant(mode), first, count, instancesOf(run));
  }
};
