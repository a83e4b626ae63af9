// Who made the picture, and the notices of the files that it is made of.

import { page } from "./core.js";
import { addToSheet, element } from "./panel.js";

const creditLine = (/** @type {string} */ line) =>
  element("div", {}, line.startsWith("https://") ? element("a", { href: line, target: "_blank" }, line) : line);

const notices = page.notices.map((notice) => element("pre", {}, notice));
const credit = element("footer", {}, ...page.credit.map(creditLine));
if (notices.length) {
  const summary = element("summary", {}, "Authors and licences");
  credit.append(element("details", { open: notices.length === 1 && !page.credit.length }, summary, ...notices));
}
addToSheet(credit);
