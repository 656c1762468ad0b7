const work = JSON.parse(byId("work").textContent);
const buttons = [...document.querySelectorAll(".label")];
let given = work.rows.map(() => "");
const undoable = []; // the places that this tab has changed, each with its label before and after
let isFresh = false; // whether the last thing done was to give a label
let place; // of the case that is shown

// Reads afresh, in case the page is open twice. Once the browser has failed to keep a label, what
// it holds is out of date, and only this tab's labels count.
async function current(edit = (labels) => labels) {
  if (byId("forgetful").hidden) {
    try {
      return await editKept(work.key, (kept) => edit(kept ?? given));
    } catch {
      byId("forgetful").hidden = false;
    }
  }
  return edit(given);
}

function show(next) {
  place = Math.min(work.rows.length - 1, Math.max(0, next));
  isFresh = false;
  byId("elsewhere").hidden = true;
  byId("undo").disabled = !undoable.length;
  const count = given.filter(Boolean).length;
  byId("progress").textContent = `Case ${place + 1} of ${given.length} · ${count} labelled`;
  byId("bar").value = count;
  byId("done").hidden = count < given.length;
  for (const button of buttons) button.setAttribute("aria-pressed", button.value === given[place]);
  const parts = work.shown.map((name) => [name, work.rows[place][work.header.indexOf(name)]]);
  byId("case").replaceChildren(
    ...parts
      .filter(([, text]) => text)
      .flatMap(([name, text]) => [
        element("h4", {}, name.replaceAll("_", " ")),
        element("div", { className: "text", dir: "auto" }, text),
      ]),
  );
  scrollTo(0, 0);
}

// A label that another tab has given since is shown, and is replaced only on a second try.
async function change(at, seen, label) {
  let isAsSeen;
  given = await current((labels) => {
    isAsSeen = labels[at] === seen;
    return isAsSeen ? labels.with(at, label) : labels;
  });
  if (!isAsSeen) {
    show(at);
    byId("elsewhere").hidden = false;
  }
  return isAsSeen;
}

async function give(label) {
  const seen = given[place];
  if (!(await change(place, seen, label))) return;
  undoable.push([place, seen, label]);
  const open = given.indexOf("", place + 1) < 0 ? given.indexOf("") : given.indexOf("", place + 1);
  show(!label ? place : !seen && open >= 0 ? open : place + 1);
  isFresh = Boolean(label);
}

async function undo() {
  const [at, before, after] = undoable.pop() ?? [];
  if (at !== undefined && (await change(at, after, before))) show(at);
}

async function save() {
  const all = await current();
  // A spreadsheet would run a text as a formula but for the apostrophe, and spill a longer cell.
  const start = (text) => [...text].slice(0, 30000).join("");
  const cell = (text) => `"${(/^\s*[=+\-@]/.test(text) ? "'" : "") + start(text).replaceAll('"', '""')}"`;
  const column = work.header.indexOf("label");
  const rows = [work.header, ...work.rows.map((row, at) => row.with(column, all[at]))];
  const sheet = "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\n").join("");
  const href = URL.createObjectURL(new Blob([sheet], { type: "text/csv" }));
  element("a", { href, download: work.file }).click();
}

// Storing takes a moment, so each action waits for the one before, and is told what was on show.
let pending = current().then((labels) => {
  given = labels;
  show(given.indexOf(""));
});
function inTurn(action) {
  const shown = place;
  pending = pending.then(() => action(shown)).catch(reportError);
}
const giveIfSeen = (label) => (shown) => shown === place && give(label);

const keys = {
  ...Object.fromEntries(work.labels.map((label, at) => [at + 1, giveIfSeen(label)])),
  arrowleft: () => show(place - 1),
  arrowright: () => show(place + 1),
  backspace: (shown) => (isFresh ? undo() : giveIfSeen("")(shown)),
  u: undo,
  s: save,
};
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const action = event.ctrlKey || event.metaKey ? key === "z" && undo : keys[key];
  if (!action || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) inTurn(action); // a held key would label cases unseen
});
// The second click of a double click would label a case unseen.
for (const button of buttons) button.onclick = (event) => event.detail < 2 && inTurn(giveIfSeen(button.value));
// A clicked button takes no focus, or the space bar, pressed to scroll, would press it again.
for (const it of document.querySelectorAll("button, summary")) it.onmousedown = (event) => event.preventDefault();
byId("undo").onclick = () => inTurn(undo);
byId("back").onclick = () => inTurn(keys.arrowleft);
byId("forward").onclick = () => inTurn(keys.arrowright);
byId("save").onclick = () => inTurn(save);
