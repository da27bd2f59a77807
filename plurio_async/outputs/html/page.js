// Without this script the page shows every event. With it, only a screenful is laid out at a time.
document.documentElement.classList.add("js");
addEventListener("error", (e) => { if (e.target.tagName === "IMG") e.target.hidden = true; }, true);

addEventListener("DOMContentLoaded", () => {
  const STEP = 100;
  const byId = (id) => document.getElementById(id);
  const value = (id) => byId(id)?.value ?? "";
  const fold = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "");
  const months = [...document.getElementsByClassName("month")];
  const cards = [...document.getElementsByClassName("event")].map((node) => ({ node, ...node.dataset }));
  let limit = STEP, visible = [], matches = cards;

  function show() {
    for (const node of [...visible, ...months]) node.classList.remove("on");
    visible = matches.slice(0, limit).map((card) => card.node);
    for (const node of visible) {
      node.classList.add("on");
      node.parentNode.classList.add("on");
      for (const group of ["h3 [lang]", ".subtitle [lang]", ".text"]) {
        const texts = [...node.querySelectorAll(group)];
        const chosen = texts.find((text) => text.lang === value("language"));
        if (chosen) for (const text of texts) text.hidden = text !== chosen;
      }
    }
    const count = new Set(matches.map((card) => card.event)).size;
    byId("count").textContent = `${count} ${byId("count").dataset[count === 1 ? "one" : "many"]}`;
    byId("none").hidden = count > 0;
    byId("more").hidden = matches.length <= limit;
  }

  function filter() {
    const words = fold(value("search")).split(/\s+/).filter(Boolean);
    const category = value("category"), place = value("place");
    matches = cards.filter((card) =>
      (!place || card.place === place)
      && (!category || card.categories.split(" ").includes(category))
      && words.every((word) => (card.text ??= fold(card.node.textContent)).includes(word)));
    limit = STEP;
    show();
  }

  document.forms[0].addEventListener("input", (e) => (e.target.id === "language" ? show() : filter()));
  document.forms[0].addEventListener("submit", (e) => e.preventDefault());
  byId("more").addEventListener("click", () => {
    const next = matches[limit].node;
    limit += STEP;
    show();
    next.tabIndex = -1;
    next.focus();
  });
  filter();
});
