// Hosts the clerk (src/web/file-worker), which answers one message.

/** @typedef {{default: () => Promise<unknown>, serve: (request: string, files: File[]) => unknown}} Clerk */

self.onmessage = (/** @type {MessageEvent<[string, File[], string[]]>} */ { data: [request, files, paths] }) =>
  import(new URL("clerk.js", import.meta.url).href)
    .then(async (/** @type {Clerk} */ clerk) => {
      await clerk.default();
      // The page sets the paths of a dropped folder's files, and a message does not carry that.
      for (const [index, file] of files.entries()) {
        Object.defineProperty(file, "webkitRelativePath", { value: paths[index] });
      }
      self.postMessage(clerk.serve(request, files));
    })
    // A rejected promise does not reach a worker's `error` event unless it is reported.
    .catch(reportError);
