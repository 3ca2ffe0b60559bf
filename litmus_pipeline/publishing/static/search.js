// The search page: every word of the query must occur in an entry of the index.
"use strict";

const MOST_RESULTS = 100;
const query = document.getElementById("query");
const searchable = SEARCH_INDEX.map((entry) => [`${entry[0]} ${entry[1]}`.toLowerCase(), entry]);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function result([title, about, path]) {
  const entry = element("div", { className: "entry" });
  entry.append(element("a", { href: `.${path}`, textContent: title }), element("p", { className: "small muted", textContent: about }));
  return entry;
}

function search() {
  const words = wordsOf(query.value);
  const found = words.length ? searchable.filter(([text]) => words.every((word) => text.includes(word))) : [];
  const shown = found.length > MOST_RESULTS ? `; the first ${MOST_RESULTS} are shown` : "";
  document.getElementById("found").textContent = words.length ? `${found.length} found${shown}.` : "";
  document.getElementById("results").replaceChildren(...found.slice(0, MOST_RESULTS).map(([, entry]) => result(entry)));
}

query.value = recall("q");
query.addEventListener("input", () => {
  remember("q", query.value);
  search();
});
search();
