//! The program behind `cargo xtask gpu-kit`, which a kit also holds as `run`.

use anyhow::Result;
use clap::Parser;
use xtask::bench::kit::{self, KitOptions};

#[tokio::main]
async fn main() -> Result<()> {
    kit::main(KitOptions::parse()).await
}
