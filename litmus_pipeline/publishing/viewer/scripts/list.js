// A selection of calls, newest run first. The first page shows while older runs are still being counted.

const CALLS_PER_PAGE = 25;
const LIST_FILTERS = ["model", "served_model", "item", "condition", "answer", "other_reason", "outcome", "role", "route", "edition", "withheld", "truncated"];

function listView(study, root) {
  const filters = new Filters(study, LIST_FILTERS);
  const [status, ways, results, below] = [tag("p.found", { role: "status", tabIndex: -1 }), tag("p.ways"), tag("div.results"), tag("div")];
  root.append(filters.element, tag("div.summary", status, ways), results, below);

  let isFirst = true;
  return async (isCurrent) => {
    const query = queryOfTheAddress();
    const selection = filtersIn(query);
    const found = [];
    const onPage = [];
    let [count, replies, page, shown] = [0, 0, pageIn(query), Promise.resolve()];
    filters.element.hidden = selection.has("call") && namesIn(selection).length === 1;
    filters.show(selection);
    for (const element of [ways, below]) element.replaceChildren();
    results.replaceChildren(tag("div", selection.getAll("model").map((model) => notesOn(study.about, { model }))));

    /** Adds what has been found of the page since the last time. The counting does not wait for it. */
    function showMore() {
      for (const call of slice(found, (page - 1) * CALLS_PER_PAGE).slice(onPage.length)) {
        shown = Promise.all([entryOf(study, call, onPage.at(-1), selection), shown]).then(([entry]) => isCurrent() && results.append(...entry));
        shown.catch(() => {}); // it is reported at the end
        onPage.push(call);
      }
    }

    for await (const { run, rows, done, total } of selected(study, selection)) {
      await filters.learn(run);
      if (!isCurrent()) return;
      if (done === 1) filters.show(selection);
      if (rows.length) found.push({ run, rows });
      count += rows.length;
      replies += repliesAmong(run, rows);
      status.replaceChildren(tag("span", { ariaHidden: "true" }, `At least ${number(count)} so far, in ${number(done)} of ${plural(total, "run")}…`));
      if (onPage.length < CALLS_PER_PAGE) showMore();
    }
    const last = Math.max(1, Math.ceil(count / CALLS_PER_PAGE));
    page = Math.min(page, last);
    showMore();
    await shown;
    if (!isCurrent()) return;
    filters.show(selection);
    status.replaceChildren(...counted(count, replies, study.list ? found.length : 0));
    ways.replaceChildren(...waysOn(study, selection, found).filter(Boolean));
    below.replaceChildren(pager(query, page, last));
    // On a run's page the calls lie below its heading and totals, and a link to some of them promises those.
    if (location.hash.startsWith("#c-") || (isFirst && !location.hash && namesIn(selection).length)) root.scrollIntoView();
    isFirst = false;
  };
}

/** The filters in the address. `#c-ID` selects one call. */
function queryOfTheAddress() {
  return location.hash.startsWith("#c-") ? new URLSearchParams({ call: location.hash.slice("#c-".length) }) : currentQuery();
}

function repliesAmong(run, rows) {
  const outcome = run.column("outcome");
  const reply = outcome.values.indexOf("reply");
  return rows.reduce((sum, row) => sum + (outcome.code(row) === reply), 0);
}

function counted(count, replies, runs) {
  const total = tag("strong", count === replies ? plural(count, "reply", "replies") : plural(count, "call"));
  total.dataset.count = count;
  const without = count > replies && `: ${plural(replies, "reply", "replies")}, and ${number(count - replies)} without one`;
  return [total, runs > 1 && ` in ${number(runs)} runs`, without, !count && ". Nothing matches this selection."].filter(Boolean);
}

/** One page of what was found, as `{run, rows, place}`. */
function slice(found, start) {
  const calls = [];
  for (const { run, rows } of found) {
    for (; start < rows.length && calls.length < CALLS_PER_PAGE; start++) calls.push({ run, rows, place: start });
    start = Math.max(0, start - rows.length);
  }
  return calls;
}

/** A call, below its question unless the call `before` it has the same. */
async function entryOf(study, call, before, selection) {
  const itemOf = ({ run, rows, place }) => run.at("item", rows[place]);
  const textOf = async (each) => (await each.run.wording())(itemOf(each));
  const { run, rows, place } = call;
  const row = rows[place];
  const isNew = !before || itemOf(before) !== itemOf(call) || (await textOf(before)) !== (await textOf(call));
  // Reviews that are all in the selection follow their reply in the list, and need not stand inside it too.
  const reviews = run.reviewsOf(row).length;
  const options = { dated: Boolean(study.list), opened: selection.getAll("call").length === 1, alone: rows[place + reviews] === row + reviews };
  const reply = await replyOf(study.about, run, row, options);
  reply.id = `c-${reply.dataset.call}`;
  reply.classList.toggle("indented", run.at("depth", row) > 0 && rows.includes(run.subjectOf(row)));
  return isNew ? [...(await questionHeading(study.about, run, itemOf(call))), reply] : [reply];
}

/** Where a reader may want to go from this selection. */
function waysOn(study, selection, found) {
  const some = (...names) => new URLSearchParams([...selection].filter(([name]) => names.includes(name)));
  if (selection.has("call") && found.length) {
    const item = found[0].run.at("item", found[0].rows[0]);
    return [jump(new URLSearchParams({ item }), "All calls on this question"), jump("", study.list ? "All calls" : "The whole run")];
  }
  const sides = changed(some("item", "edition", "condition", "since", "until"), { "a.model": selection.get("model") });
  return [
    namesIn(selection).length > 0 && jump("", "Clear the filters"),
    !study.list && link(`${study.about.replies}?${changed(selection, { run: null, call: null })}`, "The same in all runs"),
    link(`${study.about.compare}?${sides}`, "Compare two models"),
  ];
}
