// The filters and the pager. They only change the page's address; the page is then drawn from that.

const LABELS = {
  model: "Model", served_model: "Version", item: "Question", answer: "Answer", outcome: "Outcome", role: "Role",
  condition: "Condition", other_reason: "Why OTHER", extracted: "Extracted", route: "Route", model_id: "Asked as",
  edition: "Edition", cadence: "Cadence", run: "Run", call: "Call", since: "From", until: "To", q: "Search",
  settings: "Settings", host: "Host", turn: "Turn", withheld: "Withheld", truncated: "Reached the output limit", mentions: "Mentions", has: "Has",
};
// The others show once they are set, or asked for.
const isShownAtFirst = (name) => ["q", "model", "item", "answer", "withheld", "fact.Grey zone"].includes(name) || name.startsWith("question.");
// A mark that only some calls have is worth choosing even though it has one value.
const isMark = (name) => ["withheld", "truncated"].includes(name) || name.startsWith("fact.");
const MOST_CHOICES = 2_500;
const byName = new Intl.Collator("en", { numeric: true }).compare;

const labelOf = (name) => LABELS[name] ?? name.replace(/^\w+\.(.?)/, (_, first) => first.toUpperCase());
const editionName = (study) => (edition) => study.about.editions[edition] ?? `edition ${edition}`;
const currentQuery = () => new URLSearchParams(location.search);
const withQuery = (query) => new URL(String(query) ? `?${query}` : location.pathname, location.href).href;

function go(query, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", withQuery(query));
  dispatchEvent(new PopStateEvent("popstate"));
}

const choose = (changes, options) => go(changed(currentQuery(), { page: null, ...changes }), options);

/** A link to another selection on this page, which is drawn without loading anything again. */
function jump(query, ...text) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(query);
    const viewer = document.getElementById("viewer");
    viewer.querySelector(".found").focus({ preventScroll: true });
    if (viewer.getBoundingClientRect().top < 0) viewer.scrollIntoView();
  };
  return tag("a", { href: withQuery(query), onclick }, text);
}

/** A field for words or a day, which is put in the address when the typing pauses. */
function typed(name) {
  let timer;
  const field = tag("input", { name, type: name === "q" ? "search" : "date", autocomplete: "off" });
  field.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => choose({ [name]: field.value || null }, { replace: currentQuery().has(name) }), 250);
  };
  return field;
}

/** A list to choose from. `key` is its name in the address, and `clears` are those that a new choice makes void. */
class Picker {
  constructor(name, { key = name, any = "All", clears = [], always = false } = {}) {
    Object.assign(this, { name, key, any, always });
    const onchange = () => {
      const value = this.offered[this.select.selectedIndex];
      if (value !== undefined) choose({ ...Object.fromEntries(clears.map((each) => [each, null])), [key]: value });
    };
    this.select = tag("select", { name: key, ariaLabel: labelOf(name), onchange });
    this.element = tag("label", { hidden: true }, labelOf(name), this.select);
  }

  /** Offers these values and the chosen one. It is hidden while there is nothing to choose. */
  show(values, chosen, nameOf = (value) => value) {
    const text = (value) => clip(nameOf(value) || "(none)", 70);
    const keyOf = (value) => (IN_ANY_CASE.includes(this.name) ? value.toLowerCase() : value);
    const distinct = new Map([...values, ...chosen].map((value) => [keyOf(value), value]));
    const some = [...distinct.values()].sort(byName).slice(0, MOST_CHOICES);
    this.offered = [null, ...new Set([...some, ...chosen])];
    const texts = [this.any, ...this.offered.slice(1).map(text)];
    if (chosen.length > 1) texts.push(clip(chosen.map(text).join(" or "), 70));
    if (String(texts) !== this.texts) this.select.replaceChildren(...texts.map((each) => new Option(each)));
    this.texts = String(texts);
    this.select.selectedIndex = chosen.length > 1 ? texts.length - 1 : this.offered.indexOf(chosen[0] ?? null);
    this.element.hidden = !this.always && !chosen.length && some.length < (isMark(this.name) ? 1 : 2);
  }
}

/** The filters of a list. Their choices grow with the runs that have been opened. */
class Filters {
  constructor(study, offered) {
    Object.assign(this, { study, offered, pickers: new Map(), values: new Map(), opened: new Set(), wording: [] });
    this.fields = ["q", ...(study.list ? ["since", "until"] : [])].map((name) => typed(name));
    this.choices = tag("span.choices");
    const [search, ...days] = this.fields.map((field) => tag("label", labelOf(field.name), field));
    this.more = button("More filters", () => this.unfold());
    this.element = tag("div.controls.filters", search, this.choices, days, this.more);
    for (const name of offered) this.picker(name);
    for (const [name, byItem] of study.about.groups) {
      if (name === "question.replaced") continue;
      this.picker(name);
      this.values.set(name, new Set(byItem.values()));
    }
    for (const entry of study.runs) {
      this.add("model", entry.versions.map(([model]) => model));
      this.add("served_model", entry.versions.map(([, served]) => served).filter(Boolean));
      this.add("outcome", entry.outcomes);
      this.add("role", entry.roles);
      this.add("edition", [entry.edition]);
    }
  }

  unfold() {
    this.element.classList.add("unfolded");
    this.more.hidden = true;
    this.element.querySelector(".spare:not([hidden]) > *")?.focus();
  }

  picker(name) {
    if (!this.pickers.has(name)) {
      this.pickers.set(name, new Picker(name));
      this.choices.append(this.pickers.get(name).element);
    }
  }

  add(name, values) {
    if (!this.values.has(name)) this.values.set(name, new Set());
    if (this.offered.includes(name) || name.startsWith("fact.")) for (const value of values) this.values.get(name).add(value);
  }

  async learn(run) {
    if (this.opened.has(run)) return;
    this.opened.add(run);
    for (const name of ["item", "answer", "other_reason", "route", "withheld", "truncated"]) this.add(name, run.column(name).values.filter(Boolean));
    this.add("condition", run.conditions());
    for (const name of this.offered.includes("answer") ? run.labels : []) {
      this.picker(name);
      this.add(name, run.column(name).values.filter(Boolean));
    }
    if (!this.wording.length) this.wording.push(await run.wording());
  }

  /** Every filter of the selection shows, also one that only a link can set. */
  show(selection) {
    for (const field of this.fields) if (field !== document.activeElement) field.value = selection.get(field.name) ?? "";
    for (const name of namesIn(selection)) if (!this.fields.some((field) => field.name === name)) this.picker(name);
    for (const [name, picker] of this.pickers) {
      const nameOf = { item: (item) => this.study.about.titles.get(item) ?? this.wording[0]?.(item) ?? item, edition: editionName(this.study) }[name];
      picker.show(this.values.get(name) ?? [], selection.getAll(name), nameOf);
    }
    for (const { name, parentElement: label } of this.element.querySelectorAll("[name]")) {
      label.classList.toggle("spare", !isShownAtFirst(name) && !selection.has(name) && !label.contains(document.activeElement));
    }
    this.more.hidden = this.element.matches(".unfolded") || !this.element.querySelector(".spare:not([hidden])");
  }
}

const pageIn = (query) => Math.max(1, Number.parseInt(query.get("page"), 10) || 1);

/** Links in ever longer strides, so that they stay few however long the list. */
function pager(query, current, last) {
  if (last < 2) return "";
  const steps = [0, 1, 2, 10, 100, 1000, last].flatMap((step) => [current - step, current + step]);
  const pages = [...new Set(steps.map((page) => Math.min(last, Math.max(1, page))))].sort((a, b) => a - b);
  const to = (page, text) => jump(changed(query, { page: page > 1 ? page : null }), text);
  const numbered = pages.map((page, place) => [
    page - pages[place - 1] > 1 && tag("span", "…"),
    Object.assign(to(page, number(page)), { ariaCurrent: page === current ? "page" : null }),
  ]);
  return tag("div.pager", tag("span", "Page"), numbered, current < last && to(current + 1, "Next"));
}
