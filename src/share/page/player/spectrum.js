// Sound as a texture. It follows the clock, as it does for `render`, and so needs no click.

import { feeds, hooks, listOf, page } from "./core.js";
import { fileOf, viewOf } from "./binary.js";
import { writeLayer } from "./textures.js";

const ANALYSED_RATE = 44100;
const FFT_SIZE = 2048;
/** Smoothing goes over windows that are a sixtieth of a second apart. */
const HOP_SIZE = ANALYSED_RATE / 60;
/** `smoothing` is the share of its last value that each row keeps in a hop. Earlier hops than these would add under 1%. */
const SPECTRA = {
  decibels: { bins: 512, smoothing: [0.8], hops: 22 },
  linear: { bins: FFT_SIZE / 2, smoothing: [0, 0.9, 0.6], hops: 48 },
};

const cosines = Float64Array.from(listOf(FFT_SIZE, (index) => Math.cos((2 * Math.PI * index) / FFT_SIZE)));
const blackman = cosines.map((cosine, index) => 0.42 - 0.5 * cosine + 0.08 * cosines[(2 * index) % FFT_SIZE]);
const reversed = listOf(FFT_SIZE, (index) => Number("0b" + [...(FFT_SIZE + index).toString(2)].slice(1).reverse().join("")));
const [real, imaginary] = [new Float64Array(FFT_SIZE), new Float64Array(FFT_SIZE)];

/** `heard` is the last window in mono, and `rows` are the smoothed magnitudes.
 * @typedef {{buffer: AudioBuffer, heard: Float32Array, rows: Float64Array[]}} Recording */
/** @type {Map<Texture, Recording>} */
export const recordings = new Map();

async function decodeSound(/** @type {Sound} */ { file, samples, rate, length }) {
  if (file === undefined) {
    const buffer = new AudioBuffer({ numberOfChannels: 2, length, sampleRate: rate });
    const pairs = viewOf(Int16Array, /** @type {Bytes} */ (samples));
    for (const side of [0, 1]) buffer.getChannelData(side).set(new Float32Array(length).map((_, index) => pairs[2 * index + side] / 32768));
    return buffer;
  }
  // At its own rate it is not resampled. Rendering mixes it to stereo.
  const context = new OfflineAudioContext(2, length, rate);
  const decoded = await context.decodeAudioData(await fileOf(file).arrayBuffer()).catch(() => {
    throw new Error("This browser cannot decode the picture's sound.");
  });
  const source = new AudioBufferSourceNode(context, { buffer: decoded });
  source.connect(context.destination);
  source.start();
  return context.startRendering();
}

/** Leaves the bins of one window in `real` and `imaginary`. */
function fourierTransform(/** @type {Float32Array} */ samples, /** @type {boolean} */ isWindowed) {
  for (let index = 0; index < FFT_SIZE; index++) real[reversed[index]] = samples[index] * (isWindowed ? blackman[index] : 1);
  imaginary.fill(0);
  for (let half = 1; half < FFT_SIZE; half *= 2) {
    for (let offset = 0; offset < half; offset++) {
      const angle = (offset * FFT_SIZE) / (2 * half);
      const cosine = cosines[angle];
      const sine = cosines[angle + FFT_SIZE / 4];
      for (let even = offset; even < FFT_SIZE; even += 2 * half) {
        const odd = even + half;
        const x = real[odd] * cosine - imaginary[odd] * sine;
        const y = real[odd] * sine + imaginary[odd] * cosine;
        real[odd] = real[even] - x;
        imaginary[odd] = imaginary[even] - y;
        real[even] += x;
        imaginary[even] += y;
      }
    }
  }
}

/** Shadertoy's: a row of decibels, and one of the waveform. */
function decibelTexels(/** @type {Recording} */ { heard, rows: [magnitudes] }, /** @type {boolean} */ isRedOnly) {
  const bins = magnitudes.length;
  const texels = new Uint8ClampedArray(8 * bins);
  for (let index = 0; index < 2 * bins; index++) {
    const value = index < bins ? (255 * (20 * Math.log10(magnitudes[index]) + 100)) / 70 : 128 * (1 + heard[FFT_SIZE - 2 * bins + index]);
    for (let channel = 0; channel < (isRedOnly ? 1 : 3); channel++) texels[4 * index + channel] = Math.floor(value);
    texels[4 * index + 3] = 255;
  }
  return texels;
}

/** Bonzomatic's: magnitudes, in three degrees of smoothing. */
function linearTexels(/** @type {Recording} */ { rows }) {
  const bins = rows[0].length;
  const texels = new Float32Array(4 * bins * rows.length);
  for (let index = 0; index < bins * rows.length; index++) {
    texels[4 * index] = 4 * rows[Math.floor(index / bins)][index % bins];
    texels[4 * index + 3] = 1;
  }
  return texels;
}

/** It is silent before time 0, and starts again when it ends. */
function recall(/** @type {AudioBuffer} */ buffer, /** @type {number} */ now, /** @type {Float32Array} */ heard) {
  const [left, right, { length, sampleRate }] = [buffer.getChannelData(0), buffer.getChannelData(1), buffer];
  for (let index = 0; index < heard.length; index++) {
    const place = ((now - heard.length + index) / ANALYSED_RATE) * sampleRate;
    const from = Math.floor(place) % length;
    const to = (from + 1) % length;
    const share = place % 1;
    heard[index] = place < 0 ? 0 : ((left[from] + right[from]) * (1 - share) + (left[to] + right[to]) * share) / 2;
  }
}

/** Smooths in the windows up to the sample `now`. It goes on from `elapsed` samples ago, or else starts afresh.
 * @param {Recording} recording @param {Sound["spectrum"]} spectrum @param {number} now @param {number} elapsed */
function analyse({ buffer, heard, rows }, spectrum, now, elapsed) {
  const { bins, smoothing, hops } = SPECTRA[spectrum];
  const goesOn = elapsed > 0 && elapsed < hops * HOP_SIZE;
  const windows = goesOn ? Math.round(elapsed / HOP_SIZE) || 1 : hops;
  const step = goesOn ? elapsed / windows : HOP_SIZE;
  if (!goesOn) for (const row of rows) row.fill(0);
  for (let nth = 1; nth <= windows; nth++) {
    recall(buffer, Math.round(now - (windows - nth) * step), heard);
    fourierTransform(heard, spectrum === "decibels");
    // The oldest window stands for all before it, so a steady tone reaches its full height.
    const standsAlone = spectrum === "linear" && !goesOn && nth === 1;
    rows.forEach((row, index) => {
      const kept = standsAlone ? 0 : smoothing[index] ** (step / HOP_SIZE);
      for (let bin = 0; bin < bins; bin++) {
        row[bin] = kept * row[bin] + ((1 - kept) * Math.sqrt(real[bin] ** 2 + imaginary[bin] ** 2)) / FFT_SIZE;
      }
    });
  }
}

hooks.load.push(async () => {
  for (const texture of page.textures) {
    if (!texture.sound) continue;
    const { bins, smoothing } = SPECTRA[texture.sound.spectrum];
    const rows = smoothing.map(() => new Float64Array(bins));
    recordings.set(texture, { buffer: await decodeSound(texture.sound), heard: new Float32Array(FFT_SIZE), rows });
  }
});

hooks.beginFrame.push(({ time, isLive }) => {
  const now = Math.round(time * ANALYSED_RATE);
  for (const [texture, recording] of recordings) {
    if (isLive && texture.shown === now) continue;
    const { spectrum, isRedOnly } = /** @type {Sound} */ (texture.sound);
    // A live frame needs only the windows since the last one.
    analyse(recording, spectrum, now, isLive ? now - Number(texture.shown) : 0);
    writeLayer(texture, spectrum === "linear" ? linearTexels(recording) : decibelTexels(recording, isRedOnly));
    texture.shown = now;
  }
});

feeds.volume = (run, index) => {
  const latest = recordings.get(page.textures[index])?.heard.subarray(-1024) ?? new Float32Array(1);
  return [Math.sqrt(latest.reduce((sum, sample) => sum + sample * sample, 0) / latest.length)];
};
