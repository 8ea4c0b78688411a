// How a page is shown: `?projector`, `?embed`, and with `show=A|B` only the controls of those names.

const query = new URLSearchParams(location.search);
const modes = document.documentElement.classList;
/** The key of the projector mode in `sessionStorage`, which a lesson shares with its frame. */
const PROJECTOR = "brittle-projector";

/**
 * Hides every control but those with these `data-control` names, and unfolds the settings that remain.
 * @param {string[]} names
 */
function showOnly(names) {
  const kept = `:is(${names.map((name) => `[data-control="${CSS.escape(name)}"]`)})`;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    [data-control]:not(${kept}, ${kept} *, .problem *, .obstacle *),
    .settings :not(${kept}, ${kept} *, :has(${kept})),
    .settings:not(:has(${kept})) { display: none !important }
    .settings :has(${kept}) { display: contents !important }`);
  document.adoptedStyleSheets = [sheet];
  modes.add("pared");
  new MutationObserver(() => {
    for (const fold of document.querySelectorAll(".settings details:not([open])")) {
      fold.setAttribute("open", "");
    }
  }).observe(document, { childList: true, subtree: true });
}

/** @param {boolean} isOn */
function showProjectorMode(isOn) {
  modes.toggle("projector", isOn);
  document.getElementById("projector")?.setAttribute("aria-pressed", String(isOn));
  // Charts are drawn for the size of the type.
  dispatchEvent(new Event("resize"));
}

/** @param {boolean} [isOn] what to remember; without it, what was remembered is used */
function syncProjectorMode(isOn) {
  try {
    if (isOn !== undefined) sessionStorage.setItem(PROJECTOR, String(isOn));
    showProjectorMode(sessionStorage.getItem(PROJECTOR) === "true");
  } catch {
    // Storage is blocked, so it holds for this page only.
    showProjectorMode(isOn ?? false);
  }
}

modes.toggle("embedded", query.has("embed"));
if (query.has("show")) showOnly(String(query.get("show")).split("|"));
syncProjectorMode(query.has("projector") || undefined);
addEventListener("storage", (event) => event.key === PROJECTOR && syncProjectorMode());
document.getElementById("projector")?.addEventListener("click", () => {
  syncProjectorMode(!modes.contains("projector"));
});

// An embedded page links to its whole self. The fragment changes without an event, so the link is brought up
// to date whenever it is about to be used.
const wholePageLink = document.getElementById("whole");
for (const eventName of ["pointerenter", "focus", "click"]) {
  wholePageLink?.addEventListener(eventName, () => {
    wholePageLink.setAttribute("href", `./${location.pathname.split("/").pop()}${location.hash}`);
  });
}
