// Has the site stored for use without a network (sw.js), offers a newer version when one is waiting, and
// asks the browser to keep what is stored.

import { engineName } from "./engine-name.js";

/** The page gets the network to itself for this long before the site is stored. */
const HEAD_START_MS = 3000;

/** @param {ServiceWorker} waiting */
function offerUpdate(waiting) {
  if (window !== top) return;
  document.getElementById("update")?.remove();
  const notice = Object.assign(document.createElement("p"), { id: "update", className: "note" });
  const message = document.createElement("span");
  message.textContent = "A newer Brittle is ready. ";
  const button = Object.assign(document.createElement("button"), { textContent: "Reload to use it" });
  button.onclick = () => waiting.postMessage(1 + frames.length);
  waiting.onstatechange = () => waiting.state === "activated" && location.reload();
  // The waiting version only answers when it refuses to take over.
  navigator.serviceWorker.onmessage = () => {
    message.textContent = "Close Brittle’s other tabs first, since one may be in the middle of a run. ";
  };
  message.ariaLive = "polite";
  notice.append(message, button);
  document.querySelector(".masthead")?.append(notice);
}

async function register() {
  const registration = await navigator.serviceWorker.register(`sw.js?${engineName()}`);
  const offerIfWaiting = () => {
    if (registration.waiting && registration.active) offerUpdate(registration.waiting);
    registration.installing?.addEventListener("statechange", offerIfWaiting, { once: true });
  };
  registration.addEventListener("updatefound", offerIfWaiting);
  offerIfWaiting();
}

/** Without a service worker the site works all the same, while there is a network. */
const tryToRegister = () => register().catch(() => {});

// The engine is megabytes, which a link must not download unasked. So a link waits for a first press.
if (navigator.serviceWorker?.controller) {
  tryToRegister();
} else if ("serviceWorker" in navigator) {
  const connection = /** @type {{saveData?: boolean} | undefined} */ (Reflect.get(navigator, "connection"));
  if (!location.hash && !connection?.saveData) setTimeout(tryToRegister, HEAD_START_MS);
  for (const press of ["pointerdown", "keydown"]) addEventListener(press, tryToRegister, { once: true });
}

// Unless it is asked to keep them, a browser may drop stored models and runs. Firefox passes the question on
// to the user, so this waits until there is a run.
addEventListener("click", function askToKeep({ target }) {
  if (!(target instanceof Element && target.closest("button.run"))) return;
  removeEventListener("click", askToKeep, true);
  navigator.storage?.persist?.().catch(() => {});
}, true);
