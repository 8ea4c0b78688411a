//! Checks one device, and reports a line of text for each part of the check.

use brittle_base::message::{CHECK_FOLDER, CheckDevice, Event};
use brittle_engine::check::Golden;
use brittle_engine::device::{Benchmark, Compute};
use serde::Deserialize;

use crate::browser::{describe, read_url};
use crate::channel::{Failure, post, post_replies};
use crate::store::ModelBlobs;

/// One of the tiny models in the site's [`CHECK_FOLDER`], as xtask lists it.
#[derive(Deserialize)]
struct TestModel {
    name: String,
    files: Vec<String>,
    golden: Golden,
}

/// A reply without a line is the last.
pub async fn serve(CheckDevice { device }: CheckDevice) -> Result<(), Failure> {
    let report = |line: String| post_replies(0, vec![line]);
    let compute = Compute::open(device).await?;
    post(&Event::Device(compute.info().clone()));
    compute.device_with_gradients().await?;
    report("The kernels and their gradients give the known answers.".into());

    let index = read_url(&format!("{CHECK_FOLDER}/index.json")).await;
    let models: Option<Vec<TestModel>> = index.and_then(|json| serde_json::from_slice(&json).ok());
    if models.is_none() {
        report("The test models could not be fetched, so none was run.".into());
    }
    for TestModel { name, files, golden } in models.into_iter().flatten() {
        let urls: Vec<_> =
            files.into_iter().map(|file| (file.clone(), format!("{CHECK_FOLDER}/{name}/{file}"))).collect();
        let files = ModelBlobs::borrow(&urls).await.map_err(|error| describe(&error))?;
        let difference = golden.run(files, &compute).await.map_err(|error| format!("{name}: {error}"))?;
        report(format!("{name} is within {difference:.6} of PyTorch."));
    }
    for (benchmark, name) in Benchmark::ALL {
        let gigaflops = 2.0 * compute.speed(benchmark).await? / 1e9;
        report(format!("The speed of {name} is {gigaflops:.2} GFLOP/s."));
    }
    post_replies(0, Vec::<String>::new());
    Ok(())
}
