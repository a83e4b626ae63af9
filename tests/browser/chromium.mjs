// Starts Debian's Chromium on one of its two back ends for WebGL.

import process from "node:process";
import { chromium } from "playwright-core";

/** The first draws with the same Mesa as shaderpad's tests. The second is another, stricter implementation. */
export const BACK_ENDS = {
  mesa: ["--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"],
  swiftshader: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
};

/** @param {keyof typeof BACK_ENDS} backEnd */
export const launch = (backEnd) =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args: BACK_ENDS[backEnd] });
