// plurio-async. The front page's search. The address holds its state, and the form and the list follow that.
"use strict";

const STEP = 60;
const MOST_PRINTED = 2000;
const FIELDS = ["q", "when", "day", "until", "category", "place", "age", "free"];
const form = document.getElementById("search");
const byId = (id) => document.getElementById(id);

let index = null;
let loading = null;
let found = [];
let fieldBeingTyped = null;

/** By a script element, since a page that is opened from a folder may not fetch. */
function loadIndex() {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { onload: resolve, onerror: reject });
    script.src = form.dataset.root + form.dataset.index;
    document.head.append(script);
  }).then(() => {
    index = window.agendaIndex;
    for (const [name, options] of Object.entries(index.more_options)) addOptions(form.elements[name], options);
  }).catch(() => {
    loading = null;
  });
  return loading;
}

function addOptions(select, names) {
  if (!Object.keys(names).length) return;
  const chosen = select.value;
  const [all, ...options] = select.options;
  const byKey = new Map([...options.map((option) => [option.value, option.text]), ...Object.entries(names)]);
  const sorted = [...byKey].sort(([, one], [, other]) => one.localeCompare(other));
  select.replaceChildren(all);
  for (const [key, name] of sorted) select.add(new Option(name, key));
  select.value = chosen;
}

function searchInForm() {
  const data = new FormData(form);
  return Object.fromEntries(FIELDS.map((name) => [name, (data.get(name) ?? "").trim()]));
}

function fillFormFromAddress() {
  const given = new URLSearchParams(location.search);
  for (const radio of form.elements.when) radio.checked = false;
  for (const name of FIELDS) {
    const field = form.elements[name];
    const value = given.get(name) ?? "";
    // An old link may name a place that has no events left. The form must still say what is sought.
    if (field.options && ![...field.options].some((option) => option.value === value)) {
      field.add(new Option(value, value));
      field.parentNode.hidden = false;
    }
    if (name === "free") field.checked = value === "1";
    else field.value = value;
  }
  settleTheDays(form.elements.when.value ? "when" : "day");
  const { q, when, ...folded } = searchInForm();
  if (Object.values(folded).some(Boolean)) form.querySelector("details").open = true;
}

/** Days are chosen by name or by date, never both. */
function settleTheDays(changed) {
  const { when, day, until } = form.elements;
  if (changed === "when") day.value = until.value = "";
  if (changed !== "day" && changed !== "until") return;
  for (const radio of when) radio.checked = !radio.value && !day.value && !until.value;
}

function cardOf({ event, dates }) {
  const lines = dates.slice(0, index.most_dates).map(({ run, begins }) =>
    run.line.replaceAll("<slot:day>", index.day_names[begins]).replace("<slot:over>", begins * MINUTES_A_DAY + run.over));
  if (dates.length > lines.length) lines.push(index.more_dates);
  const over = Math.max(...dates.map(({ run, begins }) => begins * MINUTES_A_DAY + run.over));
  return event.card
    .replace("<slot:over>", over)
    .replaceAll("<slot:root>", () => form.dataset.root)
    .replace("<slot:dates>", () => lines.join(""));
}

function showFound(count) {
  byId("found").innerHTML = found.slice(0, count).map(cardOf).join("");
  byId("rest").hidden = found.length <= count;
  byId("rest").querySelector("span").textContent = found.length - count;
}

const shownCount = () => history.state?.shown ?? STEP;

/** Whether the cards that the page came with no longer say what is next. */
function isOutdated() {
  const lacksItsDates = (card) => !card.querySelector("li[data-over]:not([hidden])");
  const cards = [...byId("listed").querySelectorAll(".card:not([hidden])")];
  const age = Math.floor(wallClock() / MINUTES_A_DAY) - form.dataset.madeOn;
  return age > 1 || cards.some(lacksItsDates) || (!cards.length && Boolean(byId("listed").querySelector(".more")));
}

async function show() {
  const count = byId("count");
  const isSearching = () => Object.values(searchInForm()).some(Boolean);
  hideWhatHasEnded();
  if (!index && (isSearching() || isOutdated())) {
    count.textContent = count.dataset.loading;
    byId("listed").hidden = isSearching();
    await loadIndex();
  }
  const search = searchInForm();
  const fromIndex = isSearching() || Boolean(index && isOutdated());
  found = fromIndex && index ? findEvents(index.events, search, wallClock()) : [];
  showFound(shownCount());
  const total = found.length ? `${found.length} ${count.dataset[found.length === 1 ? "one" : "many"]}` : count.dataset.none;
  count.textContent = !fromIndex ? "" : index ? total : count.dataset.failed;
  byId("results").hidden = !found.length;
  byId("listed").hidden = fromIndex;
  byId("clear").hidden = !isSearching();
  byId("age-hint").hidden = !search.age;
  for (const link of document.querySelectorAll(".languages a")) link.search = location.search;
}

async function followTheAddress() {
  fieldBeingTyped = null;
  fillFormFromAddress();
  const scrolled = history.state?.scrolled;
  await show();
  if (scrolled) scrollTo(0, scrolled);
}

/** Each choice is a step that Back undoes. What is typed into one field is one step. */
function remember(field) {
  const address = new URL(location);
  address.hash = "";
  address.search = new URLSearchParams(Object.entries(searchInForm()).filter(([, value]) => value));
  if (address.href === location.href) return;
  const goesOn = field && field === fieldBeingTyped;
  fieldBeingTyped = ["q", "age", "day", "until"].includes(field) ? field : null;
  history[goesOn ? "replaceState" : "pushState"](null, "", address);
}

form.addEventListener("input", ({ target }) => {
  settleTheDays(target.name);
  remember(target.name);
  show();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("focusin", loadIndex);
byId("clear").addEventListener("click", () => {
  form.reset();
  remember(null);
  show();
  form.elements.q.focus();
});
byId("rest").querySelector("button").addEventListener("click", () => {
  const before = shownCount();
  history.replaceState({ shown: before + STEP }, "");
  showFound(shownCount());
  byId("found").children[before].querySelector("a").focus();
});
byId("found").addEventListener("click", () => history.replaceState({ ...history.state, scrolled: scrollY }, ""));
addEventListener("beforeprint", () => showFound(Math.max(MOST_PRINTED, shownCount())));
addEventListener("afterprint", () => showFound(shownCount()));
addEventListener("popstate", followTheAddress);
addEventListener("pageshow", ({ persisted }) => persisted && followTheAddress());
addEventListener("visibilitychange", () => document.hidden || show());

form.querySelector("details").open = matchMedia("(min-width: 46rem)").matches;
followTheAddress();
