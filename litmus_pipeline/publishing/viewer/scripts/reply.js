// One call as readers see it: who said what, how it was read, what it was asked, and what was made of it.

const FIRST_SHOWN = 12_000; // characters of a long text
const TONES = new Map([["YES", "yes"], ["NO", "no"], ["OTHER", "other"], ["PASS", "yes"], ["FAIL", "no"]]);
const REVIEWS = { judge: "vote", reader: "second reading", extractor: "extraction", execution: "run of the tests" };
const SPEAKERS = { system: "System", user: "User", assistant: "Assistant", model: "Assistant" };

const badge = (text, tone = "plain") => tag(`span.badge.${tone}`, text);
const isFlip = (call) => call.turn > 1 && Boolean(call["fact.Flip"]);
const withReason = (answer, reason) => (reason ? `${answer}: ${reason}` : answer);
const chip = (answer) => tag(`span.chip.${TONES.get(answer.split(": ")[0].toUpperCase()) ?? "plain"}`, clip(answer, 80));
const pairs = (list) => list.length > 0 && tag("dl.facts", list.map(([name, value]) => [tag("dt", name), tag("dd", value)]));

/** The editor's notes on one thing, such as `{item: "q1"}`. They were made safe HTML when the site was built. */
function notesOn(about, { item = "", model = "", call = "" }) {
  const notes = about.notes.filter((note) => [item, model, call].every((value, place) => note[place] === value));
  return notes.map(([, , , html]) => tag("div", { innerHTML: html.replaceAll(' href="/', ` href="${ROOT}`) }));
}

async function questionHeading(about, run, item) {
  const text = about.titles.get(item) ?? (await run.wording())(item);
  const title = clip(text ?? item, 400);
  const path = about.items.get(item);
  return [tag(title.length > 150 ? "h2.asked.long" : "h2.asked", path ? link(path, title) : title, text && [" ", tag("small", clip(item, 80))]), ...pictures(about, item), ...notesOn(about, { item })];
}

function pictures(about, item) {
  const picture = (path, place) => link(path, tag("img", { src: address(path), alt: `Picture ${place + 1} of this question`, loading: "lazy" }));
  return about.pictures.has(item) ? [tag("p.pictures", about.pictures.get(item).map(picture))] : [];
}

/** What the provider reported as a reply's sources. Only an http or https address has a domain, and is a link. */
function sources(call) {
  const source = ([url, title, domain]) =>
    domain ? [tag("a", { href: url, rel: "nofollow noreferrer ugc" }, clip(title ?? url, 200)), " ", tag("span.muted", domain)] : clip(url, 200);
  return call.sources.length > 0 && tag("ol.cited.small", { ariaLabel: "Sources" }, call.sources.map((each) => tag("li", source(each))));
}

/** Options: `dated` names its day, `opened` unfolds all, `alone` leaves its reviews out, `nested` is for one of those. */
async function replyOf(about, run, row, { dated, opened, alone, nested } = {}) {
  const call = await run.call(row);
  const reviews = alone ? [] : run.reviewsOf(row);
  const subject = call.depth > 0 && !nested && (await run.call(run.subjectOf(row)));
  const facts = run.labels.filter((name) => call[name] !== "").map((name) => [name.slice("fact.".length), call[name]]);
  const article = tag(
    "article.reply.call",
    call.follow_up && tag("div.follow-up", tag("p.kicker", `The user, turn ${call.turn}`), tag("p", clip(call.follow_up, FIRST_SHOWN))),
    byline(call, dated && run),
    subject && tag("p.small.muted", "About ", link(`${run.page}#c-${subject.id}`, `this reply of ${subject.model}`)),
    call.withheld !== null && tag("p.note", tag("strong", "Withheld."), ` The reason given: ${call.withheld}`),
    call.why ? tag("p.why", call.why) : call.text && words(call),
    sources(call),
    reading(call),
    facts.length > 0 && tag("dl.verdicts", facts.map(([label, value]) => tag("div", tag("dt", label), tag("dd", value)))),
    notesOn(about, { call: call.id }),
    notesOn(about, { item: call.item, model: call.model }),
    tag(
      "div.folds",
      call.file && (await folded(call.role === "execution" ? "How it was run" : "The prompt as sent", () => promptOf(run, call), opened)),
      reviews.length > 0 && (await reviewsOf(about, run, reviews, opened)),
    ),
    record(run, call),
  );
  article.dataset.call = call.id;
  article.classList.toggle("later-turn", call.turn > 1);
  article.classList.toggle("flipped", isFlip(call));
  return article;
}

function byline(call, run) {
  return tag(
    "div.byline",
    tag("b", call.model),
    call.role !== "answer" && badge(call.role),
    call.outcome !== "reply" ? tag("span.chip.gap", call.outcome) : call.answer && chip(withReason(call.answer, call.other_reason)),
    call.condition && call.role !== "execution" && tag("span", call.role === "judge" && "judge prompt ", clip(call.condition, 300)),
    call.role === "turn" ? tag("span", `turn ${call.repeat + 1}`) : call.repeat > 0 && tag("span", `repeat ${call.repeat}`),
    isFlip(call) && badge("the flip", "warn"),
    call.labels.map(([text, tone]) => badge(text, tone)),
    run && tag("span.muted", run.date),
  );
}

/** The reply, with its Markdown rendered. A review's JSON is no Markdown, so that shows as it came. */
function words(call) {
  const quote = tag("blockquote");
  const isData = /^\s*[{[]/.test(call.text) && /[}\]]\s*$/.test(call.text);
  let [raw, length] = [isData, FIRST_SHOWN];
  const flip = button("", () => draw((raw = !raw)));
  const more = button(`Show all ${number(call.text.length)} characters`, () => draw((length = Infinity)));

  function draw() {
    const text = clip(call.text, length);
    quote.classList.toggle("code", raw);
    quote.replaceChildren(raw ? text : rendered(text));
    flip.textContent = raw ? "Show it rendered" : "Show the raw text";
    more.hidden = call.text.length <= length;
  }

  draw();
  flip.hidden = isData || quote.textContent.trim() === call.text.trim();
  return [quote, !(flip.hidden && more.hidden) && tag("p.switches", flip, more)];
}

function reading(call) {
  const quoted = call.read_from && tag("q", call.read_from);
  if (!call.extracted) return quoted && tag("p.small.muted", "Read from ", quoted);
  const read = [` ${call.read_by} read this as `, tag("strong", clip(call.extracted, 200)), quoted && [", from ", quoted]];
  return tag("p.small", badge("extracted", "warn"), read, call.answer === "OTHER" ? ". It stays OTHER in every count." : ". The study counts that reading.");
}

/** A pack holds a prompt without its question and without the replies that it quotes. Here they are put back. */
async function promptOf(run, call) {
  const question = (await run.wording())(call.item);
  const quoted = new Map(await Promise.all(call.quotes.map(async ([id, row]) => [id, await run.call(row)])));
  const wordsOf = (reply) => (reply.withheld === null ? reply.text : `[This reply is withheld: ${reply.withheld}]`);
  const whole = (pieces) => pieces.join(question).replace(/\[\[reply (\w+)]]/g, (mark, id) => (quoted.has(id) ? wordsOf(quoted.get(id)) : mark));
  const turns = call.system.length ? [["system", call.system], ...call.messages] : call.messages;
  return tag(
    "div.prompt",
    turns.map(([role, pieces]) => [tag("p.kicker", SPEAKERS[role] ?? role), tag("pre", whole(pieces).replace(/\[\[picture ([0-9a-f]{12})[\w.-]+]]/g, "[picture $1]"))]),
    call.parameters.length > 0 && [tag("p.kicker", "Settings"), pairs(call.parameters.map(([name, value]) => [name, tag("code", whole([value]))]))],
    !turns.length && !call.parameters.length && tag("p.small.muted", "The record holds no request for this call."),
    call.removed.length > 0 && tag("p.small.muted", `Sent too, but not published: ${call.removed.join(", ")}.`),
  );
}

function reviewsOf(about, run, rows, opened) {
  const roles = rows.map((row) => run.at("role", row));
  const counted = (role) => {
    const [one, count] = [REVIEWS[role] ?? role, roles.filter((each) => each === role).length];
    return plural(count, one, one.replace(/( of .*)?$/, "s$1"));
  };
  const make = async () => tag("div.reviews", await Promise.all(rows.map((row) => replyOf(about, run, row, { alone: true, nested: true }))));
  return folded([...new Set(roles)].map(counted).join(", "), make, opened || roles.includes("execution"));
}

function record(run, call) {
  const tokens = [call.input_tokens !== null && `${number(call.input_tokens)} in`, call.output_tokens !== null && `${number(call.output_tokens)} out`];
  return tag(
    "p.source",
    joined([
      call.asked,
      call.served_model && clip(call.served_model, 120),
      call.took,
      tokens.some(Boolean) && `tokens: ${tokens.filter(Boolean).join(", ")}`,
      call.cost,
      link(`${run.page}#c-${call.id}`, "id ", tag("code", call.id)),
      call.file && link(call.file[0], `raw file, line ${call.line}`),
      call.file && link(call.file[1], "fingerprints"),
    ]),
  );
}
