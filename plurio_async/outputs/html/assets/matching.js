// plurio-async. Which events fit a search. finding.py describes the index's events and their runs.
"use strict";

const PLAIN_LETTERS = { ß: "ss", œ: "oe", æ: "ae", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };
const SPELT_OUT = { ä: "ae", ö: "oe", ü: "ue" };
/** With the vowel marks of Hebrew and Arabic. */
const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670]/g;
const SIGNS = /[^\p{L}\p{N}\p{M}\s]|[ʼʻ]/gu;

/** In lower case and without accents. Text with umlauts has a second spelling: ä as ae. */
function spellings(text) {
  const lower = text.normalize("NFKC").toLowerCase();
  const both = new Set([lower, lower.replace(/[äöü]/g, (letter) => SPELT_OUT[letter])]);
  return [...both].map((one) =>
    one.normalize("NFD").replace(ACCENTS, "").replace(/[ßœæøłđðþıς]/g, (letter) => PLAIN_LETTERS[letter]));
}

/** Words both cut at their signs and joined across them, so that "l'été" has "ete" and "lete". */
function searchable(text) {
  return ` ${spellings(text).flatMap((one) => [one.replace(SIGNS, " "), one.replace(SIGNS, "")]).join(" ")} `;
}

/** A number must be whole, and a short word must begin one. A longer one may be in a compound. */
function wordTest(word) {
  if (/^\d+$/.test(word)) {
    const whole = new RegExp(`\\D${word}\\D`);
    return (text) => whole.test(text);
  }
  const sought = /^[a-z]{1,3}$/.test(word) ? ` ${word}` : word;
  return (text) => text.includes(sought);
}

function textTest(query) {
  const typed = query.split(/\s+/).filter((one) => searchable(one).trim());
  const readings = typed.map((one) =>
    spellings(one)
      .flatMap((spelling) => [spelling.replace(SIGNS, " "), spelling.replace(SIGNS, "")])
      .map((reading) => reading.split(" ").filter(Boolean).map(wordTest)));
  return (event) =>
    readings.every((ways) => {
      event.searchable ??= searchable(event.text);
      return ways.some((tests) => tests.every((test) => test(event.searchable)));
    });
}

/** Monday is 0. */
const weekday = (day) => (((day + 3) % 7) + 7) % 7;

/** The first and the last day that a search asks for. */
function daysWanted({ when, day, until }, today) {
  const sunday = today + 6 - weekday(today);
  const named = { today: [today, today], tomorrow: [today + 1, today + 1], weekend: [sunday - 1, sunday], week: [today, today + 6] };
  if (when) return named[when];
  const [first, last] = [day, until].map((text) => Date.parse(text) / 60000 / MINUTES_A_DAY);
  if (day && until) return [Math.min(first, last), Math.max(first, last)];
  return day ? [first, first] : [today, until ? last : Infinity];
}

/** The first of the wanted days on which a date is still to be had, or null. */
function firstOpenDay(run, begins, [first, last], now) {
  const today = Math.floor(now / MINUTES_A_DAY);
  if (last < today || begins * MINUTES_A_DAY + run.over <= now) return null;
  // Last night counts as today for as long as it goes on.
  const earliest = Math.max(begins, first <= today ? today - 1 : first);
  const latest = Math.min(begins + (run.more_days ?? 0), last);
  if (!run.closes) return earliest <= latest ? Math.min(Math.max(earliest, today), latest) : null;
  for (let day = earliest; day <= latest; day++) {
    const closes = run.closes[weekday(day)];
    if (closes !== null && !run.closed?.includes(day) && day * MINUTES_A_DAY + closes > now) return day;
  }
  return null;
}

function runFits(run, { place, free, age }) {
  const [youngest, oldest] = run.ages ?? [Infinity, null];
  const suitsTheAge = !age || (youngest <= Math.floor(age) && Math.floor(age) <= (oldest ?? Infinity));
  return suitsTheAge && (!place || run.place === place) && (!free || run.free);
}

/** Each event that fits, with those of its dates that do, the soonest first. */
function findEvents(events, search, now) {
  const days = daysWanted(search, Math.floor(now / MINUTES_A_DAY));
  const hasTheText = textTest(search.q);
  // Among the events of a day, those that merely go on come last.
  const rank = (date) => date.day * 2 * MINUTES_A_DAY + (date.day > date.begins ? MINUTES_A_DAY : date.run.starts);
  const found = [];
  for (const event of events) {
    if ((search.category && !event.categories.includes(search.category)) || !hasTheText(event)) continue;
    const dates = [];
    for (const run of event.runs.filter((one) => runFits(one, search))) {
      for (const begins of run.days) {
        const day = firstOpenDay(run, begins, days, now);
        if (day !== null) dates.push({ run, begins, day });
      }
    }
    if (dates.length) found.push({ event, dates: dates.sort((one, other) => rank(one) - rank(other)) });
  }
  return found.sort((one, other) => rank(one.dates[0]) - rank(other.dates[0]));
}
