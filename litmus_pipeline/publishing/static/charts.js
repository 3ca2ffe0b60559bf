// Draws each Plotly figure in the page's colours, and again when its width or the theme changes.
"use strict";

function variable(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

// A figure has the light theme's colours. Each becomes the present value of the stylesheet's variable for it.
const VARIABLES = Object.fromEntries(Object.entries(BUILD.colours).map(([name, colour]) => [colour, `--${name}`]));
const inPageColours = (key, value) => (key.endsWith("color") && value in VARIABLES ? variable(VARIABLES[value]) : value);

// On a phone, names beside the rows would leave no room for the data, so each goes above its row.
function namesAbove(data, layout, width) {
  const names = layout.yaxis.ticktext;
  if (!names) return;
  const lines = names.map((name) => name.replaceAll("<br>", " ")).map((line, at) => (textWidth(line, 11) > width - 30 ? names[at] : line));
  const above = lines.some((line) => line.includes("<br>")) ? 34 : 20;
  layout.height += (above - 6) * names.length;
  const row = (layout.height - 80) / names.length;
  const squeeze = (row - above) / row;
  const squeezed = (y, middle = Math.round(y)) => middle + (y - middle) * squeeze;
  for (const trace of data) Object.assign(trace, { y: trace.y?.map((y) => squeezed(y)) }, trace.width && { width: trace.width * squeeze });
  for (const shape of layout.shapes?.filter(({ yref }) => yref === "y") ?? []) {
    [shape.y0, shape.y1] = [shape.y0, shape.y1].map((y) => squeezed(y, (shape.y0 + shape.y1) / 2));
  }
  layout.yaxis.showticklabels = false;
  layout.yaxis.range = [names.length - 0.5, -0.5 - above / row / 2];
  const place = { xref: "paper", x: 0, xanchor: "left", yanchor: "top", align: "left", showarrow: false, borderpad: 0, bgcolor: variable("--card") };
  layout.annotations = lines.map((text, at) => ({ ...place, text, y: at - 0.5 - above / row / 2 + 6 / row }));
}

const ruler = element("canvas").getContext("2d");
function textWidth(text, size) {
  ruler.font = `${size}px ${variable("--sans")}`;
  return ruler.measureText(text).width;
}

// Sizes the marks of lines to the room that each has, and sets the series side by side within it.
function spaceMarks(data, layout, width) {
  const marked = data.filter((trace) => trace.mode === "lines+markers");
  if (!marked.length) return;
  const values = [...new Set(marked.flatMap((trace) => trace.x ?? [...trace.y.keys()]))];
  const number = { category: (_, at) => at, date: (value) => Date.parse(value) }[layout.xaxis.type] ?? Number;
  const places = values.map(number).sort((a, b) => a - b);
  const step = Math.min(...places.slice(1).map((place, at) => place - places[at]));
  const room = places.length > 1 ? (width * 0.9 * step) / (places.at(-1) - places[0] + step) : width;
  const abreast = marked.length;
  const size = Math.min(marked[0].marker.size, (room * 0.75) / abreast);
  for (const { marker } of marked) marker.size = size;
  if (abreast > 1) layout.scattergap = Math.max(0.1, 1 - (abreast * (size * 1.3 + 2)) / room);
}

// Gives each named point a label at the nearest place where it covers no point, no other label and no edge.
function pointLabels(plot, trace, logarithmic, size) {
  const frame = plot.querySelector(".nsewdrag").getBoundingClientRect();
  const points = all(".scatterlayer .point", plot).map((point) => point.getBoundingClientRect());
  const taken = [...points];
  const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const inside = (box) => box.left >= frame.left && box.right <= frame.right + 18 && box.top >= frame.top - 10 && box.bottom <= frame.bottom;
  return trace.text.flatMap((text, at) => {
    if (!text) return [];
    const [x, y] = [points[at].x + points[at].width / 2, points[at].y + points[at].height / 2];
    const [across, down] = [textWidth(text, size) / 2 + 2, size * 0.7];
    const rises = Array.from({ length: 24 }, (_, step) => (step % 2 ? 1 : -1) * (1 + 2 * (step >> 1)) * (down + 1));
    const places = rises.flatMap((ay) => [1, -1, 0].map((side) => ({ ax: side * (across + 7), ay })));
    const boxOf = ({ ax, ay }) => ({ left: x + ax - across, right: x + ax + across, top: y + ay - down, bottom: y + ay + down });
    const place = places.find((each) => inside(boxOf(each)) && !taken.some((box) => overlaps(box, boxOf(each)))) ?? places[0];
    taken.push(boxOf(place));
    const leader = { arrowhead: 0, arrowwidth: 0.8, standoff: 6, arrowcolor: Math.abs(place.ay) > 2 * down ? variable("--faint") : "transparent" };
    return { text, x: logarithmic ? Math.log10(trace.x[at]) : trace.x[at], y: trace.y[at], borderpad: 0, ...place, ...leader };
  });
}

async function render(plot, spec, width) {
  const { data, layout, template } = JSON.parse(JSON.stringify({ ...spec, template: BUILD.template }), inPageColours);
  const narrow = width < 520;
  Object.assign(template.layout.font, { family: variable("--sans"), size: narrow ? 11 : 13 });
  template.data.scatter[0].textfont = { size: narrow ? 11 : 12 };
  if (narrow) {
    namesAbove(data, layout, width);
    layout.xaxis = { ...layout.xaxis, nticks: 4, tickangle: 0 };
    if (layout.xaxis.type === "log" && layout.xaxis.ticktext.length > 4) layout.xaxis.ticktext = layout.xaxis.ticktext.map((text, at) => (at % 2 ? "" : text));
    // The labels of bars widen the right margin, and a legend that ends there may use that room too.
    const right = layout.margin?.r ?? 0;
    if (right > 60) layout.legend = { x: 1 + (right - 8) / (width - right), xanchor: "right" };
  }
  // A legend takes its lines from the chart's height, so the height grows by as many.
  const entries = layout.showlegend ? data.filter((trace) => trace.showlegend !== false) : [];
  const widest = Math.max(0, ...entries.map(({ name }) => textWidth(name ?? "", 13) + 50));
  layout.height += 22 * Math.ceil(entries.length / Math.max(1, Math.floor((width - 60) / widest)));
  spaceMarks(data, layout, width - 90);
  // An outline keeps a single day visible in a chart of years.
  if (layout.meta === "days") for (const { marker } of data) marker.line = { color: marker.color, width: 0.6 };
  const named = data.find(({ mode }) => mode === "markers+text");
  if (named) named.mode = "markers";
  plot.style.height = `${layout.height}px`;
  await Plotly.react(plot, data, { ...layout, width, template }, { displayModeBar: false });
  if (named) await Plotly.relayout(plot, { annotations: pointLabels(plot, named, layout.xaxis.type === "log", narrow ? 11 : 13) });
}

function setUp(plot) {
  const chart = { figure: plot.closest("figure"), spec: JSON.parse(plot.nextElementSibling.textContent) };
  let drawing = Promise.resolve();

  function draw() {
    drawing = drawing.then(async () => {
      if (!plot.clientWidth) return; // in a closed tab
      await render(plot, chart.spec, plot.clientWidth);
      plot.removeAllListeners("plotly_click");
      // On a touch screen a tap shows the label. The table of values has the same links.
      if (matchMedia("(hover: hover)").matches) plot.on("plotly_click", ({ points }) => follow(chart, points[0]));
      plot.dataset.drawn = "";
    });
  }

  addSharing(chart);
  let width;
  new ResizeObserver(() => width !== (width = plot.clientWidth) && requestAnimationFrame(draw)).observe(plot);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

// A mark of a ledger question's charts: the number of its model's row in the table of values, and its first and last day.
function periodOf({ data, layout }, traceNumber, at) {
  const trace = data[traceNumber];
  if (layout.meta === "days") return [Math.round(trace.y[at]), trace.base[at], isoDay(Date.parse(trace.base[at]) + trace.x[at] - 1)];
  return [traceNumber, `${layout.meta[at]}-01`, isoDay(Date.UTC(...layout.meta[at].split("-"), 0))];
}

// A click on a mark follows its link in the table of values.
function follow({ figure, spec }, { pointNumber, curveNumber, customdata }) {
  const [row, since, until] = spec.layout.meta ? periodOf(spec, curveNumber, pointNumber) : [customdata];
  const link = all(".values tbody a", figure)[row];
  if (link) open(since ? `${link.href}&${new URLSearchParams({ since, until })}` : link.href, recall("embed") ? "_blank" : "_self");
}

all(".plot").forEach(setUp);
