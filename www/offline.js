// Has the site stored for use without a network (sw.js), offers a newer version when one is waiting, and asks the
// browser to keep what is stored.

import { engineName } from "./engine-name.js";

/** @param {ServiceWorker} waiting */
function offer(waiting) {
  if (window !== top) return;
  document.getElementById("update")?.remove();
  const notice = Object.assign(document.createElement("p"), { id: "update", className: "note" });
  const words = Object.assign(document.createElement("span"), { textContent: "A newer Brittle is ready. " });
  const button = Object.assign(document.createElement("button"), { textContent: "Reload to use it" });
  button.onclick = () => waiting.postMessage(1 + frames.length);
  waiting.onstatechange = () => waiting.state === "activated" && location.reload();
  // It answers only to refuse.
  navigator.serviceWorker.onmessage = () => {
    words.textContent = "Close Brittle’s other tabs first, since one may be in the middle of a run. ";
  };
  words.ariaLive = "polite";
  notice.append(words, button);
  document.querySelector(".masthead")?.append(notice);
}

async function register() {
  const registration = await navigator.serviceWorker.register(`sw.js?${engineName()}`);
  const look = () => {
    if (registration.waiting && registration.active) offer(registration.waiting);
    registration.installing?.addEventListener("statechange", look, { once: true });
  };
  registration.addEventListener("updatefound", look);
  look();
}

/** Without it the site works all the same, while there is a network. */
const tryToRegister = () => register().catch(() => {});

// The engine is megabytes, which a link must not download unasked. So a link waits for a first press.
if (navigator.serviceWorker?.controller) {
  tryToRegister();
} else if ("serviceWorker" in navigator) {
  const connection = /** @type {{saveData?: boolean} | undefined} */ (Reflect.get(navigator, "connection"));
  if (!location.hash && !connection?.saveData) setTimeout(tryToRegister, 3000);
  for (const press of ["pointerdown", "keydown"]) addEventListener(press, tryToRegister, { once: true });
}

// A browser may otherwise drop stored models and runs. Firefox asks the user, so this waits until there is a run.
addEventListener("click", function askToKeep({ target }) {
  if (!(target instanceof Element && target.closest("button.run"))) return;
  removeEventListener("click", askToKeep, true);
  navigator.storage?.persist?.().catch(() => {});
}, true);
