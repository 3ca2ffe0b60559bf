// Matching words, whatever their case, accents, spacing, or style of quote and dash.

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

const hasAll = (plainText, terms) => terms.every((term) => plainText.includes(term));
