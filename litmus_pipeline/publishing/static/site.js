// Search, filters, sorting, tabs and embedding, all kept in the URL. Every page reads whole without this file.
"use strict";
document.documentElement.classList.add("js");

const STATIC = new URL(".", document.currentScript.src);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const inSite = (path) => new URL(`..${path}`, STATIC).href; // from a path that starts at the site's root
const recall = (key) => new URLSearchParams(location.search).get(key) ?? "";
const PHONE = matchMedia("(max-width: 40rem)");

// Every search and filter matches words whatever their case, accents, spacing, or style of quote and dash.
function plainly(text) {
  return text
    .replace(/[‘’‚‛ʼ′]/g, "'")
    .replace(/[“”„‟«»″]/g, '"')
    .replace(/[‐-―−]/g, "-")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/\s+/g, " ");
}

/** What must occur in a text: each phrase in quotes, and each other word. */
function termsOf(query) {
  const terms = [...plainly(query).matchAll(/"([^"]*)"|[^ "]+/g)];
  return terms.map(([word, phrase]) => (phrase ?? word).trim()).filter(Boolean);
}

// A term must begin a word, and one of two letters must be the word: "AI" is not in "daily" or "aim". Scripts that are
// written without spaces have no such edges.
const patterns = new Map();
function patternOf(term) {
  if (!patterns.has(term)) {
    const letter = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]";
    const start = new RegExp(`^${letter}`, "u").test(term) ? `(?<!${letter})` : "";
    patterns.set(term, new RegExp(start + term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&") + (start && term.length < 3 ? `(?!${letter})` : ""), "u"));
  }
  return patterns.get(term);
}
const occurs = (term, plainText) => patternOf(term).test(plainText);
const hasAll = (plainText, terms) => terms.every((term) => occurs(term, plainText));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function copyButton(text) {
  const button = element("button", { className: "button", ariaLive: "polite" }, "Copy");
  button.hidden = !navigator.clipboard; // a browser keeps it from a page that is served without HTTPS
  button.addEventListener("click", () => navigator.clipboard.writeText(text()).then(() => "Copied", () => "Could not copy").then((said) => (button.textContent = said)));
  return button;
}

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
    document.head.append(element("script", { src: new URL(name, STATIC), async: false, onload, onerror }));
  });
}

// A long list is split over pages, which its pager counts. Gives the other pages' documents, null in place of this one.
let fetched;
function otherPages() {
  const pager = document.querySelector("[data-pager]");
  const first = pager.querySelector("a").href.split("?")[0];
  const here = Number(pager.querySelector("[aria-current]").textContent);
  const addresses = Array.from({ length: pager.dataset.pager }, (_, at) => (at ? first.replace(/(\.html)?$/, `.${at + 1}.html`) : first));
  return (fetched ??= Promise.all(addresses.map((address, at) => (at + 1 === here ? null : fetchPage(address)))));
}

async function fetchPage(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return Object.assign(new DOMParser().parseFromString(await response.text(), "text/html"), { address });
}

const MOST_ROWS = 500; // shown at first, of those that a filter finds on all pages
const collator = new Intl.Collator("en", { numeric: true });

// Search, filters and order. They work on the whole list: the first use of one fetches the rows of its other pages.
function listing(list) {
  const holder = list.querySelector("[data-rows]");
  if (!holder) return;
  const controls = list.querySelector(":scope > .controls");
  const fields = controls ? all("[name]", controls) : [];
  const headings = all(":scope > .scroll > table[data-sortable] > thead th", list);
  const pagers = [list.previousElementSibling, list.nextElementSibling].filter((node) => node?.matches("[data-pager]"));
  const more = element("button", { className: "button", hidden: true, textContent: "Show more" });
  const own = [...holder.children];
  const keyOf = (name) => `${list.id}.${name}`;
  const valueOf = (field) => (field.type === "checkbox" && !field.checked ? "" : field.value);
  let rows = own;
  let isWhole = !pagers.length;
  let order = Number(recall(keyOf("sort"))); // a column's number, from 1, and negative for descending
  let most = MOST_ROWS;
  let gathering;

  async function gather() {
    if (isWhole || location.protocol === "file:") return; // a page on disk may not read its neighbours
    const lists = (await otherPages()).map((page) => page && page.getElementById(list.id));
    rows = lists.flatMap((other) => (other ? all("[data-rows] > *", other) : own));
    for (const other of lists.filter(Boolean)) {
      for (const field of fields.filter((each) => each.options)) {
        for (const option of other.querySelector(`select[name="${field.name}"]`)?.options ?? []) offer(field, option.value, option.text);
      }
    }
    isWhole = true;
  }
  const gathered = () => (gathering ??= gather().catch(() => {})); // failing that, the count says "on this page"

  function offer(menu, value, text) {
    if (![...menu.options].some((option) => option.value === value)) menu.add(new Option(text, value));
    if (menu.options.length > 2 || menu.value) menu.closest("label").hidden = false;
  }

  function test(field) {
    const value = valueOf(field);
    if (field.type !== "search") return (row) => row.getAttribute(`data-f-${field.name}`)?.split("\n").includes(value);
    const terms = termsOf(value);
    return (row) => hasAll(plainly([...(row.cells ?? [row])].map((part) => part.textContent).join(" ")), terms);
  }

  // What is missing comes last either way.
  function sorted(found, column) {
    const missing = (key) => key === "" || key === "–";
    const compare = (a, b) => (isNaN(a) || isNaN(b) ? collator.compare(a, b) : a - b);
    const keyed = found.map((row) => [row.cells[column]?.dataset.sort ?? row.cells[column]?.textContent.trim() ?? "", row]);
    return keyed.sort(([a], [b]) => missing(a) - missing(b) || Math.sign(order) * compare(a, b)).map(([, row]) => row);
  }

  async function apply() {
    if (pagers.length) {
      list.ariaBusy = "true";
      await gathered();
    }
    const column = Math.abs(order) - 1;
    const tests = fields.filter(valueOf).map(test);
    const isActive = tests.length > 0 || column in headings;
    const found = isActive ? rows.filter((row) => tests.every((passes) => passes(row))) : own;
    const limit = isActive && pagers.length ? most : Infinity;
    holder.replaceChildren(...(column in headings ? sorted(found, column) : found).slice(0, limit));
    more.hidden = found.length <= limit;
    for (const pager of pagers) pager.hidden = isActive && isWhole;
    headings.forEach((heading, at) => (heading.ariaSort = at !== column ? null : order < 0 ? "descending" : "ascending"));
    const count = `${found.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}${isWhole ? "" : " on this page"}`;
    if (controls) controls.querySelector("output").value = tests.length ? count : "";
    list.ariaBusy = "false";
  }

  for (const field of fields) {
    const value = recall(keyOf(field.name));
    if (field.type === "checkbox") field.checked = value === field.value;
    else {
      if (value && field.options) offer(field, value, value); // its rows may all be on other pages
      field.value = value;
      if (value || (pagers.length && field.options?.length > 1)) field.closest("label").hidden = false;
    }
    field.addEventListener("input", () => {
      remember(keyOf(field.name), valueOf(field));
      apply();
    });
  }
  headings.forEach((heading, at) => {
    if (!heading.textContent.trim() || heading.querySelector("a")) return;
    const button = element("button", {}, ...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.classList.contains("num");
      order = (at + 1) * (descending ? -1 : 1);
      remember(keyOf("sort"), String(order));
      apply();
    });
  });
  if (pagers.length) {
    list.append(more);
    more.addEventListener("click", () => apply((most += MOST_ROWS)));
    for (const event of ["pointerenter", "focusin"]) controls?.addEventListener(event, gathered);
  }
  // A link to a filtered list promises that list, wherever it stands on the page.
  if (order || fields.some(valueOf)) apply().then(() => location.hash || scrollTo(0, scrollY + list.getBoundingClientRect().top - 90));
}

// On a phone, a table that is too wide shows each row as a block of labelled values, so that no column is out of sight.
function stackWhenNarrow(box) {
  const table = box.querySelector("table");
  all("thead th", table).forEach((heading, at) => table.style.setProperty(`--label-${at + 1}`, `"${CSS.escape(heading.textContent.trim())}"`));
  let width;
  new ResizeObserver(() => width !== (width = box.clientWidth) && requestAnimationFrame(() => {
    table.classList.remove("stacked");
    table.classList.toggle("stacked", PHONE.matches && box.scrollWidth > box.clientWidth + 1);
  })).observe(box);
}

function tabbing(tabs) {
  const panels = all(":scope > [data-tab]", tabs);
  if (panels.length < 2) return;
  const bar = element("div", { role: "tablist" });
  const buttons = panels.map((panel) => element("button", { role: "tab", textContent: panel.dataset.tab }));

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
  if (!target) return;
  target.dispatchEvent(new Event("reveal", { bubbles: true }));
  for (let node = target; node; node = node.parentElement) if (node.tagName === "DETAILS") node.open = true;
  target.scrollIntoView();
}

// `?embed=ID` shows that chart alone, for a frame on another site. New data may have moved it to a later page or edition.
async function embed(id) {
  const figure = document.getElementById(id);
  const editions = all('main a[href*="editions/"]').map((link) => link.href);
  const isPaged = document.querySelector("[data-pager]");
  const home = element("a", { href: location.pathname }, "Open its page");
  const main = element("main", {}, figure ?? element("p", {}, "This chart is no longer here. ", home));
  const others = figure ? [] : await Promise.all([isPaged ? otherPages() : [], ...editions.map(fetchPage)]).catch(() => []);
  const moved = others.flat().find((page) => page?.getElementById(id));
  if (moved) return location.replace(moved.address + location.search);
  main.prepend(element("h1", { className: "unseen" }, document.title));
  document.body.replaceChildren(main);
  document.body.className = "framed";
  document.head.append(element("base", { target: "_blank" }));
}

addEventListener("hashchange", reveal);
addEventListener("DOMContentLoaded", async () => {
  if (recall("embed")) await embed(recall("embed"));
  all("[data-list]").forEach(listing);
  all("[data-list] > .scroll").forEach(stackWhenNarrow);
  all("[data-tabs]").forEach(tabbing);
  for (const values of all(PHONE.matches ? "details.values, details.about" : "details.values")) values.open = false;
  carryQuery();
  reveal();
  all("[data-copy]").forEach((text) => text.after(copyButton(() => text.textContent)));
  if (document.querySelector(".plot")) ["plotly.min.js", "build.js", "sharing.js", "charts.js"].forEach(load);
});
