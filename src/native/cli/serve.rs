//! `brittle serve`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub struct Args {
    /// A folder that holds the site, such as `cargo xtask dist` writes
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The address to listen on; 0.0.0.0 lets everyone on your network read the folder
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
}

/// Serves until the process is ended.
pub fn run(Args { folder, host, port }: Args) -> Result<()> {
    // So that a slip of the hand does not put a home folder on the network.
    ensure!(
        ["index.html", "worker.js"].iter().all(|name| folder.join(name).is_file()),
        "{} is not a folder with Brittle’s site. If it is an archive, unpack it first.",
        folder.display()
    );
    let listener = brittle_net::listen(SocketAddr::new(host, port))?;
    println!("Brittle is at http://{}/", listener.local_addr()?);
    if !host.is_loopback() {
        eprintln!(
            "Others reach it at this computer’s own address. Over plain HTTP their browsers offer no \
             WebGPU, and keep nothing for offline use."
        );
    }
    brittle_net::serve(listener, &folder)
}
