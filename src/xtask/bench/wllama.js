// Scores prompts with wllama, which is llama.cpp as wasm and starts its own workers. The prompts are sorted,
// so that it can reuse the start that each shares with the one before.

const LIBRARY = "/peer/node_modules/@wllama/wllama/esm";
/** It gives the log-probabilities of this many likeliest tokens, and of no others. */
const TOP_TOKENS = 40;
const now = () => performance.now() / 1000;

/**
 * @param {WllamaTask} task
 * @returns {Promise<Outcome>}
 */
export async function runWllama({ model, samples }) {
  const { Wllama } = await import(`${LIBRARY}/index.js`);
  const wllama = new Wllama({ default: `${origin}${LIBRARY}/wasm/wllama.wasm` }, { suppressNativeLog: true });
  // Otherwise some browsers fetch another build from a CDN.
  wllama.setCompat(null);
  const weights = await (await fetch(`/peer/onnx/${model}/q8_0.gguf`)).blob();
  const threads = navigator.hardwareConcurrency;
  await wllama.loadModel([weights], { n_ctx: 512, n_parallel: 1, n_threads: threads, n_gpu_layers: 0 });

  const start = now();
  let first = 0;
  const byPrompt = Map.groupBy(samples, ({ prompt }) => prompt);
  for (const prompt of [...byPrompt.keys()].sort()) {
    const request = { prompt, max_tokens: 1, temperature: 0, logprobs: TOP_TOKENS, cache_prompt: true };
    const { choices } = await wllama.createCompletion(request);
    /** @type {{token: string}[]} */
    const likeliest = choices[0].logprobs.content[0].top_logprobs;
    for (const sample of byPrompt.get(prompt) ?? []) {
      const answers = likeliest.map(({ token }) => sample.continuations.indexOf(token));
      // With no option in the list, the answer is one past the last, which counts as changed.
      sample.class = answers.find((answer) => answer >= 0) ?? sample.continuations.length;
      sample.loglikelihoods = [];
    }
    first ||= now();
  }
  return { scoring: now() - start, first, finished: now(), samples, device: `wasm, threads: ${threads}` };
}
