// A model's Markdown, by the same rules as pagekit/reply_markdown.py: HTML stays text, and nothing is loaded.

let parser;

function makeParser() {
  const made = markdownit({ html: false, breaks: true }).disable("image");
  made.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);
  Object.assign(made.renderer.rules, {
    heading_open: () => '<p class="heading">',
    heading_close: () => "</p>",
    table_open: () => '<div class="scroll" tabindex="0" role="group" aria-label="A table in the reply"><table>',
    table_close: () => "</table></div>",
  });
  return made;
}

function rendered(source) {
  parser ??= makeParser();
  const element = tag("div.markdown", { innerHTML: parser.render(source) });
  for (const anchor of element.querySelectorAll("a")) anchor.rel = "nofollow noreferrer ugc";
  return element;
}
