// The dialog that lists the responses behind a number, and shows one beside its counterpart.
const LISTED_AT_ONCE = 200;
const view = { id: null, index: null, all: [], found: [], noun: "", remark: "", current: null, turn: 0 };

function entry(it) {
  const [partner] = it.counterparts;
  const against = partner && `${partner.condition === it.condition ? "other" : partner.condition}: ${shortened(partner.answer ?? spoken(partner.status))}`;
  it.button = element(
    "button",
    { type: "button", onclick: () => guarded(choose(it)) },
    element("div", {}, `item ${it.item} `, element("small", {}, view.varying.map((axis) => `${axis === "sample" ? "sample " : ""}${it[axis]}`).join(" · "))),
    element("div", {}, answerTag(it), faultTags(it), it.term && tag(`adds ${it.term}`, "term"), element("small", {}, against)),
  );
  return element("li", {}, it.button);
}

function listMore() {
  const list = byId("list");
  list.querySelector(".more")?.remove();
  const count = list.children.length;
  list.append(...view.found.slice(count, count + LISTED_AT_ONCE).map(entry));
  if (list.children.length < view.found.length) {
    list.append(element("li", { className: "more" }, element("button", { onclick: listMore }, "Show more")));
  }
}

async function filter(wanted) {
  const [turn, show, phrase] = [++view.turn, byId("show").value, byId("search").value];
  let found = view.all.filter((it) => !show || it.tags.includes(show));
  if (phrase) {
    byId("tally").textContent = "Searching…";
    const [pattern, kept] = [patternOf(phrase), []];
    for (const it of found) {
      if (await holds(view.index, it, pattern)) kept.push(it);
      if (turn !== view.turn) return;
    }
    found = kept;
  }
  view.found = found;
  byId("tally").textContent = `${found.length} of ${view.all.length} ${view.noun}`;
  byId("list").replaceChildren();
  listMore();
  const chosen = wanted ? (found.find((it) => it.id === wanted) ?? found.find((it) => it.partner?.id === wanted)) : found[0];
  const absent = wanted && !chosen && `The response ${wanted} is not in this list. Choose another.`;
  byId("remark").textContent = [absent, view.remark].filter(Boolean).join(" ");
  await choose(chosen);
}

async function showPanes() {
  const it = view.current;
  if (!it) return byId("panes").replaceChildren();
  const other = it.counterparts[byId("against").lastElementChild.selectedIndex];
  const [own, theirs] = await Promise.all([it, other].map((each) => each && textsOf(view.index, each)));
  if (it !== view.current) return;
  const isEdit = it.relation === "edit" && other && own.trace && (other.place === it.other || !it.versus);
  const isCopy = isEdit && own.trace.trim() === theirs.trace.trim();
  const [removed, added] = isEdit && !isCopy ? changes(theirs.trace, own.trace) : [[], []];
  if (isEdit && own.trace === theirs.trace) own.runs = theirs.runs;
  byId("colouring").hidden = !own.runs.length && !theirs?.runs.length;
  const isColoured = byId("colouring").firstElementChild.checked;
  const remark = isCopy ? "The trace is unchanged." : isEdit ? "Removed text is struck out, and new text is underlined." : "";
  const panes = [pane(it, own, added, remark, isColoured)];
  if (other) panes.unshift(pane(other, theirs, removed, "", isColoured));
  byId("panes").replaceChildren(...panes);
  byId("panes").parentElement.scrollTop = 0;
  byId("panes").querySelector(".trace ins, .trace del, .trace mark")?.scrollIntoView({ block: "nearest" });
}

async function choose(it) {
  view.current?.button?.removeAttribute("aria-current");
  view.current = it;
  while (it && !it.button?.isConnected) listMore();
  it?.button.setAttribute("aria-current", "true");
  it?.button.scrollIntoView({ block: "nearest" });
  const options = (it?.counterparts ?? []).map((other) =>
    it.relation === "pair" && other.place === it.other ? "the reversed question" : nameOf(other),
  );
  byId("against").hidden = !options.length;
  byId("colouring").hidden ||= !it;
  byId("against").lastElementChild.replaceChildren(...[...options, "nothing"].map((name) => element("option", {}, name)));
  const link = Object.entries({ of: view.id, show: byId("show").value, response: it?.id }).filter(([, value]) => value);
  // A page embedded in another may not change its address.
  if (byId("browser").open && location.protocol !== "data:") history.replaceState(history.state, "", `#${new URLSearchParams(link)}`);
  await showPanes();
}

async function browse(id, show, response) {
  const number = described(id);
  Object.assign(view, { id, all: [], found: [], current: null, turn: view.turn + 1 });
  for (const name of ["list", "panes", "show", "remark"]) byId(name).replaceChildren();
  byId("against").hidden = byId("colouring").hidden = true;
  byId("subject").replaceChildren(...(number ? description(number) : []));
  byId("search").value = byId("tally").textContent = "";
  if (!byId("browser").open) byId("browser").showModal();
  if (!number) throw new Error(`This report has no number ${id}. The link may be of another run.`);
  view.index = await piece(data.index);
  if (id !== view.id) return;
  view.all = entriesOf(view.index, id, number);
  view.noun = view.all.some((it) => it.partner !== undefined) ? "pairs" : "responses";
  const axes = ["sample", "language", "versus", "variant", "condition", "model", "dataset"];
  view.varying = axes.filter((axis) => view.all.some((it) => it[axis] !== view.all[0][axis]));
  const isWhole = view.index.groups[id].at(-1);
  view.remark = !isWhole
    ? "Only a sample is shown, with more than their share of faults and rare events, and the filters count that sample. All are in responses/. Raise report.traces_mb to see more here."
    : view.all.length ? "" : "No response of a subject lies behind this number.";
  const counts = new Map();
  for (const name of view.all.flatMap((it) => it.tags)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const isPart = ([name]) => name.endsWith("this number");
  const options = [...counts].sort().sort((a, b) => isPart(b) - isPart(a)).map(([value, count]) =>
    element("option", { value, selected: value === show }, `${FAULTS.includes(value) ? spoken(value) : value} (${count})`),
  );
  byId("show").append(element("option", { value: "" }, `all ${view.noun} (${view.all.length})`), ...options);
  await filter(response);
}

function guarded(promise) {
  promise.catch((error) => (byId("remark").textContent = error.message));
}

byId("show").onchange = byId("search").oninput = () => guarded(filter());
byId("against").onchange = byId("colouring").onchange = () => guarded(showPanes());
byId("close").onclick = () => byId("browser").close();
// A selection that is dragged out ends in a click on the backdrop too, but does not begin there.
byId("browser").onpointerdown = (down) => {
  byId("browser").onclick = (up) => {
    if (down.target === byId("browser") && up.target === byId("browser")) byId("browser").close();
  };
};
byId("browser").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && event.target.tagName !== "SELECT" && view.found[view.found.indexOf(view.current) + step];
  if (next) {
    event.preventDefault();
    guarded(choose(next));
  }
};
