// Draws the edges of triangles as lines. Lines have no sides, so for culling the vertex stage's positions are read back.

import { constant, gl, hooks, interfaces } from "./core.js";
import { steps } from "./frame.js";
import { mirrors } from "./math.js";
import { transformsOf } from "./transforms.js";
import { instancesOf, meshStates } from "./meshes.js";

/** For each call: the two ends of each edge of each triangle, the vertices that they reach, and a buffer for them.
 * @type {Map<DrawCall, {edges: Uint32Array, vertices: number, buffer: WebGLBuffer}>} */
const outlines = new Map();
/** @type {WebGLBuffer} */
let capturedPositions;

function outlineOf(/** @type {DrawCall} */ { mode, first, count }, /** @type {Uint32Array | undefined} */ indices) {
  const triangles = Math.max(mode === "TRIANGLES" ? Math.floor(count / 3) : count - 2, 0);
  const edges = new Uint32Array(6 * triangles);
  let vertices = 0;
  for (let nth = 0; nth < triangles; nth++) {
    let corners = [3 * nth, 3 * nth + 1, 3 * nth + 2];
    if (mode === "TRIANGLE_FAN") corners = [0, nth + 1, nth + 2];
    if (mode === "TRIANGLE_STRIP") corners = [nth + (nth % 2), nth + 1 - (nth % 2), nth + 2];
    const [a, b, c] = corners.map((corner) => indices?.[first + corner] ?? first + corner);
    edges.set([a, b, b, c, c, a], 6 * nth);
    vertices = Math.max(vertices, a + 1, b + 1, c + 1);
  }
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffer);
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, edges, gl.DYNAMIC_DRAW);
  return { edges, vertices, buffer };
}

/** Runs the bound vertex stage, and gives each `gl_Position`. */
function clipPositions(/** @type {number} */ vertices) {
  const positions = new Float32Array(4 * vertices);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, capturedPositions);
  gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, positions.byteLength, gl.STREAM_COPY);
  gl.enable(gl.RASTERIZER_DISCARD);
  gl.beginTransformFeedback(gl.POINTS);
  gl.drawArrays(gl.POINTS, 0, vertices);
  gl.endTransformFeedback();
  gl.disable(gl.RASTERIZER_DISCARD);
  gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, positions);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, null);
  return positions;
}

/** The edges of the triangles that wind one way. The determinant of x, y and w tells that even behind the eye.
 * @param {Uint32Array} edges @param {Float32Array} p @param {boolean} keepsCounterClockwise */
function facingEdges(edges, p, keepsCounterClockwise) {
  const kept = new Uint32Array(edges.length);
  let length = 0;
  for (let start = 0; start < edges.length; start += 6) {
    const a = 4 * edges[start];
    const b = 4 * edges[start + 2];
    const c = 4 * edges[start + 4];
    const area =
      p[a] * (p[b + 1] * p[c + 3] - p[c + 1] * p[b + 3]) +
      p[b] * (p[c + 1] * p[a + 3] - p[a + 1] * p[c + 3]) +
      p[c] * (p[a + 1] * p[b + 3] - p[b + 1] * p[a + 3]);
    if (area > 0 === keepsCounterClockwise) for (let end = 0; end < 6; end++) kept[length++] = edges[start + end];
  }
  return kept.subarray(0, length);
}

const drawFilled = steps.makeCall;
steps.makeCall = (run, call) => {
  const { wireframe, placement } = run.draw;
  if (!wireframe || !call.mode.startsWith("TRIANGLE")) return drawFilled(run, call);
  if (wireframe.usesPolygonMode) {
    const extension = interfaces.find((owner) => owner.polygonModeWEBGL);
    extension.polygonModeWEBGL(gl.FRONT_AND_BACK, constant("LINE_WEBGL"));
    drawFilled(run, call);
    return extension.polygonModeWEBGL(gl.FRONT_AND_BACK, constant("FILL_WEBGL"));
  }
  const state = meshStates[placement?.mesh ?? -1];
  const outline = outlines.get(call) ?? outlineOf(call, state?.indices);
  outlines.set(call, outline);
  let { edges } = outline;
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, outline.buffer);
  if (wireframe.cull !== "none") {
    edges = facingEdges(edges, clipPositions(outline.vertices), (wireframe.cull === "back") !== mirrors(transformsOf(run).model));
    gl.bufferSubData(gl.ELEMENT_ARRAY_BUFFER, 0, edges);
  }
  gl.drawElementsInstanced(gl.LINES, edges.length, gl.UNSIGNED_INT, 0, instancesOf(run));
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, state?.indexBuffer ?? null);
};

hooks.link.push(({ linked, capturesPosition }) => {
  if (capturesPosition) gl.transformFeedbackVaryings(linked, ["gl_Position"], gl.INTERLEAVED_ATTRIBS);
});
hooks.setUp.push(() => {
  outlines.clear();
  capturedPositions = gl.createBuffer();
});
