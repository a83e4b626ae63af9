// The keys as Shadertoy's texture: rows for held, pressed and toggled.

import { hooks, page } from "./core.js";
import { keys } from "./keyboard.js";
import { writeLayer } from "./textures.js";

const KEY_CODES = 256;

hooks.beginFrame.push(({ isLive }) => {
  const version = isLive ? keys.changes : -1;
  for (const texture of page.textures) {
    if (!texture.keyboard || texture.shown === version) continue;
    const channels = texture.keyboard.isRedOnly ? 1 : 3;
    const texels = new Uint8Array(4 * 3 * KEY_CODES).map((_, index) => (index % 4 === 3 ? 255 : 0));
    // A tap between two frames shows as held for one.
    const rows = isLive ? [[...keys.held, ...keys.pressed], keys.pressed, keys.toggled] : [];
    rows.forEach((codes, row) => {
      for (const code of codes) {
        const start = 4 * (row * KEY_CODES + code);
        texels.fill(255, start, start + channels);
      }
    });
    writeLayer(texture, texels);
    texture.shown = version;
  }
});
