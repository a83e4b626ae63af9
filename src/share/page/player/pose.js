// Poses a model, as glTF defines: keyframed nodes, morph targets and skins.

import { listOf } from "./core.js";
import { add, composed, cross, dot, mirrors, modulo, multiply, normalized, partitionPoint, scaled, subtract, transformed } from "./math.js";
import { viewOf } from "./binary.js";
import { vertexSources } from "./meshes.js";

const FLOATS_A_VERTEX = 16;
/** Where the position, the normal and the tangent lie in an unposed vertex. */
const POSED_OFFSETS = [0, 3, 12];
/** @type {Map<Rig, Record<string, Float32Array>>} */
const posedAttributes = new Map();

const unitRotation = (/** @type {Numbers} */ quaternion) => normalized(quaternion, [0, 0, 0, 1]);

/** @param {Numbers} from @param {Numbers} to @param {number} share */
function slerp(from, to, share) {
  const cosine = dot(from, to);
  const angle = Math.acos(Math.min(Math.abs(cosine), 1));
  const [first, second] = [1 - share, share].map((part) => (angle > 1e-4 ? Math.sin(part * angle) : part));
  return unitRotation(add(scaled(from, first), scaled(to, cosine < 0 ? -second : second)));
}

function sampleChannel(/** @type {Channel} */ channel, /** @type {number} */ time) {
  const { count, interpolation, property } = channel;
  const [times, stored] = [viewOf(Float32Array, channel.times), viewOf(Float32Array, channel.values)];
  const row = (/** @type {number} */ index) => [...stored.subarray(index * count, (index + 1) * count)];
  const passed = partitionPoint(times.length, (key) => times[key] <= time);
  const before = Math.max(passed - 1, 0);
  const after = passed === times.length || interpolation === "step" ? before : passed;
  const seconds = times[after] - times[before];
  const share = seconds ? (time - times[before]) / seconds : 0;
  const rest = 1 - share;
  if (interpolation === "spline") {
    const start = add(scaled(row(3 * before + 1), 1 + 2 * share), scaled(row(3 * before + 2), seconds * share));
    const end = subtract(scaled(row(3 * after + 1), 1 + 2 * rest), scaled(row(3 * after), seconds * rest));
    const value = add(scaled(start, rest * rest), scaled(end, share * share));
    return property === "rotation" ? unitRotation(value) : value;
  }
  if (property === "rotation") return slerp(unitRotation(row(before)), unitRotation(row(after)), share);
  return add(scaled(row(before), rest), scaled(row(after), share));
}

/** The matrix of each joint, and the weight of each morph target. */
function poseAt(/** @type {Rig} */ rig, /** @type {number} */ seconds) {
  // Keys are rounded to 32 bits. A frame that is meant to fall on one must not fall just short of it.
  const time = rig.duration > 0 ? modulo(seconds + Math.abs(seconds) * 2 ** -23, rig.duration) : 0;
  const [nodes, weights] = [rig.nodes.map((node) => ({ ...node })), [...rig.weights]];
  for (const channel of rig.channels) {
    const value = sampleChannel(channel, time);
    if (channel.property === "weights") weights.splice(channel.index, value.length, ...value);
    else nodes[channel.index][channel.property] = value;
  }
  /** @type {Numbers[]} */
  const world = [];
  const worldOf = (/** @type {number} */ index) => {
    const chain = [];
    for (let node = /** @type {number | null} */ (index); node !== null && !world[node]; node = nodes[node].parent) {
      // This also ends a loop of parents.
      world[node] = rig.root;
      chain.push(node);
    }
    for (const node of chain.reverse()) {
      const { parent, matrix, translation, rotation, scale } = nodes[node];
      world[node] = multiply(parent === null ? rig.root : world[parent], matrix ?? composed(translation, rotation, scale));
    }
    return world[index];
  };
  return { weights, joints: rig.joints.map(({ node, inverseBind }) => multiply(worldOf(node), inverseBind)) };
}

/** Gives a function that finds the matrix of each vertex of a part. That matrix is overwritten by the next call.
 * @param {RigPart} part @param {Numbers[]} joints @param {Numbers} root @returns {(vertex: number) => Numbers} */
function skinOf({ skin, joint }, joints, root) {
  if (!skin) return () => (joint === undefined ? root : joints[joint]);
  const [influences, sum] = [viewOf(Float32Array, skin.influences), listOf(16, () => 0)];
  return (vertex) => {
    sum.fill(0);
    for (let at = 2 * vertex * skin.perVertex; at < 2 * (vertex + 1) * skin.perVertex; at += 2) {
      const weight = influences[at + 1];
      const matrix = joints[influences[at]];
      if (weight) for (let index = 0; index < 16; index++) sum[index] += weight * matrix[index];
    }
    return sum;
  };
}

/** @param {Float32Array} list @param {number} at @param {number} x @param {number} y @param {number} z @param {number} side */
function writeDirection(list, at, x, y, z, side) {
  const factor = side / (Math.sqrt(x * x + y * y + z * z) || 1);
  list[at] = x * factor;
  list[at + 1] = y * factor;
  list[at + 2] = z * factor;
}

/** Writes a vertex `v` as the matrix `m` moves it. @param {Float32Array} v @param {Numbers} m @param {number} index @param {Record<string, Float32Array>} attributes */
function writeVertex(v, m, index, { aPosition, aNormal, aTangent }) {
  for (let axis = 0; axis < 3; axis++) aPosition[3 * index + axis] = m[axis] * v[0] + m[4 + axis] * v[1] + m[8 + axis] * v[2] + m[12 + axis];
  // Cofactors keep normals upright under an uneven scale, and need no inverse.
  const first = m[5] * m[10] - m[6] * m[9];
  const second = m[6] * m[8] - m[4] * m[10];
  const third = m[4] * m[9] - m[5] * m[8];
  const side = m[0] * first + m[1] * second + m[2] * third < 0 ? -1 : 1;
  writeDirection(
    aNormal,
    3 * index,
    first * v[3] + (m[9] * m[2] - m[10] * m[1]) * v[4] + (m[1] * m[6] - m[2] * m[5]) * v[5],
    second * v[3] + (m[10] * m[0] - m[8] * m[2]) * v[4] + (m[2] * m[4] - m[0] * m[6]) * v[5],
    third * v[3] + (m[8] * m[1] - m[9] * m[0]) * v[4] + (m[0] * m[5] - m[1] * m[4]) * v[5],
    side,
  );
  const along = (/** @type {number} */ axis) => m[axis] * v[12] + m[4 + axis] * v[13] + m[8 + axis] * v[14];
  writeDirection(aTangent, 4 * index, along(0), along(1), along(2), 1);
  aTangent[4 * index + 3] = side * v[15];
}

/** @param {Float32Array} list @param {number} at */
const vectorAt = (list, at) => [list[at], list[at + 1], list[at + 2]];

/** @param {RigPart} part @param {Float32Array} unposed @param {Numbers} weights @param {(vertex: number) => Numbers} matrixOf @param {Record<string, Float32Array>} attributes */
function posePart({ vertices: [start, end], targets, isFlat }, unposed, weights, matrixOf, attributes) {
  const morphs = targets.flatMap(({ weight, offsets }) =>
    offsets.map((bytes, nth) => ({ weight: weights[weight], list: viewOf(Float32Array, bytes), offset: POSED_OFFSETS[nth] })),
  );
  const active = morphs.filter(({ weight, list }) => weight && list.length);
  const vertex = new Float32Array(FLOATS_A_VERTEX);
  for (let index = start; index < end; index++) {
    for (let nth = 0; nth < FLOATS_A_VERTEX; nth++) vertex[nth] = unposed[index * FLOATS_A_VERTEX + nth];
    for (const { weight, list, offset } of active) {
      for (let axis = 0; axis < 3; axis++) vertex[offset + axis] += weight * list[3 * (index - start) + axis];
    }
    writeVertex(vertex, matrixOf(index - start), index, attributes);
  }
  if (!isFlat) return;
  const side = mirrors(matrixOf(0)) ? -1 : 1;
  for (let index = start; index + 2 < end; index += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => vectorAt(attributes.aPosition, 3 * (index + corner)));
    const normal = scaled(normalized(cross(subtract(b, a), subtract(c, a)), [0, 1, 0]), side);
    attributes.aNormal.set([...normal, ...normal, ...normal], 3 * index);
  }
}

vertexSources.push(({ rig, computed }, { time }) => {
  if (!rig) return undefined;
  const unposed = viewOf(Float32Array, rig.unposed);
  const count = unposed.length / FLOATS_A_VERTEX;
  const list = (/** @type {number} */ components) => new Float32Array(components * count);
  const attributes = posedAttributes.get(rig) ?? { aPosition: list(3), aNormal: list(3), aTangent: list(4), aBitangent: list(3) };
  posedAttributes.set(rig, attributes);
  const { joints, weights } = poseAt(rig, time);
  const centres = rig.parts.map((part) => {
    const matrixOf = skinOf(part, joints, rig.root);
    posePart(part, unposed, weights, matrixOf, attributes);
    return transformed(matrixOf(0), part.centre);
  });
  if ("aBitangent" in computed) {
    const { aNormal, aTangent, aBitangent } = attributes;
    for (let index = 0; index < count; index++) {
      aBitangent.set(scaled(cross(vectorAt(aNormal, 3 * index), vectorAt(aTangent, 4 * index)), aTangent[4 * index + 3]), 3 * index);
    }
  }
  return { attributes, centres };
});
