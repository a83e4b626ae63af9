// Plays sounds in step with the clock, from the first click on.

import { hooks } from "./core.js";
import { clock, redraw } from "./main.js";
import { addButton } from "./panel.js";

/** Seconds by which the sound may stray from the clock. */
const MOST_SOUND_DRIFT = 0.2;

/** @type {AudioBuffer[]} */
export const heardSounds = [];
/** `startedAt` is the context's time at the clock's 0.
 * @type {{context?: AudioContext, sources: AudioBufferSourceNode[], startedAt: number, isMuted: boolean}} */
export const speaker = { sources: [], startedAt: 0, isMuted: false };

export function silence() {
  for (const source of speaker.sources.splice(0)) source.stop();
}

function wake() {
  speaker.context ??= new AudioContext();
  speaker.context.resume().then(redraw);
}

hooks.endFrame.push(({ isLive }) => {
  const { context } = speaker;
  if (!isLive || context?.state !== "running") return;
  const isHeard = clock.isPlaying && !speaker.isMuted;
  if (!isHeard || Math.abs(context.currentTime - speaker.startedAt - clock.time) > MOST_SOUND_DRIFT) silence();
  if (!isHeard || speaker.sources.length) return;
  speaker.startedAt = context.currentTime - clock.time;
  speaker.sources = heardSounds.map((buffer) => {
    const source = new AudioBufferSourceNode(context, { buffer, loop: true });
    source.connect(context.destination);
    source.start(0, clock.time % buffer.duration);
    return source;
  });
});
hooks.hide.push(silence);

const SPEAKER_ICON = "M2 6v4h2l4 3V3L4 6z";
const showSpeaker = addButton(
  () => (speaker.context && !speaker.isMuted ? ["Mute", SPEAKER_ICON + "M11 5q3 3 0 6"] : ["Play sound", SPEAKER_ICON + "M11 6l4 4m0-4l-4 4"]),
  () => {
    speaker.isMuted = !!speaker.context && !speaker.isMuted;
    wake();
  },
);
window.addEventListener("click", () => {
  wake();
  showSpeaker();
});
