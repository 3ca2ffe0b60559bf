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
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hovermode: "closest",
    hoverlabel: { align: "left", bgcolor: variable("--card"), bordercolor: variable("--faint"), font: { color: variable("--ink") } },
    xaxis: axis,
    yaxis: axis,
  };
}

// On a phone, names beside the rows would leave no room for the data, so each goes above its row.
function namesAbove(layout) {
  const names = layout.yaxis.ticktext;
  if (!names) return;
  layout.height += 20 * names.length;
  const row = (layout.height - 100) / names.length;
  layout.bargap = layout.scattergap = 36 / row;
  layout.yaxis.showticklabels = false;
  const place = { xref: "paper", x: 0, xanchor: "left", yanchor: "top", showarrow: false, bgcolor: variable("--card") };
  layout.annotations = names.map((name, index) => ({ ...place, text: name.replaceAll("<br>", " "), y: index - 0.5 }));
}

function fitToPhone(data, layout) {
  namesAbove(layout);
  layout.xaxis.nticks = 4;
  for (const { marker } of data) if (marker?.size) marker.size *= 0.75;
}

async function draw(plot) {
  const width = plot.clientWidth;
  if (!width) return; // in a closed tab
  const { data, layout } = JSON.parse(plot.nextElementSibling.textContent, inColour);
  const narrow = width < 520;
  if (narrow) fitToPhone(data, layout);
  plot.style.height = `${layout.height}px`;
  const template = { layout: theme(narrow) };
  await Plotly.react(plot, data, { ...layout, width, template }, { displayModeBar: false });
  plot.dataset.drawn = "";
}

const resizing = new ResizeObserver((changes) => changes.forEach(({ target }) => requestAnimationFrame(() => draw(target))));
all(".plot").forEach((plot) => resizing.observe(plot));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => all(".plot").forEach(draw));
