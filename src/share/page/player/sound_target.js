// A shader's own sound. Its target's pixels are samples, and are drawn after the first click.

import { gl, hooks, page, values } from "./core.js";
import { heardSounds, silence, speaker } from "./speaker.js";
import { bindAttachments, drawOffscreen, surfaceOf } from "./targets.js";

const DRAWN_RATE = 44100;
const ROWS_A_READ = 256;
const soundTarget = page.targets.findIndex((target) => target?.isSound);
const soundPasses = page.passes.filter((pass) => pass.offscreen?.outputs.includes(soundTarget));
/** @type {{buffer: AudioBuffer, key: string} | undefined} */
let drawnSound;

function readSound() {
  const { front } = surfaceOf(soundTarget);
  const [width, height] = front.size;
  const buffer = new AudioBuffer({ numberOfChannels: 2, length: width * height, sampleRate: DRAWN_RATE });
  const pixels = new Float32Array(4 * width * ROWS_A_READ);
  bindAttachments(gl.READ_FRAMEBUFFER, [front]);
  for (let row = 0; row < height; row += ROWS_A_READ) {
    const rows = Math.min(ROWS_A_READ, height - row);
    gl.readPixels(0, row, width, rows, gl.RGBA, gl.FLOAT, pixels);
    for (const side of [0, 1]) {
      const samples = buffer.getChannelData(side).subarray(row * width, (row + rows) * width);
      for (let index = 0; index < samples.length; index++) {
        samples[index] = Math.min(Math.max(2 * pixels[4 * index + side] - 1, -1), 1) || 0;
      }
    }
  }
  return buffer;
}

hooks.endFrame.push((inputs) => {
  const key = soundPasses.map((pass) => pass.offscreen?.controls?.map((index) => values[index])).join();
  if (!inputs.isLive || !speaker.context || drawnSound?.key === key) return;
  for (const pass of soundPasses) if (pass.offscreen?.isSound) drawOffscreen(pass, pass.offscreen, inputs);
  if (drawnSound) heardSounds.splice(heardSounds.indexOf(drawnSound.buffer), 1);
  drawnSound = { buffer: readSound(), key };
  heardSounds.push(drawnSound.buffer);
  silence();
});
