// Which calls a link selects. A selection is a URLSearchParams, written as in pagekit/selection.py.

const OF_A_RUN = { run: "id", edition: "edition", cadence: "cadence" };
const OF_A_CALL = ["item", "model", "route", "model_id", "served_model", "settings", "host", "condition", "turn", "role", "outcome", "answer", "other_reason", "extracted", "withheld", "truncated"];
const IN_ANY_CASE = ["answer", "extracted", "mentions"];
const AT_ONCE = 12;

const isOfACall = (name) => OF_A_CALL.includes(name) || name.startsWith("fact.");
const isFilter = (name) => isOfACall(name) || Object.hasOwn(OF_A_RUN, name) || name.startsWith("question.") || ["since", "until", "call", "q", "mentions", "has"].includes(name);
const namesIn = (selection) => [...new Set(selection.keys())];
const filtersIn = (query) => new URLSearchParams([...query].filter(([name]) => isFilter(name)));

/** The selection with some filters set anew. Null takes a filter off. */
function changed(selection, changes) {
  const next = new URLSearchParams(selection);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) next.delete(name);
    else next.set(name, value);
  }
  return next;
}

/** Whether a run may hold any of the selection, going by its entry in the study's list. */
function mayHold(entry, selection) {
  const allows = (name, value) => !selection.has(name) || selection.getAll(name).includes(value);
  return (
    Object.entries(OF_A_RUN).every(([name, field]) => allows(name, entry[field])) &&
    entry.day >= (selection.get("since") ?? "") &&
    entry.day <= (selection.get("until") || entry.day) &&
    entry.outcomes.some((outcome) => allows("outcome", outcome)) &&
    entry.roles.some((role) => allows("role", role)) &&
    entry.versions.some(([model, served]) => allows("model", model) && allows("served_model", served))
  );
}

/** Each filter that a run's index can settle, as the column that it reads and a test of that column's values. */
function* testsOf(study, selection) {
  for (const name of namesIn(selection)) {
    const fold = (value) => (IN_ANY_CASE.includes(name) ? value.toLowerCase() : value);
    const wanted = selection.getAll(name).map(fold);
    if (isOfACall(name)) yield [name, (value) => wanted.includes(fold(value))];
    if (name === "mentions") yield ["answer", (answer) => fold(answer).split(" | ").some((part) => wanted.includes(part))];
    if (name === "has") for (const column of wanted) yield [column, Boolean];
    if (name.startsWith("question.")) yield ["item", (item) => wanted.includes(study.about.groups.get(name)?.get(item))];
  }
}

async function rowsOf(study, run, selection) {
  let rows = new Uint32Array(run.size).map((_, row) => row);
  for (const [name, test] of testsOf(study, selection)) {
    const column = run.column(name);
    const passes = column.values.map(test);
    if (!passes.every(Boolean)) rows = rows.filter((row) => passes[column.code(row)]);
  }
  if (selection.has("call")) rows = await withIds(run, rows, selection.getAll("call"));
  const terms = termsOf(selection.get("q") ?? "");
  return terms.length && rows.length ? withWords(run, rows, terms) : rows;
}

function withIds(run, rows, ids) {
  const likely = run.hints ? rows.filter((row) => ids.some((id) => run.hints.startsWith(id.slice(0, 4), row * 4))) : rows;
  return keptBy(run, likely, "id", (id) => ids.includes(id));
}

async function withWords(run, rows, terms) {
  const question = await run.wording();
  const missingFrom = (text) => {
    const plain = plainly(text);
    return terms.filter((term) => !occurs(term, plain));
  };
  const [items, models] = [run.column("item"), run.column("model")];
  const notInItem = items.values.map((item) => missingFrom(`${question(item) ?? ""} ${item}`));
  const notInModel = models.values.map(missingFrom);
  const notInText = new Map();
  return keptBy(run, rows, "text", (text, row) => {
    if (!notInText.has(text)) notInText.set(text, missingFrom(text));
    return !notInText.get(text).some((term) => notInItem[items.code(row)].includes(term) && notInModel[models.code(row)].includes(term));
  });
}

/** The rows whose value in a column of the parts passes a test. Only the parts that hold these rows are loaded. */
async function keptBy(run, rows, name, test) {
  const kept = [];
  let part = { end: 0 };
  for (const row of rows) {
    if (row >= part.end) part = await run.partOf(row);
    if (test(part.columns.get(name).at(row - part.start), row)) kept.push(row);
  }
  return Uint32Array.from(kept);
}

/** Yields `{run, rows, done, total}` for each run that may hold some of the selection, in order, loading a few ahead. */
async function* selected(study, selection) {
  const needed = study.runs.filter((entry) => mayHold(entry, selection));
  const ahead = [];
  for (let done = 1; done <= needed.length; done++) {
    for (const entry of needed.slice(done - 1 + ahead.length, done - 1 + AT_ONCE)) {
      ahead.push(openRun(entry).then(async (run) => ({ run, rows: await rowsOf(study, run, selection) })));
      ahead.at(-1).catch(() => {}); // it is reported when its turn comes
    }
    yield { ...(await ahead.shift()), done, total: needed.length };
  }
}
