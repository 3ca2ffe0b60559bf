// A run's calls. Its index is kept once loaded; the parts that hold the words come and go.

const NO_VALUES = new Column([[""]]);
const loadPart = remembered(async (path) => columnsOf(await unpack(path)), 60);
const loadQuestions = remembered(async (path) => new Map(await unpack(path)), 60);
const openRun = remembered(async (entry) => new Run(entry, await unpack(entry.index)));

class Run {
  constructor(entry, { rows, columns, parts, hints }) {
    Object.assign(this, entry, { size: rows, columns: columnsOf(columns), hints });
    this.parts = parts.map(({ start, file, columns }) => ({ start, file, columns: columns && columnsOf(columns) }));
    this.labels = [...this.columns.keys()].filter((name) => name.startsWith("fact."));
  }

  column(name) {
    return this.columns.get(name) ?? NO_VALUES;
  }

  at(name, row) {
    return this.column(name).at(row);
  }

  /** The part that holds a row: where it starts and ends, and its columns. */
  async partOf(row) {
    const place = this.parts.findLastIndex((part) => part.start <= row);
    const { start, file, columns } = this.parts[place];
    const end = this.parts[place + 1]?.start ?? this.size;
    return { start, end, columns: columns ?? (await loadPart(this.page.replace(/[^/]*$/, file))) };
  }

  /** All that is known of one call. */
  async call(row) {
    const { start, columns } = await this.partOf(row);
    const cells = (from, at) => [...from].map(([name, column]) => [name, column.at(at)]);
    return Object.fromEntries([...cells(this.columns, row), ...cells(columns, row - start), ["row", row]]);
  }

  /** Finds a question's text by its id, as it stood when the run opened. */
  async wording() {
    const packs = await Promise.all(this.questions.map(loadQuestions));
    return (item) => packs.find((pack) => pack.has(item))?.get(item);
  }

  /** Those of the run's own asks. A review's condition only names the version of its prompt or tests. */
  conditions() {
    const [column, depth] = [this.column("condition"), this.column("depth")];
    const found = new Set();
    for (let row = 0; row < this.size; row++) if (!depth.at(row)) found.add(column.at(row));
    return [...found].filter(Boolean);
  }

  /** The rows of the calls that judge, run or translate a call. They follow it. */
  reviewsOf(row) {
    const rows = [];
    for (let next = row + 1; next < this.size && this.at("depth", next) > this.at("depth", row); next++) rows.push(next);
    return rows;
  }

  /** The row of the call that a review is about. */
  subjectOf(row) {
    let above = row;
    while (this.at("depth", above) >= this.at("depth", row)) above--;
    return above;
  }
}
