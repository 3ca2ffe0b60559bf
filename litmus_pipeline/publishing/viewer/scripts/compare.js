// Two sides, compared: what the study's test found, and then the questions that make the difference, largest first.
// Every figure comes from the packs of `comparisons.py`. Selections that no test covers only show their latest replies.

const QUESTIONS_PER_PAGE = 10;
const SIDES = [["a.", "Left"], ["b.", "Right"]];
const OF_A_SIDE = ["model", "route", "condition", "edition", "turn"];
const loadEdition = remembered(unpack);
const isOfQuestions = (name) => name === "item" || name.startsWith("question.");

function compareView(study, root) {
  const filters = new Filters(study, study.measured ? ["item"] : ["item", "condition", "edition"]);
  const sides = SIDES.map(([prefix, title]) => new Side(study, prefix, title));
  const differing = tag("input", { type: "checkbox", onchange: () => choose({ differ: differing.checked ? "1" : null }) });
  const [verdict, status, results, below] = [tag("div.tested"), tag("p.found", { role: "status", tabIndex: -1 }), tag("div.results"), tag("div")];
  const [one, many] = study.measured?.unit ?? ["question", "questions"];
  filters.more.before(tag("label.toggle", differing, "Only where they differ"));
  root.append(tag("div.sides.pickers", sides.map((side) => side.element)), verdict, filters.element, tag("div.summary", status), results, below);

  return async (isCurrent) => {
    const query = await withBothSides(study, currentQuery());
    const chosen = await Promise.all(sides.map((side) => side.read(query)));
    if (!isCurrent()) return;
    const isMeasured = chosen.every((side) => side.measured);
    const byCondition = !isMeasured && !SIDES.some(([prefix]) => query.has(`${prefix}condition`));
    const groups = new Map();
    filters.show(filtersIn(query));
    differing.checked = query.has("differ");
    for (const element of [results, below]) element.replaceChildren();
    verdict.replaceChildren(...testOf(study, chosen, query));

    for (const [place, side] of chosen.entries()) {
      side.selection = isMeasured ? side.measured.selection : side.selection;
      for await (const { run, rows, done, total } of selected(study, side.selection)) {
        await filters.learn(run);
        if (!isCurrent()) return;
        noteLatest(groups, place, run, rows, byCondition);
        status.replaceChildren(tag("span", { ariaHidden: "true" }, `Reading side ${place + 1} of 2: ${number(done)} of ${plural(total, "run")}…`));
      }
    }
    const every = [...groups.values()];
    for (const group of every) group.results = isMeasured ? chosen.map((side) => side.measured.results.get(group.item)) : [];
    const shared = every.filter((group) => [...group.latest, ...group.results].every(Boolean));
    for (const group of shared) group.gap = isMeasured ? gapOf(group.results) : Number(latestDiffer(group));
    const unlike = shared.filter((group) => group.gap).sort((a, b) => b.gap - a.gap);
    const shown = query.has("differ") ? unlike : [...unlike, ...shared.filter((group) => !group.gap)];
    const last = Math.max(1, Math.ceil(shown.length / QUESTIONS_PER_PAGE));
    const page = Math.min(pageIn(query), last);
    const onPage = shown.slice((page - 1) * QUESTIONS_PER_PAGE, page * QUESTIONS_PER_PAGE);
    const sections = await Promise.all(onPage.map((group) => sideBySide(study, group, chosen)));
    if (!isCurrent()) return;

    const count = (some) => new Set(some.map((group) => group.item)).size;
    const total = tag("strong", plural(count(shown), one, many));
    total.dataset.count = count(shown);
    const hasAnswers = shared.some((group) => group.latest.every(answerOf));
    const spansRuns = shared.some((group) => group.latest.some((side) => side.isRepeated));
    const differ = isMeasured && (unlike.length ? `. They differ on ${number(count(unlike))}, largest first` : ". They differ on none");
    const latest = hasAnswers && (!isMeasured || spansRuns) && `. Their latest answers differ on ${number(count(shared.filter(latestDiffer)))}`;
    status.replaceChildren(total, ...[!query.has("differ") && " that both have", differ, latest, "."].filter(Boolean));
    filters.show(filtersIn(query));
    results.replaceChildren(...sections);
    below.replaceChildren(pager(query, page, last));
  };
}

/** A side that the address leaves open gets a model that the other does not have; a lone model, its last two versions. */
async function withBothSides(study, query) {
  const ranked = study.measured ? (await loadEdition(Object.values(study.measured.packs).at(-1))).sides.map((side) => side.model) : [];
  const models = [...new Set([...ranked, ...study.runs.flatMap((entry) => entry.contestants)])];
  const versions = [...new Set(study.runs.flatMap((entry) => entry.versions.filter(([model, served]) => served && model === models[0]).map(([, served]) => served)))];
  for (const [place, [prefix]] of SIDES.entries()) {
    if (namesIn(query).some((name) => name.startsWith(prefix))) continue;
    const model = models.find((each) => !SIDES.some(([other]) => query.get(`${other}model`) === each)) ?? models[0];
    if (model !== undefined && !query.has("model")) query.set(`${prefix}model`, model);
    if (models.length === 1 && versions.length > 1) query.set(`${prefix}served_model`, versions[1 - place]);
  }
  history.replaceState(null, "", withQuery(query) + location.hash);
  return query;
}

class Side {
  constructor(study, prefix, title) {
    Object.assign(this, { study, prefix, title, others: tag("span.choices") });
    const picker = (name, options) => new Picker(name, { key: prefix + name, ...options });
    this.pickers = {
      model: picker("model", { any: "Choose", clears: ["served_model", "model_id", "route"].map((name) => prefix + name), always: true }),
      served_model: picker("served_model", { any: study.measured ? "Current" : "All" }),
      condition: picker("condition", { any: "Choose" }),
      edition: picker("edition", { any: "Latest" }),
    };
    this.element = tag("fieldset.controls", tag("legend", title), Object.values(this.pickers).map((each) => each.element), this.others);
  }

  /** Sets the pickers from the address, and says what this side is. Its own filters outrank the shared ones. */
  async read(query) {
    const { study, pickers } = this;
    const own = filtersIn([...query].filter(([name]) => name.startsWith(this.prefix)).map(([name, value]) => [name.slice(2), value]));
    const selection = new URLSearchParams([...own, ...[...filtersIn(query)].filter(([name]) => !own.has(name))]);
    const editions = Object.keys(study.measured?.packs ?? {});
    const address = study.measured?.packs[selection.get("edition") ?? editions.at(-1)];
    const pack = address ? await loadEdition(address) : { sides: [] };
    const measured = measuredSide(pack, selection);
    const conditions = new Map(pack.sides.map((side) => [side.condition, side.name]));
    const versions = study.runs.flatMap((entry) => entry.versions).filter(([model, served]) => served && selection.getAll("model").includes(model));
    pickers.model.show(new Set(study.runs.flatMap((entry) => entry.contestants)), selection.getAll("model"));
    pickers.served_model.show(new Set(versions.map(([, served]) => served)), own.getAll("served_model"));
    const condition = conditions.size < 2 && measured ? [] : measured ? [measured.condition] : own.getAll("condition");
    pickers.condition.show(conditions.keys(), condition, (value) => conditions.get(value) ?? value);
    pickers.edition.show(editions, editions.length < 2 ? [] : own.getAll("edition"), editionName(study));
    const others = namesIn(own).filter((name) => !(name in pickers) && !(measured && name === "route"));
    this.others.replaceChildren(...others.map((name) => this.other(name, own.getAll(name))));

    const details = measured
      ? [conditions.size > 1 && measured.name, editions.length > 1 && editionName(study)(measured.edition)]
      : [...own].filter(([name]) => name !== "model").map(([name, value]) => `${labelOf(name).toLowerCase()} ${value || "(none)"}`);
    const name = [...selection.getAll("model"), ...details].filter(Boolean).join(" · ") || this.title;
    // A model's votes as a judge are compared only if the link asks for them.
    if (!selection.has("role")) for (const role of new Set(study.runs.flatMap((entry) => entry.own_roles))) selection.append("role", role);
    if (!selection.has("outcome")) selection.set("outcome", "reply");
    return { name, selection, measured };
  }

  other(name, values) {
    const picker = new Picker(name, { key: this.prefix + name });
    picker.show([], values);
    return picker.element;
  }
}

/** The row of `estimates` that a selection names, with its result on each question. Any further filter names none. */
function measuredSide(pack, selection) {
  const names = namesIn(selection).filter((name) => !isOfQuestions(name));
  if (!names.includes("model") || names.some((name) => !OF_A_SIDE.includes(name) || selection.getAll(name).length > 1)) return null;
  const side = pack.sides.find((each) => names.every((name) => String(each[name]) === selection.get(name)));
  return side && {
    ...side, pack,
    key: JSON.stringify(OF_A_SIDE.map((name) => side[name])),
    selection: new URLSearchParams([...new URLSearchParams(side.query), ...[...selection].filter(([name]) => isOfQuestions(name))]),
    results: new Map(side.places.map((place, at) => [pack.items[place], { total: side.totals[at], replies: side.replies[at] }])),
  };
}

/** What the table `comparisons` says of two sides, for the whole study or for the one group of questions that is chosen. */
function testOf(study, [left, right], query) {
  const untested = (why) => [tag("p.small.muted", why)];
  if (!left.measured || !right.measured) return untested("No test covers these two selections. Each question shows their latest replies, those that differ first.");
  const groups = [...query].filter(([name]) => name.startsWith("question.")).map(([name, value]) => [name.slice("question.".length), value]);
  const [column, value] = groups.length === 1 ? groups[0] : ["", ""];
  const wanted = String([left.measured.key, right.measured.key].sort());
  const isWanted = (test) => test[2] === column && test[3] === value && String([JSON.stringify(test[0]), JSON.stringify(test[1])].sort()) === wanted;
  const test = left.measured.pack.tests.find(isWanted) ?? right.measured.pack.tests.find(isWanted);
  if (!test) return untested("These two are not tested against each other. A test needs shared questions, and sides that differ in one thing and may be ranked together.");
  const scope = column ? ` Only where ${column} is ${value || "empty"}.` : (groups.length > 0 || query.has("item")) && " This is for all questions, not only those below.";
  return [tag("p.finding-line", test[4]), tag("p.small.muted", test[5], scope)];
}

/** Notes each question's latest reply on one side. Runs come newest first, and a run's repeats in their order. */
function noteLatest(groups, place, run, rows, byCondition) {
  for (const row of rows) {
    const [item, condition] = [run.at("item", row), byCondition ? run.at("condition", row) : null];
    const key = JSON.stringify([item, condition]);
    if (!groups.has(key)) groups.set(key, { item, condition, latest: [null, null] });
    const latest = (groups.get(key).latest[place] ??= { run });
    if (latest.run === run) latest.row = row;
    else latest.isRepeated = true;
  }
}

const answerOf = ({ run, row }) => run.at("answer", row).toLowerCase();
const latestDiffer = ({ latest }) => latest.every(answerOf) && answerOf(latest[0]) !== answerOf(latest[1]);
const gapOf = ([left, right]) => Number(Math.abs(left.total / left.replies - right.total / right.replies).toFixed(6));

async function sideBySide(study, { item, condition, latest, results }, sides) {
  const halves = sides.map(async (side, place) => {
    const own = changed(side.selection, condition === null ? { item } : { item, condition });
    const all = (text) => link(`${study.about.replies}?${own}`, text);
    const { total, replies } = results[place] ?? {};
    const shifts = replies ? side.measured.pack.shifts.filter((each) => each[0] === item && each[1] === side.measured.model) : [];
    const figure = !replies ? [all("All its replies")]
      : replies === 1 ? [tag("strong", study.measured.is_share ? `${Math.round(100 * total)}%` : number(total)), ". ", all("Its replies")]
      : study.measured.is_share ? [tag("strong", number(total)), " of ", all(plural(replies, "reply", "replies"))]
      : [tag("strong", (total / replies).toLocaleString("en", { maximumFractionDigits: 2 })), " over ", all(plural(replies, "reply", "replies"))];
    const label = replies && `${study.measured.label.replace(/^./, (first) => first.toUpperCase())}: `;
    const result = tag("p.tally", label, figure, shifts.map((each) => `. It shifted on ${each[2]}`), replies === 1 ? "." : ". The latest:");
    return tag("div.half", tag("h3.kicker", clip(side.name, 160)), result, await replyOf(study.about, latest[place].run, latest[place].row, { dated: true }));
  });
  const heading = await questionHeading(study.about, latest[0].run, item);
  return tag("section", heading, condition && tag("p.small.muted", clip(condition, 300)), tag("div.sides", await Promise.all(halves)));
}
