// Search, filters, sorting and tabs, all kept in the URL. Every page reads whole without this file.
"use strict";
document.documentElement.classList.add("js");

const STATIC = new URL(".", document.currentScript.src);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const recall = (key) => new URLSearchParams(location.search).get(key) ?? "";
const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);

function remember(key, value) {
  const url = new URL(location.href);
  if (value) url.searchParams.set(key, value);
  else url.searchParams.delete(key);
  history.replaceState(null, "", url);
  carryQuery();
}

function carryQuery() {
  for (const link of all("[data-pager] a")) link.search = location.search;
}

function load(name) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: new URL(name, STATIC), onload, onerror }));
  });
}

function filtering(list) {
  const controls = list.querySelector(":scope > .controls");
  if (!controls) return;
  const headingOf = new Map(); // a heading among the rows shows while any row below it does
  let heading;
  for (const child of list.querySelector("[data-rows]").children) {
    if ("heading" in child.dataset) heading = child;
    else headingOf.set(child, heading);
  }
  const rows = [...headingOf.keys()];
  const textOf = (row) => `${headingOf.get(row)?.textContent ?? ""} ${row.textContent}`.toLowerCase();
  const fields = all("[name]", controls);
  const keyOf = (field) => `${list.id}.${field.name}`;
  const valueOf = (field) => (field.type === "checkbox" && !field.checked ? "" : field.value);
  const where = document.querySelector("[data-pager]") ? " on this page" : "";

  function test(field) {
    const value = valueOf(field);
    if (field.type !== "search") return (row) => row.getAttribute(`data-f-${field.name}`) === value;
    const words = wordsOf(value);
    return (row) => words.every((word) => textOf(row).includes(word));
  }

  function apply() {
    const tests = fields.filter(valueOf).map(test);
    for (const row of rows) row.hidden = !tests.every((passes) => passes(row));
    const shown = rows.filter((row) => !row.hidden);
    const kept = new Set(shown.map((row) => headingOf.get(row)));
    for (const above of new Set(headingOf.values())) if (above) above.hidden = !kept.has(above);
    controls.querySelector("output").value = tests.length ? `${shown.length} of ${rows.length}${where}` : "";
  }

  for (const field of fields) {
    const value = recall(keyOf(field));
    if (field.type === "checkbox") field.checked = value === field.value;
    else {
      // A choice made on another page of the list may have no row on this one.
      if (value && field.options && ![...field.options].some((option) => option.value === value)) field.add(new Option(value, value));
      if (value) field.closest("label").hidden = false;
      field.value = value;
    }
    field.addEventListener("input", () => {
      remember(keyOf(field), valueOf(field));
      apply();
    });
  }
  apply();
}

function sorting(list) {
  const table = list.querySelector(":scope > .scroll > table[data-sortable]");
  if (!table) return;
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  const collator = new Intl.Collator("en", { numeric: true });
  const missing = (key) => key === "" || key === "–";
  const compare = (a, b) => (isNaN(a) || isNaN(b) ? collator.compare(a, b) : a - b);

  // An order is a column's number, from 1, and negative for descending. What is missing comes last either way.
  function apply(order) {
    const column = Math.abs(order) - 1;
    if (!headings[column]) return;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[column].setAttribute("aria-sort", order < 0 ? "descending" : "ascending");
    const keyed = rows.map((row) => [row.cells[column]?.dataset.sort ?? row.cells[column]?.textContent.trim() ?? "", row]);
    keyed.sort(([a], [b]) => missing(a) - missing(b) || Math.sign(order) * compare(a, b));
    table.tBodies[0].append(...keyed.map(([, row]) => row));
  }

  headings.forEach((heading, index) => {
    if (!heading.textContent.trim() || heading.querySelector("a")) return;
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const now = heading.getAttribute("aria-sort");
      const descending = now ? now === "ascending" : heading.classList.contains("num");
      const order = (index + 1) * (descending ? -1 : 1);
      remember(`${list.id}.sort`, String(order));
      apply(order);
    });
  });
  apply(Number(recall(`${list.id}.sort`)));
}

function tabbing(tabs) {
  const panels = all(":scope > [data-tab]", tabs);
  if (panels.length < 2) return;
  const bar = Object.assign(document.createElement("div"), { role: "tablist" });
  const buttons = panels.map((panel) => Object.assign(document.createElement("button"), { role: "tab", textContent: panel.dataset.tab }));

  function open(chosen) {
    panels.forEach((panel, index) => {
      panel.hidden = index !== chosen;
      Object.assign(buttons[index], { ariaSelected: String(index === chosen), tabIndex: index === chosen ? 0 : -1 });
    });
  }

  function choose(index) {
    open(index);
    buttons[index].focus();
    remember(tabs.id, index ? panels[index].dataset.tab : "");
  }

  buttons.forEach((button, index) => {
    Object.assign(panels[index], { role: "tabpanel", ariaLabel: button.textContent });
    button.addEventListener("click", () => choose(index));
    button.addEventListener("keydown", ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
      if (step) choose((index + step + panels.length) % panels.length);
    });
  });
  bar.append(...buttons);
  tabs.prepend(bar);
  open(Math.max(0, panels.findIndex((panel) => panel.dataset.tab === recall(tabs.id))));
  tabs.addEventListener("reveal", ({ target }) => open(panels.findIndex((panel) => panel.contains(target))));
}

// An anchor may lie in a closed tab or a closed <details>.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.closest("[data-tab], details")) return;
  target.dispatchEvent(new Event("reveal", { bubbles: true }));
  for (let node = target; node; node = node.parentElement) if (node.tagName === "DETAILS") node.open = true;
  target.scrollIntoView();
}

addEventListener("hashchange", reveal);
addEventListener("DOMContentLoaded", async () => {
  all("[data-list]").forEach(filtering);
  all("[data-list]").forEach(sorting);
  all("[data-tabs]").forEach(tabbing);
  for (const values of all("details.values")) values.open = false;
  carryQuery();
  reveal();
  if (document.querySelector(".plot")) await load("plotly.min.js").then(() => load("charts.js"));
});
