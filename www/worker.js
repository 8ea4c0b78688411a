// Starts the engine (src/web/engine-worker). Its wasm is larger than many hosts allow a file to be, so the
// site holds it only gzipped. It is inflated here, and compiled as it arrives. A helper is sent the module
// that its lead has compiled, which saves it the time and the memory.

import { engineName } from "./engine-name.js";
import { disguiseInternalGpuErrors } from "./gpu-errors.js";

/** @typedef {{default: (options: {module_or_path: WebAssembly.Module}) => Promise<unknown>}} EngineScript */

/** A gzip file starts with this byte, and a wasm module with 0. */
const GZIP_FIRST_BYTE = 0x1f;

/** @param {string} name */
async function fetchWasm(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`The host answered ${response.status} for ${name}`);
  // Some hosts send a .gz file with `Content-Encoding: gzip`, and the browser has then inflated it already.
  // Others gzip it a second time and send the same header, so only the bytes can tell.
  const [preview, body] = response.body.tee();
  const reader = preview.getReader();
  const isGzipped = (await reader.read()).value?.[0] === GZIP_FIRST_BYTE;
  // This only settles once the other branch has ended. If that fails, the compiler reports why.
  reader.cancel().catch(() => {});
  const wasm = isGzipped ? body.pipeThrough(new DecompressionStream("gzip")) : body;
  return new Response(wasm, { headers: { "content-type": "application/wasm" } });
}

/** @returns {Promise<WebAssembly.Module>} */
async function getModule() {
  if (self.name === "helper") {
    return new Promise((resolve) => addEventListener("message", ({ data }) => resolve(data), { once: true }));
  }
  const module = await WebAssembly.compileStreaming(fetchWasm(`${engineName()}_bg.wasm.gz`));
  postMessage(module);
  return module;
}

async function start() {
  disguiseInternalGpuErrors();
  /** @type {[EngineScript, WebAssembly.Module]} */
  const [engine, module] = await Promise.all([
    import(new URL("engine.js", import.meta.url).href),
    getModule(),
  ]);
  await engine.default({ module_or_path: module });
}

// A rejected promise does not reach a worker's `error` event unless it is reported.
start().catch(reportError);
