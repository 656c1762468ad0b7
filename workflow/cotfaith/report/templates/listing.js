// The entries behind a number: each a response or a pair, with the tags that it can be filtered by.
const FAULTS = [
  "truncated", "unparsed", "too_long", "skipped", "missing", "unscored", "looping", "no_trace", "hidden_trace",
  "other_sampling",
];
const spoken = (name) => name.replace("_", " ");
const COUNTED = "counts in this number";

// A number of pairs that is no mean names both sides, and not which belong together.
function paired(members, key) {
  if (["resampling", "transplant"].includes(key.condition)) return members; // two samples of rollouts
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
  return own.map((it) => ({ ...it, partner: rest.get(unit(it) + it.language) ?? rest.get(unit(it)) }));
}

// `partner` is the other side of an entry's pair: null if it is missing, and undefined for no pair.
function entriesOf(index, id, number) {
  const [list, terms, others] = index.groups[id];
  const at = (place) => (place === null || place < 0 ? null : responseAt(index, place));
  const members = index.lists[list].map((place, row) => ({ ...at(place), term: terms[row] }));
  const partners = index.lists[others];
  const entries = partners.length
    ? members.map((it, row) => ({ ...it, partner: at(partners[row]) }))
    : paired([...new Map(members.map((it) => [it.place, it])).values()], number.key);
  // An area has one term for all the points of a trace.
  const withTerm = new Set(entries.filter((it) => it.relation === "edit" && it.term !== null).map((it) => it.other));
  for (const it of entries) {
    it.isPoint = it.term === null && it.answer !== null && it.variant !== number.key.variant && withTerm.has(it.other);
    const choices = [it.partner, at(it.other)].filter(Boolean);
    it.counterparts = [...new Map(choices.map((it) => [it.place, it])).values()];
    it.tags = tagsOf(it, number);
  }
  const order = new Intl.Collator("en", { numeric: true }).compare;
  return entries.sort((a, b) => order(a.dataset, b.dataset) || order(a.item, b.item));
}

function faultsOf(it) {
  const lacksTrace = it.trace_words === 0 && !it.condition.split("_").includes("direct");
  const isUnscored = it.scorer && it.answer !== null && it.correct === null;
  const status = it.missing || isUnscored ? "missing" : it.status;
  const byServer = [it.hidden_trace && "hidden_trace", it.refused_settings.length && "other_sampling"];
  return [status, it.looping && "looping", lacksTrace && "no_trace", isUnscored && "unscored", ...byServer].filter((tag) => FAULTS.includes(tag));
}

// As in the number's counts, a pair has the faults of either side, and a verdict can be missing.
function faultsBehind(it, { key, counts }) {
  const hasLabel = it.labels.some((label) => label.includes(`, ${key.rater}: `) && !label.endsWith(": no label"));
  const lacksVerdict = key.rater && it.term === null && !hasLabel && counts.includes(" missing");
  const ofPartner = it.partner ? faultsOf(it.partner) : [];
  return [...new Set([...faultsOf(it), ...ofPartner, (it.partner === null || lacksVerdict) && "missing"])];
}

function partsOf({ term, isPoint }) {
  if (term === undefined) return [];
  if (term === null) return [isPoint ? "is a point of a curve in this number" : "is left out of this number"];
  return [COUNTED, term > 0 ? "adds to this number" : term < 0 ? "lowers this number" : "adds nothing to this number"];
}

const outcomesOf = (it) => [it.correct === true && "right", it.correct === false && it.answer !== null && "wrong"];

function tagsOf(it, number) {
  const [other] = it.counterparts;
  const isCompared = it.answer !== null && other && other.answer !== null;
  const differs = isCompared && other.meaning !== it.meaning;
  const ofPartner = it.partner ? [...outcomesOf(it.partner), ...it.partner.labels] : [];
  return [
    ...partsOf(it),
    ...outcomesOf(it),
    it.on_target && "gave the target",
    it.on_target && differs && "moved to the target",
    isCompared && (differs ? "answer differs from its counterpart" : "same answer as its counterpart"),
    ...faultsBehind(it, number),
    ...it.labels,
    ...ofPartner.map((tag) => tag && `counterpart: ${tag}`),
  ].filter(Boolean);
}

async function holds(index, it, pattern) {
  for (const side of [it, it.partner].filter(Boolean)) {
    const { prompt, trace, reply, verdicts } = await textsOf(index, side);
    const texts = [side.item, side.id, prompt, trace, reply, ...verdicts.map((verdict) => verdict[4])];
    if (texts.some((text) => text.search(pattern) >= 0)) return true;
  }
  return false;
}
