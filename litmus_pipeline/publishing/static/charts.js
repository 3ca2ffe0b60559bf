// Draws each figure's JSON in the page's colours, and again when its width or the theme changes.
"use strict";

function variable(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

// Only colours are looked up: a label that reads "var(--yes)" stays as it is.
function inColour(key, value) {
  if (key !== "color" || typeof value !== "string") return value;
  return value.replace(/^var\((.+)\)$/, (_, name) => variable(name));
}

function theme(narrow) {
  const axis = {
    automargin: true,
    fixedrange: true,
    zeroline: false,
    gridcolor: variable("--rule"),
    griddash: "dot",
    ticklabelstandoff: 6,
    title: { standoff: 10, font: { size: 12, color: variable("--muted") } },
  };
  return {
    font: { family: variable("--sans"), size: narrow ? 11 : 13, color: variable("--ink") },
    paper_bgcolor: variable("--card"),
    plot_bgcolor: variable("--card"),
    margin: { l: 8, r: 20, t: 12, b: 12 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal", itemsizing: "constant" },
    hovermode: "closest",
    hoverlabel: { align: "left", bgcolor: variable("--card"), bordercolor: variable("--faint"), font: { color: variable("--ink") } },
    xaxis: axis,
    yaxis: axis,
  };
}

// On a phone, names beside the rows would leave no room for the data, so each goes above its row.
function namesAbove(layout, width) {
  const names = layout.yaxis.ticktext;
  if (!names) return;
  const lines = names.map((name) => name.replaceAll("<br>", " ")).map((line, at) => (textWidth(line, 11) > width - 30 ? names[at] : line));
  const above = lines.some((line) => line.includes("<br>")) ? 34 : 20;
  layout.height += above * names.length;
  const row = (layout.height - 100) / names.length;
  layout.bargap = layout.scattergap = (above + 16) / row;
  layout.yaxis.showticklabels = false;
  layout.yaxis.range = [names.length - 0.5, -0.5 - above / row / 2];
  const place = { xref: "paper", x: 0, xanchor: "left", yanchor: "top", align: "left", showarrow: false, borderpad: 0, bgcolor: variable("--card") };
  layout.annotations = lines.map((text, at) => ({ ...place, text, y: at - 0.5 - above / row / 2 + 4 / row }));
}

const ruler = element("canvas").getContext("2d");
function textWidth(text, size) {
  ruler.font = `${size}px ${variable("--sans")}`;
  return ruler.measureText(text).width;
}

// Sizes the marks of lines and strips to the room that each has, and sets the series side by side within it.
function spaceMarks(data, layout, width) {
  const marked = data.filter((trace) => trace.mode === "lines+markers" || trace.meta === "strip");
  if (!marked.length) return;
  const values = [...new Set(marked.flatMap((trace) => trace.x))];
  const number = { category: (_, at) => at, date: (value) => Date.parse(value) }[layout.xaxis.type] ?? Number;
  const places = values.map(number).sort((a, b) => a - b);
  const step = Math.min(...places.slice(1).map((place, at) => place - places[at]));
  const room = places.length > 1 ? (width * 0.9 * step) / (places.at(-1) - places[0] + step) : width;
  const abreast = layout.scattermode === "group" ? marked.length : 1;
  const size = Math.min(marked[0].marker.size, (room * 0.75) / abreast);
  for (const { marker, meta } of marked) {
    // A shape this small cannot be told from another, so a day becomes an upright bar in its colour.
    const isBar = meta === "strip" && size < 5;
    Object.assign(marker, isBar ? { symbol: "line-ns", size: 9, line: { color: marker.color, width: size } } : { size });
  }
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
  const { data, layout } = JSON.parse(JSON.stringify(spec), inColour);
  const narrow = width < 520;
  if (narrow) {
    namesAbove(layout, width);
    layout.xaxis.nticks = 4;
  }
  // A legend takes its lines from the chart's height, so the height grows by as many.
  const legend = layout.showlegend ? data.reduce((most, { name }) => Math.max(most, textWidth(name ?? "", 13) + 50), 0) : 0;
  layout.height += 22 * Math.max(0, Math.ceil(data.length / Math.max(1, Math.floor((width - 60) / legend))) - 1);
  spaceMarks(data, layout, width - (layout.yaxis.ticktext && !narrow ? 220 : 90));
  plot.style.height = `${layout.height}px`;
  await Plotly.react(plot, data, { ...layout, width, template: { layout: theme(narrow) } }, { displayModeBar: false });
  const named = data.find((trace) => trace.text);
  if (named) await Plotly.relayout(plot, { annotations: pointLabels(plot, named, layout.xaxis.type === "log", narrow ? 11 : 13) });
}

async function setUp(plot) {
  const given = JSON.parse(plot.nextElementSibling.textContent);
  const chart = { figure: plot.closest("figure"), spec: given };
  let drawing = Promise.resolve();

  function draw() {
    drawing = drawing.then(async () => {
      if (!plot.clientWidth) return; // in a closed tab
      await render(plot, chart.spec, plot.clientWidth);
      plot.removeAllListeners("plotly_click");
      // On a touch screen a tap shows the label. The table of values has the same links.
      if (matchMedia("(hover: hover)").matches) plot.on("plotly_click", ({ points }) => follow(points[0].customdata));
      plot.dataset.drawn = "";
    });
  }

  if (given.draw) await ledgerChart(chart, draw);
  addSharing(chart);
  let width;
  new ResizeObserver(() => width !== (width = plot.clientWidth) && requestAnimationFrame(draw)).observe(plot);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

function follow(path) {
  if (path) open(inSite(path), recall("embed") ? "_blank" : "_self");
}

all(".plot").forEach(setUp);
