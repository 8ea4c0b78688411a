//! Serves a folder of static files, for `brittle serve` and `cargo xtask serve`.

mod files;

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio_io_timeout::TimeoutStream;

/// How long a client may take to send a request's headers, or to take any more of an answer.
const STALL_LIMIT: Duration = Duration::from_secs(30);

/// Starts to listen at an address. Port 0 is any free one.
pub fn listen(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address)
        .with_context(|| format!("Cannot listen on {address}; choose another port with --port"))
}

/// Answers until the process ends. A file's `.gz` twin is sent in its place to whoever accepts that.
pub fn serve(listener: TcpListener, folder: &Path) -> Result<()> {
    serve_with_stall_limit(listener, folder, STALL_LIMIT)
}

/// Serves as [`serve`] does, and drops a client that has stalled for `limit`.
pub fn serve_with_stall_limit(listener: TcpListener, folder: &Path, limit: Duration) -> Result<()> {
    let site = TowerToHyperService::new(files::router(folder)?);
    listener.set_nonblocking(true)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        let mut listener = tokio::net::TcpListener::from_std(listener)?;
        loop {
            // axum's `accept` waits out errors such as too many open files.
            let mut stream = TimeoutStream::new(axum::serve::Listener::accept(&mut listener).await.0);
            stream.set_write_timeout(Some(limit));
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(limit);
            tokio::spawn(http.serve_connection(TokioIo::new(Box::pin(stream)), site.clone()));
        }
    })
}
