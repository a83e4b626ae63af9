// The date. Outside the live picture it starts at the year 2000, as it does for `render`.

import { feeds } from "./core.js";

const DAY_MILLISECONDS = 86400000;

function dateOf(/** @type {Run} */ run, /** @type {number} */ firstMonth) {
  const local = Date.now() - 60000 * new Date().getTimezoneOffset();
  const milliseconds = run.isLive ? local : Date.UTC(2000, 0) + 1000 * run.time;
  const date = new Date(milliseconds);
  return [date.getUTCFullYear(), date.getUTCMonth() + firstMonth, date.getUTCDate(), (milliseconds % DAY_MILLISECONDS) / 1000];
}

feeds.date = (run) => dateOf(run, 0);
feeds.calendar_date = (run) => dateOf(run, 1);
