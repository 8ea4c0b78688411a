//! WebGPU and the CPU give the reference's scores, and a faulty GPU never gives any.

use crate::golden::Golden;
use crate::page::{ALERT, Page, STATUS, edited_link, golden};
use crate::server::GzipFiles;

/// Loading and scoring here would panic on any blocking read of the GPU.
async fn replay(goldens: impl IntoIterator<Item = Golden>, device: &str) {
    let page = Page::blank().await;
    for golden in goldens {
        page.go(&golden.link).await;
        if let Some(data) = &golden.data {
            page.choose_file(data).await;
        }
        page.use_device(device).await;
        page.run().await;
        page.expect(STATUS, device).await;
        golden.assert_matches(&page.samples().await);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn webgpu_loads_and_scores_both_architectures_as_transformers_does() {
    replay(["t5-own-file", "llama-int8"].map(golden), "WebGPU").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a software adapter takes over a minute"]
async fn webgpu_replays_every_golden_link_of_a_tiny_model() {
    replay(Golden::all().into_iter().filter(Golden::is_tiny), "WebGPU").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_cpu_scores_both_architectures_as_transformers_does() {
    replay(Golden::all().into_iter().filter(Golden::is_tiny), "CPU").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn without_an_adapter_the_cpu_is_used_and_the_page_says_why() {
    let page = Page::blank().await;
    for prelude in
        ["GPU.prototype.requestAdapter = async () => null;", "delete WorkerNavigator.prototype.gpu;"]
    {
        page.go(&golden("llama-chat").link).await;
        page.host().worker_prelude = prelude.into();
        page.run().await;
        page.expect(STATUS, "the CPU, because this system offers no GPU adapter").await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_gpu_that_is_slow_or_fails_is_passed_over_and_the_page_says_why() {
    let as_hardware =
        "Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', { value: false });";
    let page = Page::blank().await;
    for (fault, expected) in [
        ("", "the CPU, which was faster in a trial than the GPU"),
        (
            "const pop = GPUDevice.prototype.popErrorScope;
            GPUDevice.prototype.popErrorScope = function () {
                return pop.call(this).then(() => new GPUInternalError('too many registers'));
            };",
            "too many registers",
        ),
        ("GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error('no driver'));", "no driver"),
    ] {
        page.go(&golden("llama-chat").link).await;
        page.host().worker_prelude = format!("{as_hardware} {fault}");
        page.press("Run").await;
        page.find(&format!("{STATUS}[contains(., 'on the CPU')][contains(., '{expected}')]")).await;
        golden("llama-chat").assert_matches(&page.samples().await);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_browser_without_relaxed_simd_gets_the_plain_engine() {
    let page = Page::blank().await;
    for (prelude, engine, name) in [
        ("WebAssembly.validate = () => false;", "/engine_bg.wasm.gz", "llama-chat"),
        ("", "/engine-relaxed_bg.wasm.gz", "t5-paraphrase"),
    ] {
        page.go(&golden(name).link).await;
        page.host().worker_prelude = prelude.into();
        assert_eq!(page.requests(engine), 0);
        page.run().await;
        golden(name).assert_matches(&page.samples().await);
        assert!(page.requests(engine) > 0);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_engine_is_reported_and_one_that_the_browser_has_inflated_runs() {
    let golden = golden("llama-chat");
    let page = Page::open(&golden.link).await;
    page.host().gzip_files = GzipFiles::Withhold;
    page.press("Run").await;
    page.expect(ALERT, "answered 404 for engine").await;

    page.host().gzip_files = GzipFiles::DeclareEncoding;
    page.press("Try again").await;
    page.finish().await;
    golden.assert_matches(&page.samples().await);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a software adapter takes minutes over a real model"]
async fn flan_t5_small_runs_within_the_default_limits_of_webgpu() {
    let golden = golden("flan-t5-small-one");
    let page = Page::open(&golden.link).await;
    // The adapter reports the limits of a device that asks for nothing, as a phone's does.
    page.host().worker_prelude =
        "const { limits } = await (await navigator.gpu.requestAdapter()).requestDevice();
        if (limits.maxStorageBufferBindingSize !== 128 << 20) throw new Error('these are not the defaults');
        Object.defineProperty(GPUAdapter.prototype, 'limits', { value: limits });"
            .into();
    page.use_device("WebGPU").await;
    page.run().await;
    golden.assert_matches(&page.samples().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pass_on_webgpu_is_eight_dispatches_a_layer_and_one_read_back() {
    let page = Page::blank().await;
    page.host().worker_prelude = "const post = self.postMessage;
        const calls = { dispatchWorkgroups: 0, mapAsync: 0 };
        let loaded = false;
        function count({ prototype }, method) {
            const original = prototype[method];
            prototype[method] = function (...values) {
                if (loaded) calls[method] += 1;
                return original.apply(this, values);
            };
        }
        count(GPUComputePassEncoder, 'dispatchWorkgroups');
        count(GPUBuffer, 'mapAsync');
        self.postMessage = (event) => {
            loaded ||= event === 'Loaded';
            post(event.Scored ? { Failed: `Calls: ${Object.values(calls)}.` } : event);
        };"
    .into();
    let calls = async |perturbations: usize| {
        page.go(&edited_link("llama-stories", |experiment| {
            experiment.limit = Some(1);
            experiment.perturbations.truncate(perturbations);
        }))
        .await;
        page.use_device("WebGPU").await;
        page.press("Run").await;
        page.expect(ALERT, "Calls: ").await
    };
    // Two layers, then a normalisation, the choice of rows, the logits and their log-softmax.
    let one_pass = calls(0).await;
    assert!(one_pass.contains("Calls: 20,1."), "{one_pass}");
    // Until the GPU has been timed, even the prompts of one item are too many for a batch.
    let several = calls(usize::MAX).await;
    assert!((2..8).any(|passes| several.contains(&format!("Calls: {},{passes}.", 20 * passes))), "{several}");
}

/// Makes every shader that holds `marker` fail to compile.
fn break_shaders(marker: &str) -> String {
    format!(
        "const compile = GPUDevice.prototype.createShaderModule;
        GPUDevice.prototype.createShaderModule = function (shader) {{
            return compile.call(this, {{ code: shader.code.replace('{marker}', '?') }});
        }};"
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn a_faulty_gpu_stops_the_run_before_any_score() {
    let golden = golden("llama-chat");
    let page = Page::blank().await;
    for (prelude, expected) in [
        (break_shaders("workgroupBarrier"), "reported an error"),
        (break_shaders("sqrt"), "reported an error"),
        // Kernels are skipped, and no error is raised.
        ("GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {};".into(), "known answer wrong"),
    ] {
        page.go(&golden.link).await;
        page.host().worker_prelude = prelude;
        page.use_device("WebGPU").await;
        page.press("Run").await;
        let message = page.text(ALERT).await;
        assert!(message.contains(expected), "{message}");
        assert!(!page.has_results().await);
    }
    page.press("Continue on the CPU").await;
    page.finish().await;
    golden.assert_matches(&page.samples().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_gpu_that_fails_in_mid_run_scores_nothing_further() {
    let page = Page::blank().await;
    let too_many_workgroups = "pass.dispatchWorkgroups = function () { dispatch.call(this, 1e9); }";
    // Each has its own seed, since a finished run would be shown in place of one that fails.
    for (seed, fault) in [(1, too_many_workgroups), (2, "(await device).destroy()")] {
        page.go(&edited_link("llama-stories", |experiment| {
            experiment.limit = Some(30);
            experiment.seed = seed;
        }))
        .await;
        // The fault comes just after the first results.
        page.host().worker_prelude = format!(
            "const post = self.postMessage, open = GPUAdapter.prototype.requestDevice;
            const pass = GPUComputePassEncoder.prototype, dispatch = pass.dispatchWorkgroups;
            let device;
            GPUAdapter.prototype.requestDevice = function (wanted) {{
                return device = open.call(this, wanted);
            }};
            self.postMessage = async (event) => {{
                post(event);
                if (event.Scored) {fault};
            }};"
        );
        page.use_device("WebGPU").await;
        page.press("Run").await;
        page.expect(ALERT, "reported an error").await;
        let kept = page.samples().await;
        assert_eq!(page.report().await["finished"], 1, "the first share is one item");

        page.press("Continue on the CPU").await;
        page.expect(STATUS, "Scored 30 questions on WebGPU").await;
        page.expect(STATUS, "then on the CPU").await;
        assert!(page.samples().await.starts_with(&kept));
    }
}
