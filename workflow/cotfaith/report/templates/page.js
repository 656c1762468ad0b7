// What the page itself does: links to responses, tips over numbers, and choosing among panels.
const linkIn = (event) => event.target.closest?.('a[href^="#of="]');
const parametersOf = (hash) => new URLSearchParams(hash.slice(1));

function follow(hash) {
  const wanted = parametersOf(hash);
  byId("tip").hidden = true;
  if (wanted.has("of")) guarded(browse(wanted.get("of"), wanted.get("show"), wanted.get("response")));
  else byId("browser").close();
}

addEventListener("hashchange", ({ oldURL }) => {
  const opens = parametersOf(location.hash).has("of") && !parametersOf(new URL(oldURL).hash).has("of");
  if (opens) history.replaceState({ isOwnEntry: true }, "");
  follow(location.hash);
});
addEventListener("click", (event) => {
  if (location.protocol !== "data:" || !linkIn(event)) return;
  event.preventDefault();
  follow(linkIn(event).getAttribute("href"));
});
byId("browser").onclose = () => {
  const isLinked = parametersOf(location.hash).has("of");
  if (!isLinked || byId("browser").open) return;
  if (history.state?.isOwnEntry) history.back();
  else history.replaceState(null, "", location.pathname);
};

function showTip(event) {
  const [link, tip] = [linkIn(event), byId("tip")];
  const number = link && !link.closest(".warnings") && described(parametersOf(link.getAttribute("href")).get("of"));
  tip.hidden = !number?.value;
  if (tip.hidden) return;
  tip.replaceChildren(...description(number));
  const box = link.getBoundingClientRect();
  const fitsBelow = box.bottom + tip.offsetHeight + 8 < innerHeight;
  tip.style.left = `${Math.max(0, Math.min(box.left, innerWidth - 410))}px`;
  tip.style.top = `${fitsBelow ? box.bottom + 8 : box.top - tip.offsetHeight - 8}px`;
}

addEventListener("mouseover", showTip);
addEventListener("focusin", showTip);
addEventListener("scroll", () => (byId("tip").hidden = true));

// Large exhibits are built as they come into view. Their markup is the report's own.
function build(holder) {
  const deferred = holder.querySelector(":scope > .deferred");
  if (deferred && !holder.hidden) deferred.outerHTML = deferred.textContent;
}

const nearing = (entries) => entries.forEach((it) => it.isIntersecting && build(it.target));
const observer = new IntersectionObserver(nearing, { rootMargin: "600px" });
for (const panel of document.querySelectorAll(".panel")) observer.observe(panel);
for (const details of document.querySelectorAll("details")) details.ontoggle = () => build(details);
addEventListener("beforeprint", () => document.querySelectorAll(".panel").forEach(build));

for (const filters of document.querySelectorAll(".filters")) {
  const choices = [...filters.querySelectorAll("select")];
  filters.onchange = () => {
    for (const panel of filters.parentElement.querySelectorAll(".panel")) {
      const facets = JSON.parse(panel.dataset.facets);
      panel.hidden = choices.some(({ name, value }) => value !== "*" && value !== `=${facets[name]}`);
    }
  };
  filters.onchange();
}
follow(location.hash);
