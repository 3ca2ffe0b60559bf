// Draws the page from its address, and again whenever that changes. `aria-busy` is false once all is shown.

async function studyOf(source) {
  const [about, runs] = await Promise.all([unpack(source.about), source.runs ?? unpack(source.list)]);
  const groups = new Map(about.groups.map(([column, byItem]) => [`question.${column}`, new Map(byItem)]));
  return { list: source.list, measured: source.measured, runs, about: { ...about, groups, items: new Map(about.items), titles: new Map(about.titles), pictures: new Map(about.pictures) } };
}

async function start(root, source) {
  const views = { list: listView, compare: compareView };
  const draw = root.dataset.mode === "search" ? await searchView(source, root) : views[root.dataset.mode](await studyOf(source), root);
  const warning = root.insertBefore(tag("div"), root.firstChild);
  let [latest, drawnFor] = [0, null];

  async function redraw() {
    // A jump to another part of the page, such as the list of files, leaves the calls as they are.
    const isElsewhere = location.hash && !location.hash.startsWith("#c-");
    if (isElsewhere && drawnFor === location.search) return;
    const own = ++latest;
    const isCurrent = () => own === latest;
    drawnFor = location.search;
    root.ariaBusy = "true";
    warning.replaceChildren();
    await draw(isCurrent).catch((error) => isCurrent() && warning.append(failure(error)));
    if (!isCurrent()) return;
    root.ariaBusy = "false";
    if (isElsewhere) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }

  addEventListener("popstate", redraw);
  await redraw();
}

const viewer = document.getElementById("viewer");
start(viewer, JSON.parse(document.getElementById("viewer-source").textContent)).catch((error) => {
  viewer.append(failure(error));
  viewer.ariaBusy = "false";
});
