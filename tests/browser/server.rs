//! A static host on loopback that can be made to misbehave.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use futures::{StreamExt, stream};
use tower_http::services::ServeDir;

const SUB_PATH: &str = "/some/course";

/// A path that xtask names in a variable.
pub fn given(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect("run these tests with `cargo xtask test`").into()
}

pub fn site() -> PathBuf {
    given("BRITTLE_SITE")
}

/// What the host does with a request for weights.
#[derive(Clone, Copy, Default)]
pub enum Weights {
    #[default]
    Serve,
    /// Sends a chunk every 20 ms.
    Trickle,
    /// Sends a login page, with status 200.
    LoginPage,
    /// Sends them with the last byte changed.
    Corrupt,
    /// Answers 429 to this many requests, and asks for a wait of a second.
    Busy(usize),
    /// Falls silent halfway through the first answer.
    StallOnce,
    /// Drops the first connection halfway, and then serves ranges or ignores them.
    CutOnce { ranges: bool },
}

#[derive(Default)]
pub struct Host {
    /// Every path asked for.
    pub requests: Vec<String>,
    /// All else that each request held: its method, query and headers.
    pub carried: Vec<String>,
    /// JavaScript to run in each new worker before the engine starts.
    pub worker_prelude: String,
    pub weights: Weights,
    /// Whether the page is told to use the stand-in for the Hub at `/hub`.
    pub has_hub: bool,
    /// How many of the next requests to that stand-in are answered with 429.
    pub hub_refusals: usize,
    /// The paths that were asked for with a `Referer`.
    pub referred: Vec<String>,
    /// The `Range` header of each request for weights.
    pub ranges: Vec<Option<String>>,
    /// Without this, the service worker is withheld, since its cache would hide the other faults. Each is another version.
    pub edition: Option<u32>,
    /// Whether it answers nothing.
    pub is_down: bool,
}

/// Starts serving, and returns the page's address.
pub async fn start(host: Arc<Mutex<Host>>) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}{SUB_PATH}/", listener.local_addr().unwrap());
    let router = Router::new()
        .nest_service(SUB_PATH, ServeDir::new(site()))
        .layer(from_fn_with_state(host, intercept));
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

async fn intercept(State(host): State<Arc<Mutex<Host>>>, mut request: Request, next: Next) -> Response {
    let path = request.uri().path().to_owned();
    let is_weights = path.ends_with(".bin");
    let (prelude, weights, tries, has_hub, edition, is_down) = {
        let mut host = host.lock().unwrap();
        host.requests.push(path.clone());
        host.carried.push(format!(
            "{} {:?} {:?}",
            request.method(),
            request.uri().query(),
            request.headers()
        ));
        if request.headers().contains_key("referer") {
            host.referred.push(path.clone());
        }
        if path.starts_with("/hub/") && host.hub_refusals > 0 {
            host.hub_refusals -= 1;
            return (StatusCode::TOO_MANY_REQUESTS, [("ratelimit", r#""api";r=0;t=2"#)]).into_response();
        }
        if is_weights {
            host.ranges.push(request.headers().get("range").map(|range| range.to_str().unwrap().into()));
        }
        (
            host.worker_prelude.clone(),
            host.weights,
            host.ranges.len(),
            host.has_hub,
            host.edition,
            host.is_down,
        )
    };
    match (is_weights, weights) {
        _ if is_down => Response::new(Body::from_stream(stream::iter([Err::<Vec<u8>, _>("down")]))),
        _ if path.ends_with("/sw.js") => {
            let script = std::fs::read_to_string(site().join("sw.js")).unwrap();
            let own = edition.map(|own| script.replace(r#""version":""#, &format!(r#""version":"{own} "#)));
            ([("content-type", "text/javascript")], own.ok_or(StatusCode::NOT_FOUND)).into_response()
        }
        _ if path.ends_with("/worker.js") && edition.is_none() => {
            let script = format!("{prelude}\n{}", std::fs::read_to_string(site().join("worker.js")).unwrap());
            ([("content-type", "text/javascript"), ("cache-control", "no-store")], script).into_response()
        }
        _ if path.starts_with("/hub/") => {
            let frozen = || std::fs::read(site().join(&path[1..])).ok();
            crate::hub_files::answer(&path[4..]).or_else(frozen).ok_or(StatusCode::NOT_FOUND).into_response()
        }
        _ if (path.ends_with('/') || path.ends_with(".html")) && has_hub => {
            let name = if path.ends_with('/') { "index.html" } else { path.rsplit('/').next().unwrap() };
            let page = std::fs::read_to_string(site().join(name)).unwrap();
            Html(page.replace(brittle_base::model::HUB, "/hub")).into_response()
        }
        (true, Weights::LoginPage) => "<html>Please log in</html>".into_response(),
        (true, Weights::Trickle) => next.run(request).await.map(|body| {
            Body::from_stream(body.into_data_stream().then(|chunk| async {
                tokio::time::sleep(Duration::from_millis(20)).await;
                chunk
            }))
        }),
        (true, Weights::Corrupt) => {
            let mut bytes = whole(next.run(request).await).await;
            *bytes.last_mut().unwrap() ^= 1;
            bytes.into_response()
        }
        (true, Weights::Busy(times)) if tries <= times => {
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response()
        }
        (true, Weights::CutOnce { .. }) if tries == 1 => {
            let mut bytes = whole(next.run(request).await).await;
            bytes.truncate(bytes.len() / 2);
            let cut = stream::once(async {
                tokio::time::sleep(Duration::from_secs(1)).await;
                Err("cut")
            });
            Response::new(Body::from_stream(stream::iter([Ok(bytes)]).chain(cut)))
        }
        (true, Weights::StallOnce) if tries == 1 => {
            let mut bytes = whole(next.run(request).await).await;
            bytes.truncate(bytes.len() / 2);
            Response::new(Body::from_stream(stream::iter([Ok::<_, &str>(bytes)]).chain(stream::pending())))
        }
        (_, Weights::CutOnce { ranges: false }) => {
            request.headers_mut().remove("range");
            next.run(request).await
        }
        _ => next.run(request).await,
    }
}

async fn whole(response: Response) -> Vec<u8> {
    axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap().into()
}
