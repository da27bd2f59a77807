// plurio-async. Every page hides what has ended since it was written.
"use strict";

const MINUTES_A_DAY = 1440;

/** The agenda's wall clock, wherever the visitor is, in minutes since 1970 began. */
function wallClock() {
  const numeric = { year: "numeric", month: "numeric", day: "numeric", hour: "numeric", minute: "numeric" };
  const timeZone = document.documentElement.dataset.zone;
  const parts = new Intl.DateTimeFormat("en", { ...numeric, hourCycle: "h23", timeZone }).formatToParts(new Date());
  const { year, month, day, hour, minute } = Object.fromEntries(parts.map((part) => [part.type, part.value]));
  return Date.UTC(year, month - 1, day, hour, minute) / 60000;
}

function hideWhatHasEnded() {
  const now = wallClock();
  for (const node of document.querySelectorAll("[data-over]")) node.hidden = node.dataset.over <= now;
  for (const node of document.querySelectorAll("[data-from]")) node.hidden = node.dataset.from > now;
  const lists = [...document.querySelectorAll(".list")];
  for (const list of lists) list.hidden = !list.querySelector(".card:not([hidden]), .more");
  const nothing = document.querySelector(".nothing");
  if (nothing) nothing.hidden = lists.some((list) => !list.hidden);
}

function hideBrokenPicture({ target }) {
  if (target.tagName !== "IMG") return;
  target.hidden = true;
  const figure = target.closest("figure");
  if (figure) figure.hidden = !figure.querySelector("img:not([hidden])");
}

document.documentElement.classList.add("js");
addEventListener("error", hideBrokenPicture, true);
for (const type of ["DOMContentLoaded", "pageshow", "visibilitychange"]) addEventListener(type, hideWhatHasEnded);
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll(".story details")) folded.open = true;
});
