// Has the project's sound files heard.

import { hooks } from "./core.js";
import { heardSounds } from "./speaker.js";
import { recordings } from "./spectrum.js";

hooks.load.push(() => {
  for (const [texture, { buffer }] of recordings) if (texture.sound?.isHeard) heardSounds.push(buffer);
});
