// The matrices of a draw, and the sources that are made of them.

import { evaluate, feeds, listOf, page } from "./core.js";
import { composed, distance, identity, inverse, multiply, subtract, transposed, turn } from "./math.js";
import { FLAT_DEPTH, cameraIn, orthographic, projectionMatrix, throughFace, viewMatrix } from "./cameras.js";

const UNIT_MATRIX = identity();

/** It is turned about x, then y, then z. */
function modelMatrix(/** @type {Placement} */ placement, /** @type {Run} */ run) {
  const [position, degrees, scale] = [placement.position, placement.rotation, placement.scale].map((feed) => evaluate(feed, run));
  let model = composed(position);
  for (const axis of [2, 1, 0]) {
    if (degrees[axis]) model = multiply(model, turn(UNIT_MATRIX.slice(4 * axis, 4 * axis + 3), (degrees[axis] * Math.PI) / 180));
  }
  return multiply(model, composed([0, 0, 0], undefined, scale));
}

/** Through the draw's own camera, or through the one that is `named`. @returns {Transforms} */
function findTransforms(/** @type {Run} */ run, /** @type {number | null} */ named) {
  const { placement, inPixels, intoCube } = run.draw;
  const described = page.cameras[named ?? run.draw.camera ?? -1];
  const size = named === null ? run.size : evaluate(described.size, run);
  const model = placement ? modelMatrix(placement, run) : UNIT_MATRIX;
  const found = { model, view: UNIT_MATRIX, projection: UNIT_MATRIX, eye: [0, 0, 0], lookAt: [0, 0, 0] };
  if (described) {
    const camera = cameraIn(described, run);
    const isFace = intoCube && named === null && !inPixels;
    const matrices = isFace ? throughFace(camera, run.layer) : { view: viewMatrix(camera), projection: projectionMatrix(camera, size) };
    Object.assign(found, matrices, { eye: camera.position, lookAt: camera.lookAt });
  }
  if (inPixels && named === null) {
    const centred = composed([-size[0] / 2, size[1] / 2, 0], undefined, [1, -1, 1]);
    found.view = multiply(multiply(inverse(centred), found.view), centred);
    found.projection = orthographic(0, size[0], size[1], 0, -FLAT_DEPTH, FLAT_DEPTH);
  }
  return found;
}

export const transformsOf = (/** @type {Run} */ run) => (run.transforms ??= findTransforms(run, null));

const pixelProjection = (/** @type {Numbers} */ size) => orthographic(0, size[0], size[1], 0, 0.1, 1000);

/** @type {Record<string, (transforms: Transforms, size: Numbers) => Numbers>} */
const TRANSFORM_SOURCES = {
  model: ({ model }) => model,
  view: ({ view }) => view,
  projection: ({ projection }) => projection,
  mvp: ({ model, view, projection }) => multiply(multiply(projection, view), model),
  view_projection: ({ view, projection }) => multiply(projection, view),
  model_view: ({ model, view }) => multiply(view, model),
  inverse_model: ({ model }) => inverse(model),
  inverse_view: ({ view }) => inverse(view),
  inverse_projection: ({ projection }) => inverse(projection),
  inverse_view_projection: ({ view, projection }) => inverse(multiply(projection, view)),
  normal_matrix: ({ model, view }) => transposed(inverse(multiply(view, model))),
  model_normal_matrix: ({ model }) => transposed(inverse(model)),
  shadow_matrix: ({ view, projection }) => multiply(composed([0.5, 0.5, 0.5], undefined, [0.5, 0.5, 0.5]), multiply(projection, view)),
  pixel_projection: (transforms, size) => pixelProjection(size),
  pixel_view_projection: ({ view }, size) => multiply(pixelProjection(size), view),
  pixel_model: ({ model }, [width, height]) => multiply(composed([width / 2, height / 2, -999.9], undefined, [width, height, 1]), model),
  eye: ({ eye }) => [...eye, 1],
  eye_direction: ({ eye, lookAt }) => [...subtract(lookAt, eye), 0],
  eye_distance: ({ eye, lookAt }) => [distance(eye, lookAt)],
};

feeds.transform = (run, /** @type {{name: string, camera: number | null, columns: number, rows: number}} */ source) => {
  const { name, camera, columns, rows } = source;
  const value = TRANSFORM_SOURCES[name](camera === null ? transformsOf(run) : findTransforms(run, camera), run.size);
  if (columns === 1 || rows === 4) return value;
  return listOf(columns * rows, (index) => value[4 * Math.floor(index / rows) + (index % rows)]);
};
