// Draws each figure's JSON in the page's colours, and again when its width or the theme changes.
"use strict";

function variable(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

// Only colours are looked up: a label that reads "var(--yes)" stays as it is.
function inColour(key, value) {
  const resolve = (colour) => colour.replace(/^var\((.+)\)$/, (_, name) => variable(name));
  if (key === "colorscale") return value.map(([stop, colour]) => [stop, resolve(colour)]);
  return key === "color" && typeof value === "string" ? resolve(value) : value;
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

async function draw(plot) {
  const width = plot.clientWidth;
  if (!width) return; // in a closed tab
  const { data, layout } = JSON.parse(plot.nextElementSibling.textContent, inColour);
  const template = { layout: theme(width < 520) };
  await Plotly.react(plot, data, { ...layout, width, template }, { displayModeBar: false });
  plot.dataset.drawn = "";
}

const resizing = new ResizeObserver((changes) => changes.forEach(({ target }) => draw(target)));
all(".plot").forEach((plot) => resizing.observe(plot));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => all(".plot").forEach(draw));
