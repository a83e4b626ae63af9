// A picture that is laid out in pixels keeps its size, and is scaled to fit the window.

import { canvas, page } from "./core.js";

const [fixedWidth, fixedHeight] = /** @type {Numbers} */ (page.size);
Object.assign(canvas.style, {
  margin: "auto",
  width: "min(100vw," + (100 * fixedWidth) / fixedHeight + "vh)",
  height: "min(100vh," + (100 * fixedHeight) / fixedWidth + "vw)",
});
