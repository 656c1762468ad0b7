// Opening the pieces that report/traces.py packs.
const data = JSON.parse(byId("data").textContent);
const opened = new Map();

function arrival(name) {
  return new Promise((resolve, reject) => {
    if (name in pieces) return resolve();
    const src = `${data.folder}/${name}.js`;
    const absent = `The responses are in the folder "${data.folder}", which must lie beside this page. It lacks ${name}.js.`;
    const onerror = () => reject(new Error(absent));
    document.head.append(element("script", { src, onload: resolve, onerror }));
  });
}

async function unpack(name) {
  await arrival(name);
  const binary = atob(pieces[name]);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function piece(name) {
  if (!opened.has(name)) opened.set(name, unpack(name));
  return opened.get(name);
}

function responseAt(index, place) {
  const response = { place };
  for (const name in index.columns) response[name] = index.columns[name][place];
  return response;
}

async function textsOf(index, response) {
  const [start, name] = index.starts.findLast(([start]) => start <= response.place);
  const { texts, rows } = await piece(name);
  const row = rows[response.place - start];
  const [prompt, trace, reply, cue, note] = row.slice(0, 5).map((at) => texts[at]);
  return { prompt, trace, reply, cue, note, runs: row[5], verdicts: row[6], steps: row[7] };
}

function described(id) {
  if (!Object.hasOwn(data.numbers, id)) return null;
  const row = data.numbers[id];
  const key = Object.fromEntries(data.axes.map((axis, at) => [axis, row[at]]));
  const [value, counts, note] = row.slice(data.axes.length);
  return { key, value, counts, note };
}

function description({ key, value, counts, note }) {
  const named = data.axes.filter((axis) => axis !== "metric" && key[axis]);
  const place = named.map((axis) => `${axis.replace("dataset", "data set")} ${key[axis]}`);
  return [
    element("b", {}, `${key.metric.replaceAll("_", " ")} ${value}`),
    element("div", {}, place.join(" · ")),
    element("div", { className: "quiet" }, counts, note && prose(`; † ${note}`)),
  ];
}
