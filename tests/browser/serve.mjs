// Opens pages for tests/product/web_pages.rs, all in one browser. `node serve.mjs BACK_END` answers each line of JSON
// on its standard input with one, and ends with that input.

import process from "node:process";
import { createInterface } from "node:readline";
import { launch } from "./chromium.mjs";

/** `script` is the body of an async function of Playwright's `page` and of `url`. `context` is Playwright's options.
 * @typedef {{url: string, script: string, context?: import("playwright-core").BrowserContextOptions}} Job */

const AsyncFunction = /** @type {FunctionConstructor} */ ((async () => {}).constructor);
/** Only a bound on hanging, in milliseconds. */
const PATIENCE = 120_000;
const browser = await launch(/** @type {"mesa" | "swiftshader"} */ (process.argv[2]));
const usual = await browser.newContext({ viewport: { width: 64, height: 48 } });

/** Besides the script's value, it tells of each request, uncaught exception and error of WebGL. */
async function run(/** @type {Job} */ { url, script, context }) {
  const owner = context ? await browser.newContext(context) : usual;
  const page = await owner.newPage();
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => {
    if (message.type() === "error" || /INVALID_|GL ERROR/.test(message.text())) problems.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.isNavigationRequest() && !request.url().startsWith("blob:")) problems.push(`requested ${request.url()}`);
  });
  try {
    const hung = new Promise((_, reject) => AbortSignal.timeout(PATIENCE).addEventListener("abort", () => reject(new Error("it hung"))));
    hung.catch(() => {});
    return { value: await Promise.race([new AsyncFunction("page", "url", script)(page, url), hung]), problems };
  } catch (error) {
    return { problems: [...problems, String(error)] };
  } finally {
    await (context ? owner : page).close();
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(`${JSON.stringify(await run(JSON.parse(line)))}\n`);
}
await browser.close();
