// Videos that the browser decodes. They play beside the live clock, and are sought to the exact frame for `pixels`.

import { gl, hooks, page } from "./core.js";
import { clock, redraw } from "./main.js";
import { modulo } from "./math.js";
import { fileOf } from "./binary.js";
import { clipFrame, writeLayer } from "./textures.js";

/** Seconds by which a playing video may stray from the clock. */
const MOST_VIDEO_DRIFT = 0.3;

const videos = page.textures.flatMap((texture) => {
  const { video, clip } = texture;
  if (!video || !clip) return [];
  const player = Object.assign(document.createElement("video"), { muted: true, loop: true, playsInline: true, preload: "auto" });
  return { texture, video, clip, player, isBlocked: false };
});

/** @param {HTMLVideoElement} player @param {string} event */
const videoEvent = (player, event) =>
  new Promise((resolve, reject) => {
    player.addEventListener(event, resolve, { once: true });
    player.onerror = () => reject(new Error("This browser cannot play the picture's video."));
  });

/** The middle of the frame that belongs to this time. Says whether it had to seek. */
function seekVideo(/** @type {typeof videos[0]} */ { texture, clip, player }, /** @type {number} */ time) {
  const frame = clipFrame(texture, time);
  const middle = (clip.starts[frame] + (clip.starts[frame + 1] ?? clip.seconds)) / 2;
  const isElsewhere = Math.abs(player.currentTime - middle) > 1e-3;
  if (isElsewhere) player.currentTime = middle;
  return isElsewhere;
}

function followClock(/** @type {typeof videos[0]} */ own) {
  const { player, clip } = own;
  if (!clock.isPlaying || own.isBlocked) {
    player.pause();
    if (!player.seeking) seekVideo(own, clock.time);
    return;
  }
  const drift = modulo(player.currentTime - clock.time + clip.seconds / 2, clip.seconds) - clip.seconds / 2;
  if (Math.abs(drift) > MOST_VIDEO_DRIFT && !player.seeking) seekVideo(own, clock.time);
  // A browser may wait for a click. Until then, each frame is sought.
  if (player.paused) player.play().catch((error) => (own.isBlocked = error.name === "NotAllowedError"));
}

hooks.load.push(async () => {
  for (const { player, video } of videos) {
    player.src = URL.createObjectURL(fileOf(video.file, video.type));
    player.load();
    await videoEvent(player, "loadeddata");
    player.addEventListener("seeked", redraw);
  }
});
hooks.seek.push(async ({ time }) => {
  for (const own of videos) {
    own.player.pause();
    seekVideo(own, time);
    while (own.player.seeking) await videoEvent(own.player, "seeked");
  }
});
hooks.beginFrame.push(({ isLive }) => {
  for (const own of videos) {
    const { texture, player, video } = own;
    if (!player.seeking && player.readyState >= player.HAVE_CURRENT_DATA) {
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, video.isFlipped);
      writeLayer(texture, player);
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
    }
    if (isLive) followClock(own);
  }
});
hooks.hide.push(() => videos.forEach(({ player }) => player.pause()));
window.addEventListener("click", () => videos.forEach((own) => (own.isBlocked = false)));
