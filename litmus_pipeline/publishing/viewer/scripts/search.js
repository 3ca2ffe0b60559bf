// The search page. Every word and every phrase in quotes must occur; entries with the words in their order come first.

const MOST_RESULTS = 100;
const AROUND = 90; // characters shown on each side of a match

async function searchView(source, root) {
  const field = Object.assign(typed("q"), { id: "query", ariaLabel: "Search this site", placeholder: "Words, or “a phrase”" });
  const [status, ways, results] = [tag("p.small.muted", { role: "status" }), tag("p.small"), tag("div.prose", { id: "results" })];
  field.value = currentQuery().get("q") ?? "";
  root.append(tag("div.finder", { role: "search" }, field, status, results, ways));
  field.focus();
  const { packs, studies } = await unpack(source.index);
  const entries = (await Promise.all(packs.map(unpack))).flat().map(([title, about, path, text]) => {
    return { title, about, path, text, plain: plainly(`${title} ${about} ${text}`) };
  });

  return async () => {
    if (field !== document.activeElement) field.value = currentQuery().get("q") ?? "";
    const terms = termsOf(field.value);
    const found = terms.length ? entries.filter((entry) => hasAll(entry.plain, terms)) : [];
    const inOrder = (entry) => entry.plain.replaceAll('"', "").includes(terms.join(" "));
    const best = [...found.filter(inOrder), ...found.filter((entry) => !inOrder(entry))].slice(0, MOST_RESULTS);
    const hint = "Finds studies, models, versions, questions, findings, articles, and the Method and Data pages.";
    status.textContent = terms.length ? `${number(found.length)} found${found.length > best.length ? `; the first ${MOST_RESULTS} are shown` : ""}.` : hint;
    results.replaceChildren(...best.map((entry) => result(entry, terms)));
    const inReplies = studies.map(([title, path]) => link(`${path}?${new URLSearchParams({ q: field.value })}`, clip(title, 80)));
    ways.replaceChildren(...(terms.length && studies.length ? ["Look for it in the replies of ", ...joined(inReplies)] : []));
  };
}

function result({ title, about, path, text }, terms) {
  const shown = clip(title, 400);
  const unseen = terms.find((term) => !occurs(term, plainly(`${shown} ${about}`)));
  return tag("div.entry", link(path, shown), tag("p.small.muted", about), unseen && tag("p.small", excerpt(`${title} ${text}`, unseen)));
}

/** The words around a match. Making a text plain moves its characters, so the match is found word by word. */
function excerpt(text, term) {
  const words = text.trim().split(/\s+/);
  const plain = words.map(plainly).join(" ");
  const at = Math.max(0, plain.search(patternOf(term)));
  const wordAt = (place) => plain.slice(0, Math.max(0, place)).split(" ").length - 1;
  const [start, end] = [wordAt(at - AROUND), wordAt(at + term.length + AROUND) + 1];
  return clip(`${start ? "… " : ""}${words.slice(start, end).join(" ")}${end < words.length ? " …" : ""}`, 600);
}
