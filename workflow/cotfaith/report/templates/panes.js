// One response in full: its tags, its verdicts and its texts.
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
      element("div", { className: "quiet" }, prose([remark, texts.note, isBare && "Only its answer was recorded."].filter(Boolean).join(" "))),
    ),
    element("div", { className: "verdicts" }, verdictsOf(texts)),
    part("prompt", texts.prompt + cue, occurrences(texts.prompt + cue, texts.cue)),
    part("trace", texts.trace, [...edits, ...(isColoured ? languageSpans(texts.runs, codes) : [])]),
    part("reply", texts.reply),
  );
}
