// Loading packs: gzipped JSON inside a script, which loads from disk as well as over HTTP.

async function unpack(path) {
  const script = tag("script", { src: address(path) });
  try {
    await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
    const text = atob(script.pack);
    const bytes = new Uint8Array(text.length);
    for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
    return await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  } catch {
    throw new Error(`The file ${path.split("?")[0]} could not be read. The site may have just been updated: reload the page.`);
  } finally {
    script.remove();
  }
}

/** `make`, remembering its results for the `most` keys that were used last. A failure is not remembered. */
function remembered(make, most = Infinity) {
  const known = new Map();
  const attempt = (key) => make(key).catch((error) => (known.delete(key), Promise.reject(error)));
  return (key) => {
    const result = known.get(key) ?? attempt(key);
    known.delete(key);
    known.set(key, result);
    if (known.size > most) known.delete(known.keys().next().value);
    return result;
  };
}

/** The distinct values, and each row's place among them. A pack leaves the places out if all or none are equal. */
class Column {
  constructor([values, codes]) {
    this.values = values;
    this.codes = codes && (values.length > 65_536 ? Uint32Array : Uint16Array).from(codes);
  }

  code(row) {
    return this.codes ? this.codes[row] : this.values.length === 1 ? 0 : row;
  }

  at(row) {
    return this.values[this.code(row)];
  }
}

const columnsOf = (packed) => new Map(Object.entries(packed).map(([name, column]) => [name, new Column(column)]));
