//! The program behind `cargo xtask bench`.

use anyhow::Result;
use clap::Parser;
use xtask::bench::{self, Options};

#[tokio::main]
async fn main() -> Result<()> {
    println!("{}", bench::run(&Options::parse()).await?);
    Ok(())
}
