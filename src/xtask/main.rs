//! `cargo xtask`: builds, serves and tests Brittle.

use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::Result;
use brittle_base::model::{HUB, catalog, image_catalog};
use clap::{Args, Parser};
use xtask::{bench, checks, pack, root, site};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, serves and tests Brittle")]
enum Task {
    /// Build the site into dist/ and serve it on loopback
    Serve {
        /// The port to listen on; 0 takes any free one
        #[arg(long, default_value_t = 8080)]
        port: u16,
        #[command(flatten)]
        models: Models,
    },
    /// Build the site into dist/
    Dist(Models),
    /// Pack the site with models and data, for a USB stick or a campus server
    Pack {
        /// A folder to make, or an archive that ends in .zip
        target: PathBuf,
        /// A model to pack, or `none`; may be repeated [default: those of text and of images]
        #[arg(long, value_name = "ID|DIR")]
        model: Vec<String>,
        /// A data set of the Hub, or a file of questions; may be repeated
        #[arg(long, value_name = "NAME|FILE")]
        data: Vec<String>,
    },
    /// Check formatting and run clippy, natively and for wasm
    Lint,
    /// Run every test, the browser tests included
    Test,
    /// Time Brittle against transformers.js and onnxruntime-web in Chromium; needs npm and Python
    Bench(bench::Options),
}

#[derive(Args)]
struct Models {
    /// A further model for the site to host, beside the default ones; may be repeated
    #[arg(long = "model", value_name = "ID|DIR")]
    extra: Vec<String>,
    /// Where the pages get other models and data, such as a mirror
    #[arg(long, value_name = "URL", default_value = HUB)]
    hub: String,
}

fn default_models() -> Vec<String> {
    [catalog(), image_catalog()].map(|mut all| all.swap_remove(0).model.id).into()
}

fn dist(models: Models) -> Result<PathBuf> {
    let out = root().join("dist");
    site::build(&out, &[default_models(), models.extra].concat(), &models.hub)?;
    eprintln!("The site is in {}", out.display());
    Ok(out)
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve { port, models } => {
            // Bound first, so that a taken port is reported before a long build.
            let listener = brittle_net::listen((Ipv4Addr::LOCALHOST, port).into())?;
            let site = dist(models)?;
            println!("Brittle is at http://{}/", listener.local_addr()?);
            brittle_net::serve(listener, &site)
        }
        Task::Dist(models) => dist(models).map(drop),
        Task::Pack { target, model, data } => {
            let models = match &model[..] {
                [] => default_models(),
                [word] if word == "none" => Vec::new(),
                _ => model,
            };
            pack::pack(&target, &models, &data).inspect(|()| eprintln!("The site is in {}", target.display()))
        }
        Task::Lint => checks::lint(),
        Task::Test => checks::test(),
        Task::Bench(options) => tokio::runtime::Runtime::new()?
            .block_on(bench::run(&options))
            .map(|figures| println!("{figures}")),
    }
}
