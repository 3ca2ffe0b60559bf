// A ledger question's two charts, made from the months that `kinds/ledger/days.py` describes.
"use strict";

// In the order of a month's numbers: the name, colour and symbol of each way in which an ask can end.
const ENDINGS = [
  ["YES", "yes", "circle"], ["NO", "no", "x"],
  ["OTHER: refused", "other", "diamond"], ["OTHER: cut off", "other", "triangle-right"],
  ["OTHER: empty", "other", "diamond-open"], ["OTHER: unreadable", "other", "star"],
  ["error", "gap", "circle-open"], ["unsent", "gap", "square-open"],
];
const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const monthName = (iso) => `${MONTH_NAMES[iso.slice(5, 7) - 1]} ${iso.slice(0, 4)}`;
const dayName = (iso) => `${Number(iso.slice(8, 10))} ${monthName(iso)}`;
const asText = (text) => text.replace(/[&<>]|%\{/g, (found) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;", "%{": "%&#123;" })[found]);
const distinct = (values) => [...new Set(values)];

const monthScripts = new Map(); // by address: the promise of its rows
const monthRows = new Map();

// Each script of earlier months calls this.
function addMonth(month, rows) {
  monthRows.set(document.currentScript.src, rows.map(([item, model, route, ...rest]) => [item, [model, route, month, ...rest]]));
}

// The question's rows for these months. Those that its page does not hold are loaded.
async function monthsOf({ item, months, earlier = [], folder }, wanted) {
  const addresses = earlier.filter((month) => wanted.includes(month)).map((month) => inSite(`${folder}${month}.js`));
  for (const address of addresses) if (!monthScripts.has(address)) monthScripts.set(address, load(address));
  await Promise.all(addresses.map((address) => monthScripts.get(address)));
  const loaded = addresses.flatMap((address) => monthRows.get(address)).filter(([own]) => own === item).map(([, row]) => row);
  const rows = [...loaded, ...months].filter((row) => wanted.includes(row[2]));
  const isAmbiguous = (model, route) => rows.some((row) => row[0] === model && row[1] !== route);
  return rows.map(([model, route, month, yes, replies, versions, days]) => {
    const name = isAmbiguous(model, route) ? `${model} (${route})` : model;
    return { model, route, name, month, yes, replies, versions, days };
  });
}

const narrowed = (replies, { model, route }, filters) => `${replies}&${new URLSearchParams({ model, route, ...filters })}`;

function dateAxis(days, tickformat, most) {
  const every = Math.ceil(days.length / most);
  return { type: "date", tickformat, showgrid: false, tickvals: days.filter((_, at) => at % every === 0) };
}

function dayByDay(months, replies) {
  const names = distinct(months.map((row) => row.name)).sort();
  const marks = months.flatMap((row) =>
    Array.from({ length: 31 }, (_, bit) => {
      const day = `${row.month}-${String(bit + 1).padStart(2, "0")}`;
      const endings = ENDINGS.filter((_, which) => (row.days[which] >> bit) & 1);
      const href = narrowed(replies, row, { since: day, until: day });
      return endings.map((ending, at) => ({ ...row, day, ending, href, rise: at - (endings.length - 1) / 2 }));
    }).flat(),
  );
  const days = distinct(marks.map((mark) => mark.day)).sort();
  const height = 38 + 28 * Math.max(...marks.map((mark) => mark.rise)); // of a row, in which marks stand 14 pixels apart
  const data = ENDINGS.map((ending) => [ending, marks.filter((mark) => mark.ending === ending)])
    .filter(([, own]) => own.length)
    .map(([[name, tone, symbol], own]) => ({
      name, mode: "markers", meta: "strip", hoverinfo: "text", marker: { color: `var(--${tone})`, symbol, size: 12 },
      x: own.map((mark) => mark.day),
      y: own.map((mark) => names.indexOf(mark.name) + (mark.rise * 14) / height),
      hovertext: own.map((mark) => [asText(mark.name), dayName(mark.day), name].join("<br>")),
      customdata: own.map((mark) => mark.href),
    }));
  const ticktext = names.map((name) => (name.match(/.{1,26}/gu) ?? []).slice(0, 2).map(asText).join("<br>"));
  const yaxis = { tickvals: [...names.keys()], ticktext, range: [names.length - 0.5, -0.5] };
  const cell = (day, name) => {
    const own = marks.filter((mark) => mark.day === day && mark.name === name);
    return own.length ? [own.map((mark) => mark.ending[0]).join(", "), own[0].href] : ["–"];
  };
  const xaxis = days.length > 5 ? { type: "date", tickformat: "%-d %b<br>%Y", showgrid: false, nticks: 8 } : dateAxis(days, "%-d %b<br>%Y", 5);
  return {
    data,
    layout: { xaxis, yaxis, showlegend: true, height: 100 + height * names.length },
    rows: [["model", "route", "day", "said"], ...marks.map((mark) => [mark.model, mark.route, mark.day, mark.ending[0]])],
    table: [["Date", ...names], ...days.reverse().map((day) => [[dayName(day)], ...names.map((name) => cell(day, name))])],
  };
}

function monthByMonth(rows, replies) {
  const names = distinct(rows.map((row) => row.name)).sort();
  const months = distinct(rows.map((row) => row.month)).sort();
  const drawn = rows.filter((row) => row.versions === 1);
  const find = (name, month) => drawn.find((row) => row.name === name && row.month === month);
  const share = (row) => `${row.yes} of ${row.replies} (${Math.round((100 * row.yes) / row.replies)}%)`;
  const lastDay = (month) => new Date(Date.UTC(month.slice(0, 4), month.slice(5), 0)).toISOString().slice(0, 10);
  const href = (row) => narrowed(replies, row, { since: `${row.month}-01`, until: lastDay(row.month), ...(row.yes ? { answer: "YES" } : { outcome: "reply" }) });
  const data = names.map((name, at) => {
    const own = months.map((month) => find(name, month));
    return {
      name: asText(name), mode: "lines+markers", hoverinfo: "text",
      line: { color: `var(--c${(at % 8) + 1})`, width: 2, dash: ["solid", "dash", "dot", "dashdot"][at % 4] },
      marker: { symbol: ["circle", "square", "diamond", "triangle-up", "cross"][at % 5], size: 8 },
      x: months.map((month) => `${month}-01`),
      y: own.map((row) => (row ? row.yes / row.replies : null)),
      hovertext: own.map((row) => (row ? [asText(name), monthName(row.month), share(row)].join("<br>") : "")),
      customdata: own.map((row) => (row ? href(row) : "")),
    };
  });
  const yaxis = { title: { text: "Replies that said YES" }, tickformat: ".0%", range: [-0.02, 1.02] };
  const cell = (row) => (row ? [share(row), href(row)] : ["–"]);
  return {
    data,
    layout: { xaxis: dateAxis(data[0].x, "%b<br>%Y", 6), yaxis, showlegend: true, scattermode: "group", height: 380 },
    rows: [["model", "route", "month", "yes", "replies"], ...drawn.map((row) => [row.model, row.route, row.month, row.yes, row.replies])],
    table: [["Month", ...names], ...months.map((month) => [[monthName(month)], ...names.map((name) => cell(find(name, month)))])],
  };
}

function showValues(figure, [head, ...body]) {
  const cell = ([text, path]) => element("td", { className: "nowrap" }, path ? element("a", { href: inSite(path) }, text) : text);
  figure.querySelector("thead tr").replaceChildren(...head.map((text) => element("th", { scope: "col" }, text)));
  figure.querySelector("tbody").replaceChildren(...body.map((cells) => element("tr", {}, ...cells.map(cell))));
}

// Turns the chart's months into a figure. The days are shown two months at a time, which a menu chooses.
async function ledgerChart(chart, redraw) {
  const { figure, spec: given } = chart;
  const months = distinct([...(given.earlier ?? []), ...given.months.map((row) => row[2])]).sort();
  const failed = element("p", { className: "note warn", role: "alert", hidden: true }, "The earlier months could not be loaded, so the latest are shown.");
  figure.querySelector(".plot").before(failed);

  async function show(wanted) {
    failed.hidden = true;
    const rows = await monthsOf(given, wanted).catch(() => {
      failed.hidden = false;
      return monthsOf(given, months.slice(-2));
    });
    const { table, ...spec } = (given.draw === "days" ? dayByDay : monthByMonth)(rows, given.replies);
    chart.spec = spec;
    showValues(figure, table);
  }

  if (given.draw !== "days" || months.length <= 2) return show(months);
  const periods = [];
  for (let end = months.length; end > 0; end -= 2) periods.push(months.slice(Math.max(0, end - 2), end));
  const key = `${figure.id}.period`;
  const menu = element("select", {}, ...periods.map((period) => new Option(period.map(monthName).join(" and "), period.at(-1))));
  menu.selectedIndex = Math.max(0, periods.findIndex((period) => period.includes(recall(key))));
  menu.addEventListener("input", () => {
    remember(key, menu.selectedIndex ? menu.value : "");
    show(periods[menu.selectedIndex]).then(redraw);
  });
  failed.before(element("div", { className: "controls" }, element("label", {}, "Period ", menu)));
  await show(periods[menu.selectedIndex]);
}
