// What a reader can take from a chart: a picture, its rows, a frame for another site, and a citation.
"use strict";

const SIMULATED = "Simulated: some or all of the replies behind this chart are made up.";

function wordsAbout(figure) {
  const text = (selector) => figure.querySelector(selector)?.textContent.replace(/\s+/g, " ").trim() ?? "";
  const [page, frame] = [new URL(location.href), new URL(location.href)];
  page.search = frame.search = "";
  frame.searchParams.set("embed", figure.id);
  [page.hash, frame.hash] = [figure.id, ""];
  return {
    title: text("figcaption a"), subtitle: text(".subtitle"), caveat: text(".caveat"), licence: text(".licence"),
    source: text(".credit").replace(/^Source: |\.$/g, ""),
    isSimulated: Boolean(figure.querySelector("figcaption .simulated")),
    page: page.href, frame: frame.href,
  };
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Text that a spreadsheet would run as a formula gets a leading apostrophe, as in the site's other downloads.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const isRisky = /^([\s\p{Z}\p{C}]*[=+\-@＝＋－＠]|[\t\r])/u.test(value) && !/^[+-]?\d+(\.\d+)?$/.test(value);
  return `"${isRisky ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

// A ledger question's history is too long for its page to hold twice, so its rows are read from its marks.
function historyRows(figure, spec) {
  const models = all(".values tbody a", figure).map((link) => link.textContent);
  const isDaily = spec.layout.meta === "days";
  const marks = spec.data.flatMap((trace, number) => trace.y.flatMap((y, at) => (y === null ? [] : [[...periodOf(spec, number, at), ...(isDaily ? [trace.name] : trace.customdata[at])]])));
  const head = ["model", "first_day", "last_day", ...(isDaily ? ["said"] : ["yes", "replies", "yes_low", "yes_high"])];
  return [head, ...marks.sort().map(([row, ...rest]) => [models[row], ...rest])];
}

function saveRows({ figure, spec }) {
  const { title, subtitle, source, licence, isSimulated, page } = wordsAbout(figure);
  const [head, ...rows] = spec.layout.meta ? historyRows(figure, spec) : spec.rows;
  const added = { chart: title, ...(subtitle && { about: subtitle }), ...(isSimulated && !head.includes("simulated") && { note: SIMULATED }), source, licence: licence || "not stated", url: page };
  const lines = [[...head, ...Object.keys(added)], ...rows.map((row) => [...row, ...Object.values(added)])];
  const text = lines.map((line) => `${line.map(csvCell).join(",")}\r\n`).join("");
  save(new Blob(["\ufeff", text], { type: "text/csv" }), `${figure.id}.csv`);
}

// Breaks between words, and inside one that is longer than a line.
function linesOf(text, font, width) {
  ruler.font = font;
  const fits = (line) => ruler.measureText(line.trimEnd()).width <= width;
  const lines = [""];
  for (const piece of text.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (fits(lines.at(-1) + piece)) lines.push(lines.pop() + piece);
    else lines.push(piece);
  }
  return text ? lines : [];
}

async function savePicture({ figure, spec }) {
  const [width, margin, scale] = [900, 24, 2];
  const stage = element("div", { style: "position:fixed;left:0;top:0;visibility:hidden" });
  document.body.append(stage);
  await render(stage, spec, width);
  const height = stage.layout.height;
  const plot = element("img", { src: await Plotly.toImage(stage, { format: "png", width, height, scale }) });
  Plotly.purge(stage);
  stage.remove();
  await plot.decode();

  const about = wordsAbout(figure);
  const block = (text, size, colour, weight = 400, family = "--sans") => {
    const font = `${weight} ${size}px ${variable(family)}`;
    return linesOf(text, font, width).map((line) => ({ line, font, colour: variable(colour), height: size * 1.45 }));
  };
  const parts = [
    ...block(about.title, 24, "--ink", 600, "--serif"),
    ...block(about.subtitle, 15, "--muted"),
    ...block(about.isSimulated ? SIMULATED : "", 15, "--no", 600),
    { height: height + 12 },
    ...block(about.caveat, 13, "--muted"),
    ...block(`Source: ${about.source}. Licence: ${about.licence || "not stated"}.`, 13, "--ink"),
    ...block(about.page, 12, "--muted"),
  ];
  const whole = parts.reduce((sum, part) => sum + part.height, 2 * margin);
  const canvas = element("canvas", { width: (width + 2 * margin) * scale, height: Math.ceil(whole * scale) });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: variable("--card"), textBaseline: "top" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  let top = margin;
  for (const part of parts) {
    if (part.font) Object.assign(pen, { font: part.font, fillStyle: part.colour }).fillText(part.line, margin, top);
    else pen.drawImage(plot, margin, top + 6, width, height);
    top += part.height;
  }
  canvas.toBlob((blob) => save(blob, `${figure.id}.png`));
}

function embedding(figure) {
  const { title, page, frame } = wordsAbout(figure);
  // Enough for a frame as narrow as a phone, where names stand above their rows and the words take more lines.
  const { layout } = JSON.parse(figure.querySelector("script").textContent);
  const letters = all("figcaption, .caveat, .credit", figure).reduce((sum, part) => sum + part.textContent.length, 0);
  const height = Math.ceil(layout.height + 28 * (layout.yaxis?.ticktext?.length ?? 0) + letters / 2 + 230);
  const iframe = element("iframe", { src: frame, title, width: "100%", height, loading: "lazy", style: "border:0" });
  const id = figure.dataset.chart;
  return { "A link to this chart": page, "To embed it in another site": iframe.outerHTML, ...(id && { "Its id, for this lab's articles": id }) };
}

function citation(figure) {
  const { title, subtitle, source, licence, isSimulated, page } = wordsAbout(figure);
  const today = new Date().toLocaleDateString("en-GB", { dateStyle: "medium" });
  const named = `“${title}”${subtitle && ` (${subtitle})`}${isSimulated ? ", simulated" : ""}`;
  return { "To cite this chart": `${named}. ${source}. Retrieved on ${today} from ${page} Head of the log: ${BUILD.head}.${licence && ` Licence: ${licence}.`}` };
}

function addSharing(chart) {
  const snippets = element("div", { className: "snippets" });
  const button = (text, onclick, ariaExpanded = null) => element("button", { className: "button", onclick, ariaExpanded }, text);

  function snippet([label, value]) {
    const box = element("textarea", { value, readOnly: true, rows: 3, onfocus: () => box.select() });
    return element("div", {}, element("label", {}, label, box), copyButton(() => value));
  }

  const opener = (text, write) =>
    button(text, ({ target }) => {
      const opens = target.ariaExpanded === "false";
      for (const each of all("[aria-expanded]", bar)) each.ariaExpanded = String(opens && each === target);
      snippets.replaceChildren(...(opens ? Object.entries(write(chart.figure)).map(snippet) : []));
    }, "false");

  const bar = element("div", { className: "sharing" },
    button("Save picture", () => savePicture(chart)), button("Download CSV", () => saveRows(chart)),
    opener("Embed", embedding), opener("Cite", citation));
  chart.figure.append(bar, snippets);
}
