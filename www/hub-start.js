// Hosts the file worker (src/web/file-worker) for one request to the Hub. Before its answer, it may post
// sentences that say why it waits.

/**
 * @typedef {object} HubWorker
 * @property {() => Promise<unknown>} default loads its wasm
 * @property {(request: string) => Promise<unknown>} ask_hub
 */

/** @param {MessageEvent<string>} message */
async function answer({ data: request }) {
  /** @type {HubWorker} */
  const worker = await import(new URL("file-worker.js", import.meta.url).href);
  await worker.default();
  self.postMessage(await worker.ask_hub(request));
}

// A rejected promise does not reach a worker's `error` event unless it is reported.
self.onmessage = (message) => answer(message).catch(reportError);
