// Sound as a texture. It is a function of the time alone, as it is for `render`, and so needs no click.

import { feeds, hooks, listOf, page } from "./core.js";
import { fileOf, viewOf } from "./binary.js";
import { writeLayer } from "./textures.js";

const ANALYSED_RATE = 44100;
const FFT_SIZE = 2048;
/** Smoothing goes over windows that are a sixtieth of a second apart. */
const HOP_SIZE = ANALYSED_RATE / 60;
/** The share of its last value that each row of a linear spectrum keeps. */
const LINEAR_SMOOTHING = [0, 0.9, 0.6];

const cosines = Float64Array.from(listOf(FFT_SIZE, (index) => Math.cos((2 * Math.PI * index) / FFT_SIZE)));
const blackman = cosines.map((cosine, index) => 0.42 - 0.5 * cosine + 0.08 * cosines[(2 * index) % FFT_SIZE]);
const reversed = listOf(FFT_SIZE, (index) => Number("0b" + [...(FFT_SIZE + index).toString(2)].slice(1).reverse().join("")));
const [real, imaginary] = [new Float64Array(FFT_SIZE), new Float64Array(FFT_SIZE)];

/** For each texture of a sound: its samples, and those up to now in mono.
 * @type {Map<Texture, {buffer: AudioBuffer, heard: Float32Array}>} */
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

/** Calls `take` for the first `bins` of each window, the oldest first.
 * @param {Float32Array} heard @param {boolean} isWindowed @param {number} bins
 * @param {(bin: number, magnitude: number, isOldest: boolean) => void} take */
function analyse(heard, isWindowed, bins, take) {
  for (let start = 0; start + FFT_SIZE <= heard.length; start += HOP_SIZE) {
    fourierTransform(heard.subarray(start), isWindowed);
    for (let bin = 0; bin < bins; bin++) take(bin, Math.sqrt(real[bin] ** 2 + imaginary[bin] ** 2) / FFT_SIZE, start === 0);
  }
}

/** Shadertoy's: a row of decibels, and one of the waveform. */
function decibelTexels(/** @type {Float32Array} */ heard, /** @type {boolean} */ isRedOnly) {
  const smoothed = new Float64Array(512);
  analyse(heard, true, smoothed.length, (bin, magnitude) => (smoothed[bin] = 0.8 * smoothed[bin] + 0.2 * magnitude));
  const spectrum = smoothed.map((magnitude) => (255 * (20 * Math.log10(magnitude) + 100)) / 70);
  const waveform = heard.subarray(-smoothed.length).map((sample) => 128 * (1 + sample));
  const texels = new Uint8ClampedArray(8 * smoothed.length);
  [...spectrum, ...waveform].forEach((value, index) => {
    texels.fill(Math.floor(value), 4 * index, 4 * index + (isRedOnly ? 1 : 3));
    texels[4 * index + 3] = 255;
  });
  return texels;
}

/** Bonzomatic's: magnitudes, in three degrees of smoothing. */
function linearTexels(/** @type {Float32Array} */ heard) {
  const bins = FFT_SIZE / 2;
  const texels = new Float32Array(4 * bins * LINEAR_SMOOTHING.length);
  analyse(heard, false, bins, (bin, magnitude, isOldest) => {
    for (let row = 0; row < LINEAR_SMOOTHING.length; row++) {
      const [start, smoothing] = [4 * (row * bins + bin), isOldest ? 0 : LINEAR_SMOOTHING[row]];
      texels[start] = smoothing * texels[start] + (1 - smoothing) * 4 * magnitude;
      texels[start + 3] = 1;
    }
  });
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

hooks.load.push(async () => {
  for (const texture of page.textures) {
    if (!texture.sound) continue;
    // Earlier hops would add under 1%.
    const hops = texture.sound.spectrum === "linear" ? 48 : 22;
    recordings.set(texture, { buffer: await decodeSound(texture.sound), heard: new Float32Array(FFT_SIZE + (hops - 1) * HOP_SIZE) });
  }
});

hooks.beginFrame.push(({ time }) => {
  const now = Math.round(time * ANALYSED_RATE);
  for (const [texture, { buffer, heard }] of recordings) {
    if (texture.shown === now) continue;
    const { spectrum, isRedOnly } = /** @type {Sound} */ (texture.sound);
    recall(buffer, now, heard);
    writeLayer(texture, spectrum === "linear" ? linearTexels(heard) : decibelTexels(heard, isRedOnly));
    texture.shown = now;
  }
});

feeds.volume = (run, index) => {
  const latest = recordings.get(page.textures[index])?.heard.subarray(-1024) ?? [];
  return [Math.hypot(...latest) / Math.sqrt(1024)];
};
