// Two selections side by side, question by question: each one's answers counted, and its latest reply.

const QUESTIONS_PER_PAGE = 10;
const MOST_CHIPS = 6;
const SIDES = [["a.", "Left"], ["b.", "Right"]];

function compareView(study, root) {
  const filters = new Filters(study, ["item", "condition", "edition"]);
  const sides = SIDES.map(([prefix, title]) => new Side(study, prefix, title));
  const differing = tag("input", { type: "checkbox", onchange: () => choose({ differ: differing.checked ? "1" : null }) });
  const toggle = tag("label.toggle", differing, "Only where the commonest answers differ");
  const [status, results, below] = [tag("p.found", { role: "status", tabIndex: -1 }), tag("div.results"), tag("div")];
  filters.more.before(toggle);
  root.append(tag("div.sides", sides.map((side) => side.element)), filters.element, tag("div.summary", status), results, below);

  return async (isCurrent) => {
    const query = withBothSides(study, currentQuery());
    const selections = sides.map((side) => side.show(query));
    const byCondition = !SIDES.some(([prefix]) => query.has(`${prefix}condition`));
    const groups = new Map();
    filters.show(filtersIn(query));
    differing.checked = query.has("differ");
    for (const element of [results, below]) element.replaceChildren();

    for (const [place, selection] of selections.entries()) {
      for await (const { run, rows, done, total } of selected(study.runs, selection)) {
        await filters.learn(run);
        if (!isCurrent()) return;
        tally(groups, place, run, rows, byCondition);
        status.replaceChildren(tag("span", { ariaHidden: "true" }, `Reading side ${place + 1} of 2: ${number(done)} of ${plural(total, "run")}…`));
      }
    }
    const every = [...groups.values()].flatMap((conditions) => [...conditions.values()]);
    const shared = every.filter((group) => group.sides.every(Boolean));
    const shown = query.has("differ") ? shared.filter(differs) : [...shared, ...every.filter((group) => !group.sides.every(Boolean))];
    const last = Math.max(1, Math.ceil(shown.length / QUESTIONS_PER_PAGE));
    const page = Math.min(pageIn(query), last);
    const onPage = shown.slice((page - 1) * QUESTIONS_PER_PAGE, page * QUESTIONS_PER_PAGE);
    const sections = await Promise.all(onPage.map((group) => sideBySide(study, group, sides, selections)));
    if (!isCurrent()) return;
    const hasAnswers = shared.some((group) => group.sides.every((side) => side.answers.size));
    const total = tag("strong", plural(shown.length, "question"));
    total.dataset.count = shown.length;
    const unlike = hasAnswers ? `, and their commonest answers differ on ${number(shared.filter(differs).length)}` : "";
    status.replaceChildren(total, `. Both sides replied to ${number(shared.length)}${unlike}.`);
    toggle.hidden = !hasAnswers && !differing.checked;
    filters.show(filtersIn(query));
    results.replaceChildren(...sections);
    below.replaceChildren(pager(query, page, last));
  };
}

/** A side that the address leaves open gets a model that the other does not have; a lone model, its last two versions. */
function withBothSides(study, query) {
  const models = [...new Set(study.runs.flatMap((entry) => entry.contestants))];
  const versions = [...new Set(study.runs.flatMap((entry) => entry.versions.filter(([model, served]) => served && model === models[0]).map(([, served]) => served)))];
  for (const [place, [prefix]] of SIDES.entries()) {
    if (namesIn(query).some((name) => name.startsWith(prefix))) continue;
    const model = models.find((each) => !SIDES.some(([other]) => query.get(`${other}model`) === each)) ?? models[0];
    if (model !== undefined && !query.has("model")) query.set(`${prefix}model`, model);
    if (models.length === 1 && versions.length > 1) query.set(`${prefix}served_model`, versions[1 - place]);
  }
  history.replaceState(null, "", withQuery(query));
  return query;
}

class Side {
  constructor(study, prefix, title) {
    Object.assign(this, { study, prefix, title, others: tag("span.choices") });
    this.model = new Picker("model", { key: `${prefix}model`, any: "Choose", clears: [`${prefix}served_model`, `${prefix}model_id`, `${prefix}route`], always: true });
    this.version = new Picker("served_model", { key: `${prefix}served_model`, always: true });
    this.element = tag("fieldset.controls", tag("legend", title), this.model.element, this.version.element, this.others);
  }

  /** Sets the pickers from the address, and returns this side's selection. Its own filters outrank the shared ones. */
  show(query) {
    const own = filtersIn([...query].filter(([name]) => name.startsWith(this.prefix)).map(([name, value]) => [name.slice(2), value]));
    const selection = new URLSearchParams([...own, ...[...filtersIn(query)].filter(([name]) => !own.has(name))]);
    const versions = this.study.runs.flatMap((entry) => entry.versions).filter(([model, served]) => served && selection.getAll("model").includes(model));
    this.model.show(new Set(this.study.runs.flatMap((entry) => entry.contestants)), selection.getAll("model"));
    this.version.show(new Set(versions.map(([, served]) => served)), own.getAll("served_model"));
    const others = namesIn(own).filter((name) => !["model", "served_model"].includes(name));
    this.others.replaceChildren(...others.map((name) => this.other(name, own.getAll(name))));
    this.name = [...selection.getAll("model"), ...[...own].filter(([name]) => name !== "model").map(([name, value]) => `${labelOf(name).toLowerCase()} ${value || "(none)"}`)].join(" · ") || this.title;
    // A model's votes as a judge are compared only if the link asks for them.
    if (!selection.has("role")) for (const role of new Set(this.study.runs.flatMap((entry) => entry.own_roles))) selection.append("role", role);
    if (!selection.has("outcome")) selection.set("outcome", "reply");
    return selection;
  }

  other(name, values) {
    const picker = new Picker(name, { key: this.prefix + name });
    picker.show([], values);
    return picker.element;
  }
}

/** Adds a run's rows to one side. Runs come newest first, so the first row of a group is its latest. */
function tally(groups, place, run, rows, byCondition) {
  const [items, conditions, answers, reasons] = ["item", "condition", "answer", "other_reason"].map((name) => run.column(name));
  for (const row of rows) {
    const [item, condition, answer] = [items.at(row), byCondition ? conditions.at(row) : null, answers.at(row)];
    if (!groups.has(item)) groups.set(item, new Map());
    const ofItem = groups.get(item);
    if (!ofItem.has(condition)) ofItem.set(condition, { item, condition, sides: [null, null] });
    const side = (ofItem.get(condition).sides[place] ??= { run, row, count: 0, answers: new Map() });
    side.count++;
    if (!answer) continue;
    const name = withReason(answer, reasons.at(row));
    if (!side.answers.has(name)) side.answers.set(name, { answer, other_reason: reasons.at(row), count: 0 });
    side.answers.get(name).count++;
  }
}

/** Answers that tie for commonest all count, so two sides differ only if they share none. */
function differs({ sides }) {
  const [left, right] = sides.map(({ answers }) => {
    const most = [...answers.values()].reduce((top, { count }) => Math.max(top, count), 0);
    return [...answers.keys()].filter((name) => answers.get(name).count === most);
  });
  return left.length > 0 && right.length > 0 && !left.some((name) => right.includes(name));
}

async function sideBySide(study, { item, condition, sides: found }, sides, selections) {
  const halves = found.map(async (side, place) => {
    const title = tag("h3.kicker", clip(sides[place].name, 160));
    if (!side) return tag("div.half", title, tag("p.empty", "No reply to this question."));
    const own = changed(selections[place], condition === null ? { item } : { item, condition });
    const to = (changes, ...text) => link(`${study.about.replies}?${changed(own, changes)}`, text);
    const commonest = [...side.answers].sort(([, a], [, b]) => b.count - a.count).slice(0, MOST_CHIPS);
    const chips = commonest.map(([name, { answer, other_reason, count }]) => to({ answer, other_reason }, chip(name), ` ${number(count)}`));
    const counts = side.count > 1 && tag("p.chips.tally", chips, tag("span", to({}, plural(side.count, "reply", "replies")), ". The latest:"));
    return tag("div.half", title, counts, await replyOf(study.about, side.run, side.row, { dated: true }));
  });
  const heading = await questionHeading(study.about, found.find(Boolean).run, item);
  return tag("section", heading, condition && tag("p.small.muted", clip(condition, 300)), tag("div.sides", await Promise.all(halves)));
}
