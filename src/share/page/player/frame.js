// Makes the listed WebGL calls. Other modules replace `steps` to draw into targets, and to draw meshes.

import { callAll, constant, evaluate, gl, hooks, interfaces, listOf, page, runHooks } from "./core.js";

export const allDraws = page.passes.flatMap((pass) => pass.draws);

/** Makes all WebGL objects. It is called again for a restored context. */
export function setUp() {
  interfaces.length = 0;
  interfaces.push(gl);
  for (const name of page.extensions) {
    const extension = gl.getExtension(name);
    if (!extension) throw new Error("This browser or device lacks " + name + ", which the picture needs.");
    interfaces.push(extension);
  }
  page.programs.forEach(link);
  for (const buffer of page.buffers) {
    buffer.uploaded = gl.createBuffer();
    if (buffer.numbers) fillBuffer(buffer, new Float32Array(buffer.numbers));
  }
  for (const draw of allDraws) {
    draw.vertexArray = gl.createVertexArray();
    gl.bindVertexArray(draw.vertexArray);
    for (const input of draw.inputs) {
      if (input.buffer !== undefined) gl.bindBuffer(gl.ARRAY_BUFFER, page.buffers[input.buffer].uploaded);
      callAll(input.calls);
    }
  }
  runHooks(hooks.setUp);
}

export function link(/** @type {Program} */ program) {
  const linked = gl.createProgram();
  program.linked = linked;
  program.uniforms = new Map();
  const shaders = program.stages.map((code, index) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
    gl.shaderSource(shader, code);
    gl.compileShader(shader);
    gl.attachShader(linked, shader);
    return shader;
  });
  for (const [location, name] of program.locations) gl.bindAttribLocation(linked, location, name);
  runHooks(hooks.link, program);
  gl.linkProgram(linked);
  if (!gl.getProgramParameter(linked, gl.LINK_STATUS)) {
    const log = shaders.map((shader) => gl.getShaderInfoLog(shader)).join("") || gl.getProgramInfoLog(linked);
    throw new Error("This browser cannot compile the shader: " + log);
  }
}

/** @param {VertexBuffer} buffer @param {ArrayBufferView} data @param {number} usage */
export function fillBuffer(buffer, data, usage = gl.STATIC_DRAW) {
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer.uploaded);
  gl.bufferData(gl.ARRAY_BUFFER, data, usage);
}

export function valueOf(/** @type {{feed: Feed, count: number}} */ { feed, count }, /** @type {Run} */ run) {
  const value = evaluate(feed, run);
  return value.length === count ? value : listOf(count, (index) => value[index % value.length]);
}

function setUniforms(/** @type {Run} */ run, /** @type {Uniform[]} */ list = []) {
  const { linked, uniforms } = page.programs[run.draw.program];
  for (const uniform of list) {
    const { name, setter } = uniform;
    if (!uniforms.has(name)) uniforms.set(name, gl.getUniformLocation(linked, name));
    if (setter.includes("Matrix")) interfaces[0][setter](uniforms.get(name), false, valueOf(uniform, run));
    else interfaces[0][setter](uniforms.get(name), valueOf(uniform, run));
  }
}

export const steps = {
  /** @type {(pass: Pass, inputs: Inputs) => void} */
  runPass: (pass, inputs) => {
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    callAll(pass.prelude);
    for (let iteration = 0; iteration < pass.repeat; iteration++) drawLayer(pass, inputs, inputs.picture, iteration, 0);
  },
  /** @type {(run: Run) => DrawCall[]} */
  orderCalls: (run) => run.draw.calls,
  /** @type {(run: Run, call: DrawCall) => void} */
  makeCall: (run, call) => gl.drawArrays(constant(call.mode), call.first, call.count),
};

/** Its outputs must be bound. @param {Pass} pass @param {Inputs} inputs @param {Numbers} size @param {number} iteration @param {number} layer */
export function drawLayer(pass, inputs, size, iteration, layer) {
  gl.viewport(0, 0, size[0], size[1]);
  callAll(pass.clears);
  for (const draw of pass.draws) {
    const run = { ...inputs, size, iteration, layer, draw };
    gl.useProgram(page.programs[draw.program].linked);
    gl.bindVertexArray(draw.vertexArray);
    // A constant attribute is no part of a vertex array.
    for (const input of draw.inputs) if (input.buffer === undefined) callAll(input.calls);
    setUniforms(run, draw.uniforms);
    callAll(draw.before);
    runHooks(hooks.beginDraw, run);
    for (const call of steps.orderCalls(run)) {
      setUniforms(run, call.uniforms);
      runHooks(hooks.beginCall, run, call);
      steps.makeCall(run, call);
    }
    callAll(draw.after);
  }
}

export function drawFrame(/** @type {Inputs} */ inputs) {
  runHooks(hooks.beginFrame, inputs);
  for (const pass of page.passes) steps.runPass(pass, inputs);
  runHooks(hooks.endFrame, inputs);
}
