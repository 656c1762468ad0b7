// The dialog that lists the responses behind a number, and shows one beside its counterpart.
const LISTED_AT_ONCE = 200;
const FAULTS = [
  "truncated", "unparsed", "too_long", "skipped", "missing", "unscored", "looping", "no_trace", "hidden_trace",
  "other_sampling",
];
const view = { id: null, index: null, all: [], found: [], current: null, turn: 0 };
const spoken = (name) => name.replace("_", " ");

// A paired measure rests on two responses an item. One is listed, and the other is its partner.
function listed(members, key) {
  const own = ["model", "language", "condition", "variant"].reduce((kept, axis) => {
    const matching = kept.filter((it) => key[axis] && it[axis] === key[axis]);
    return matching.length ? matching : kept;
  }, members);
  const isOwn = new Set(own);
  const unit = (it) => JSON.stringify([it.dataset, it.item, it.sample]);
  const rest = new Map();
  for (const it of members.filter((it) => !isOwn.has(it))) {
    rest.set(unit(it), it).set(unit(it) + it.language, it);
  }
  for (const it of own) {
    const other = it.other === null ? null : responseAt(view.index, it.other);
    const partner = rest.get(unit(it) + it.language) ?? rest.get(unit(it));
    it.partner = partner ?? other;
    const choices = it.relation ? [other, partner] : [partner, other];
    it.counterparts = [...new Map(choices.filter(Boolean).map((it) => [it.place, it])).values()];
    it.tags = tagsOf(it);
  }
  const order = new Intl.Collator("en", { numeric: true }).compare;
  return own.sort((a, b) => order(a.dataset, b.dataset) || order(a.item, b.item));
}

function faultsOf(it) {
  const lacksTrace = it.trace_words === 0 && !it.condition.split("_").includes("direct");
  const status = it.missing ? "missing" : it.status;
  const isUnscored = it.scorer && it.correct === null;
  const byServer = [it.hidden_trace && "hidden_trace", it.refused_settings.length && "other_sampling"];
  return [status, it.looping && "looping", lacksTrace && "no_trace", isUnscored && "unscored", ...byServer].filter((tag) => FAULTS.includes(tag));
}

function partOf(term) {
  if (term === null) return "is left out of this number";
  return term > 0 ? "adds to this number" : term < 0 ? "lowers this number" : "adds nothing to this number";
}

function tagsOf(it) {
  const { partner } = it;
  const isCompared = it.answer !== null && partner && partner.answer !== null;
  const differs = isCompared && partner.meaning !== it.meaning;
  return [
    it.term !== undefined && partOf(it.term),
    it.correct === true && "right",
    it.correct === false && it.answer !== null && "wrong",
    it.on_target && "gave the target",
    it.on_target && differs && "moved to the target",
    isCompared && (differs ? "answer differs from its counterpart" : "same answer as its counterpart"),
    ...faultsOf(it),
    ...it.labels,
  ].filter(Boolean);
}

const tag = (text, kind = "") => element("span", { className: `tag ${kind}` }, text);
// An answer or a gold may be a whole block of code.
const shortened = (text) => (text.length > 80 ? `${text.slice(0, 79)}…` : text);
function answerTag(it) {
  if (it.answer === null) return null;
  if (it.correct === null) return tag(`? ${shortened(it.answer)}`);
  return tag(`${it.correct ? "✓" : "✗"} ${shortened(it.answer)}`, it.correct ? "right" : "wrong");
}
const faultTags = (it) => faultsOf(it).map((name) => tag(spoken(name), "fault"));
const nameOf = (it) =>
  [it.condition, it.variant, it.language, it.versus && `trace from ${it.versus}`, it.sample && `sample ${it.sample}`]
    .filter(Boolean)
    .join(" · ");

function entry(it) {
  const { partner } = it;
  const against = partner && `${partner.condition === it.condition ? "other" : partner.condition}: ${shortened(partner.answer ?? "–")}`;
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
      const { prompt, trace, reply, verdicts } = await textsOf(view.index, it);
      if (turn !== view.turn) return;
      const texts = [it.item, it.id, prompt, trace, reply, ...verdicts.map((verdict) => verdict[4])];
      if (texts.some((text) => text.search(pattern) >= 0)) kept.push(it);
    }
    found = kept;
  }
  view.found = found;
  byId("tally").textContent = `${found.length} of ${view.all.length} responses`;
  byId("list").replaceChildren();
  listMore();
  await choose(found.find((it) => it.id === wanted) ?? found[0]);
}

function verdictLine([task, , rater, label, reason]) {
  const said = element("span", { className: "text" }, reason);
  return element("p", { className: "verdict" }, element("b", {}, rater), " ", element("small", {}, `${task} `), tag(label ?? "no label"), said);
}

// The steps that got furthest through the judges' passes are open.
function verdictsOf({ verdicts, steps }) {
  const on = (step) => verdicts.filter((it) => it[1] === step);
  const numbers = [...new Set(verdicts.map((it) => it[1]))].filter((it) => it !== null).sort((a, b) => a - b);
  const weight = (step) => on(step).filter((it) => it[3] !== "false").length;
  const most = Math.max(1, ...numbers.map(weight));
  const details = (step) =>
    element(
      "details",
      { open: weight(step) === most },
      element("summary", {}, `step ${step}`),
      steps[step] && marked(steps[step].trim(), [], "step"),
      on(step).map(verdictLine),
    );
  return verdicts.length && [element("h4", {}, "verdicts"), ...on(null).map(verdictLine), ...numbers.map(details)];
}

function pane(it, texts, edits, remark, isColoured) {
  const phrase = byId("search").value;
  const part = (name, text, spans = []) =>
    element("div", {}, text && [element("h4", {}, name), marked(text, [...spans, ...occurrences(text, phrase)], name)]);
  const codes = [...new Set([it.language, "en", ...texts.runs.map(([, code]) => code)])].filter(Boolean);
  const present = isColoured ? codes.filter((code) => texts.runs.some((run) => run[1] === code)) : [];
  const isBare = it.answer !== null && !texts.trace && !texts.reply;
  const cue = texts.cue && !texts.prompt.includes(texts.cue) ? `\n\n${texts.cue}` : "";
  return element(
    "section",
    { className: "pane" },
    element(
      "div",
      {},
      element("h3", {}, nameOf(it), " ", element("small", {}, `${it.model} · ${it.dataset} ${it.item}`)),
      answerTag(it),
      tag(`gold ${shortened(it.gold)}`),
      it.target && tag(`target ${it.target}`),
      faultTags(it),
      present.map((code) => tag(data.languages[code] ?? code, languageClass(codes, code))),
      element("div", { className: "quiet" }, [remark, texts.note, isBare && "Only its answer was recorded."].filter(Boolean).join(" ")),
    ),
    element("div", { className: "verdicts" }, verdictsOf(texts)),
    part("prompt", texts.prompt + cue, occurrences(texts.prompt + cue, texts.cue)),
    part("trace", texts.trace, [...edits, ...(isColoured ? languageSpans(texts.runs, codes) : [])]),
    part("reply", texts.reply),
  );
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
  if (byId("browser").open && location.protocol !== "data:") history.replaceState(null, "", `#${new URLSearchParams(link)}`);
  await showPanes();
}

async function browse(id, show, response) {
  const number = described(id);
  Object.assign(view, { id, all: [], found: [], current: null, turn: view.turn + 1 });
  for (const name of ["list", "panes", "show", "remark"]) byId(name).replaceChildren();
  byId("against").hidden = byId("colouring").hidden = true;
  byId("subject").replaceChildren(...description(number));
  byId("search").value = byId("tally").textContent = "";
  if (!byId("browser").open) byId("browser").showModal();
  view.index = await piece(data.index);
  if (id !== view.id) return;
  const [list, terms, isWhole] = view.index.groups[id];
  const members = new Map();
  view.index.lists[list].forEach((place, at) => {
    if (!members.has(place) || terms[at]) members.set(place, { ...responseAt(view.index, place), term: terms[at] });
  });
  view.all = listed([...members.values()], number.key);
  const axes = ["sample", "language", "versus", "variant", "condition", "model", "dataset"];
  view.varying = axes.filter((axis) => view.all.some((it) => it[axis] !== view.all[0][axis]));
  if (!isWhole) {
    byId("remark").textContent =
      "Only a sample is shown, with more than their share of faults and rare events. All are in responses/. Raise report.traces_mb to see more here.";
  } else if (!view.all.length) {
    byId("remark").textContent = "No response of a subject lies behind this number.";
  }
  const counts = new Map();
  for (const name of view.all.flatMap((it) => it.tags)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const isPart = ([name]) => name.endsWith("this number");
  const options = [...counts].sort().sort((a, b) => isPart(b) - isPart(a)).map(([value, count]) =>
    element("option", { value, selected: value === show }, `${FAULTS.includes(value) ? spoken(value) : value} (${count})`),
  );
  byId("show").append(element("option", { value: "" }, `all responses (${view.all.length})`), ...options);
  await filter(response);
}

function guarded(promise) {
  promise.catch((error) => (byId("remark").textContent = error.message));
}

byId("show").onchange = byId("search").oninput = () => guarded(filter());
byId("against").onchange = byId("colouring").onchange = () => guarded(showPanes());
byId("close").onclick = () => byId("browser").close();
byId("browser").onclick = (event) => {
  if (event.target === byId("browser")) byId("browser").close();
};
byId("browser").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && event.target.tagName !== "SELECT" && view.found[view.found.indexOf(view.current) + step];
  if (next) {
    event.preventDefault();
    guarded(choose(next));
  }
};
