// Hosts the clerk (src/web/file-worker) for one request to the Hub. Before its answer, it may post sentences that say why it waits.

/** @typedef {{default: () => Promise<unknown>, ask_hub: (request: string) => Promise<unknown>}} HubClerk */

self.onmessage = (/** @type {MessageEvent<string>} */ { data: request }) =>
  import(new URL("clerk.js", import.meta.url).href)
    .then(async (/** @type {HubClerk} */ clerk) => {
      await clerk.default();
      self.postMessage(await clerk.ask_hub(request));
    })
    // A rejected promise does not reach a worker's `error` event unless it is reported.
    .catch(reportError);
