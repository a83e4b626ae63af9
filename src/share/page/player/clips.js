// Animations and numbered images, whose frames the page holds one by one.

import { hooks, page } from "./core.js";
import { clipFrame, decodeImage, writeImage } from "./textures.js";

hooks.load.push(() => Promise.all(page.textures.flatMap(({ frames = [] }) => frames.map(decodeImage))));
hooks.beginFrame.push(({ time }) => {
  for (const texture of page.textures) {
    const frame = texture.frames?.[clipFrame(texture, time)];
    if (frame && frame !== texture.shown) {
      writeImage(texture, frame);
      texture.shown = frame;
    }
  }
});
