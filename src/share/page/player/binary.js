// The page's files, and the bytes that it holds deflated.

import { hooks, page } from "./core.js";

let inflated = new ArrayBuffer(0);

function fromBase64(/** @type {string} */ text) {
  const characters = window.atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

export const fileOf = (/** @type {number} */ index, type = "") => new Blob([fromBase64(page.files[index])], { type });

/** @template T @param {{new (buffer: ArrayBuffer, start: number, length: number): T, BYTES_PER_ELEMENT: number}} kind @param {Bytes} bytes */
export const viewOf = (kind, [start, length]) => new kind(inflated, start, length / kind.BYTES_PER_ELEMENT);

hooks.load.push(async () => {
  const stream = new Blob([fromBase64(page.binary)]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  inflated = await new Response(stream).arrayBuffer();
  const bytes = new Uint8Array(inflated);
  for (const [start, length, stride] of page.differences) {
    for (let index = start + stride; index < start + length; index++) bytes[index] += bytes[index - stride];
  }
});
