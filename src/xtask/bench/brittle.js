// Runs the built site as a visitor would, with its drawing and saving.

/**
 * @param {BrittleTask} task
 * @param {() => void} onScoring
 * @returns {Promise<Outcome>}
 */
export async function runBrittle(task, onScoring) {
  // A saved run would be shown in place of a new one.
  await new Promise((resolve) => {
    indexedDB.deleteDatabase(task.photos ? "brittle-images" : "brittle").onsuccess = resolve;
  });
  const frame = Object.assign(document.createElement("iframe"), { width: "1440", height: "900" });
  frame.src = `/site/${task.photos ? "images.html" : "text.html"}#${task.fragment}`;
  await new Promise((resolve) => {
    document.body.appendChild(frame).onload = resolve;
  });
  const site = /** @type {Window & typeof globalThis} */ (frame.contentWindow);
  const page = site.document;
  if (task.cores) Object.defineProperty(site.navigator, "hardwareConcurrency", { value: task.cores });

  const status = () => page.querySelector("[role=status]")?.textContent ?? "";
  /** @param {string} label */
  const button = (label) =>
    [...page.querySelectorAll("button")]
      .find(({ textContent, disabled }) => textContent === label && !disabled);
  /**
   * @param {() => unknown} holds
   * @returns {Promise<number>} when it first held, in seconds
   */
  const until = (holds) =>
    new Promise((resolve, reject) => {
      const check = () => {
        const problem = page.querySelector("[role=alert]");
        if (problem) reject(new Error(problem.textContent ?? ""));
        if (!holds()) return;
        observer.disconnect();
        resolve(performance.now() / 1000);
      };
      const observer = new MutationObserver(check);
      observer.observe(page.body, { subtree: true, childList: true, characterData: true, attributes: true });
      check();
    });

  await until(() => button("Run"));
  const dataTransfer = new site.DataTransfer();
  if (task.file) dataTransfer.items.add(new site.File([task.file], "many.jsonl"));
  for (let index = 0; index < task.photos; index++) {
    const photo = await fetch(`/peer/pictures/${index}.png`);
    dataTransfer.items.add(new site.File([await photo.blob()], `${index}.png`));
  }
  if (dataTransfer.files.length > 0) {
    site.dispatchEvent(new site.DragEvent("drop", { dataTransfer }));
    await until(() => /from your file|with no labels/.test(page.body.textContent ?? ""));
  }
  const device = /** @type {HTMLSelectElement} */ (page.querySelector("select[aria-label=Device]"));
  device.selectedIndex = [...device.options].findIndex(({ text }) => text === (task.gpu ? "WebGPU" : "CPU"));
  device.dispatchEvent(new site.Event("change", { bubbles: true }));

  const start = await until(() => button("Run"));
  button("Run")?.click();
  const loaded = (await until(() => status().startsWith("Scored"))) - start;
  onScoring();
  const first = (await until(() => /^Scored [1-9]/.test(status()))) - start;
  const finished = (await until(() => /^Scored \d+ (question|image)s? on/.test(status()))) - start;
  const scoredOn = status().replace(/^.*? on |\.$/g, "");

  /** @type {string} */
  const lines = await new Promise((resolve) => {
    site.URL.createObjectURL = (/** @type {Blob} */ blob) => {
      resolve(blob.text());
      return "";
    };
    site.HTMLAnchorElement.prototype.click = () => {};
    button(task.photos ? "Save answers as JSON Lines" : "Save prompts and scores")?.click();
  });
  const samples = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map((line) => (task.photos ? ofPicture(line) : line));
  return { scoring: finished - loaded, first, finished, samples, device: scoredOn };
}

/**
 * @param {{item: string, condition: string, predicted: number, confidence: number}} line
 * @returns {Sample}
 */
function ofPicture({ item, condition, predicted, confidence }) {
  const loglikelihoods = [Math.log(confidence)];
  return { prompt: `${item} ${condition}`, continuations: [], loglikelihoods, class: predicted };
}
