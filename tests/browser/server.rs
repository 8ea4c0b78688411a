//! A static host on loopback that can be made to misbehave.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use futures::{StreamExt, stream};
use tower_http::services::ServeDir;

/// The site is served from here, so that no page can rely on being at the top of its host.
const SUB_PATH: &str = "/some/course";

/// A path that xtask names in an environment variable.
pub fn path_from_xtask(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect("run these tests with `cargo xtask test`").into()
}

/// The folder of the built site.
pub fn site() -> PathBuf {
    path_from_xtask("BRITTLE_SITE")
}

/// The file that answers a request for this path.
pub fn site_file(request_path: &str) -> PathBuf {
    site().join(request_path.trim_start_matches(SUB_PATH).trim_start_matches('/'))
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

/// What the host does with a request for a `.gz` file, which is how the site holds the engine.
#[derive(Clone, Copy, Default)]
pub enum GzipFiles {
    #[default]
    Serve,
    /// Adds `Content-Encoding: gzip`, so that the browser inflates the file.
    DeclareEncoding,
    /// Answers 404.
    Withhold,
}

/// How the host behaves, which a test may change at any time.
#[derive(Clone, Default)]
pub struct Behaviour {
    /// JavaScript to run in each new worker before the engine starts.
    pub worker_prelude: String,
    pub weights: Weights,
    pub gzip_files: GzipFiles,
    /// Whether the page is told to use the stand-in for the Hub at `/hub`.
    pub has_hub: bool,
    /// How many of the next requests to that stand-in are answered with 429.
    pub hub_refusals: usize,
    /// Each number makes the site look like another version. Without one, the service worker is withheld,
    /// since its cache would hide the other faults.
    pub site_version: Option<u32>,
    /// Whether it answers nothing.
    pub is_down: bool,
}

/// What the host saw of a request.
#[derive(Clone, Debug)]
pub struct Seen {
    pub path: String,
    /// All else that the request held: its method, query and headers.
    pub details: String,
    pub has_referer: bool,
    /// Its `Range` header.
    pub range: Option<String>,
}

impl Seen {
    fn new(request: &Request) -> Self {
        let headers = request.headers();
        Self {
            path: request.uri().path().into(),
            details: format!("{} {:?} {headers:?}", request.method(), request.uri().query()),
            has_referer: headers.contains_key("referer"),
            range: headers.get("range").map(|range| range.to_str().unwrap().into()),
        }
    }

    pub fn is_for_weights(&self) -> bool {
        self.path.ends_with(".bin")
    }

    pub fn is_for_hub(&self) -> bool {
        self.path.starts_with("/hub/")
    }
}

/// The state that a test shares with its host.
#[derive(Default)]
pub struct Host {
    pub behaviour: Mutex<Behaviour>,
    pub requests: Mutex<Vec<Seen>>,
}

/// Starts serving, and returns the site's address.
pub async fn start(host: Arc<Host>) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}{SUB_PATH}/", listener.local_addr().unwrap());
    let router = Router::new()
        .nest_service(SUB_PATH, ServeDir::new(site()))
        .layer(from_fn_with_state(host, intercept));
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

async fn intercept(State(host): State<Arc<Host>>, request: Request, files: Next) -> Response {
    let seen = Seen::new(&request);
    let behaviour = host.behaviour.lock().unwrap().clone();
    let requests_for_weights = {
        let mut requests = host.requests.lock().unwrap();
        requests.push(seen.clone());
        requests.iter().filter(|earlier| earlier.is_for_weights()).count()
    };
    let path = &seen.path;
    if behaviour.is_down {
        Response::new(Body::from_stream(stream::iter([Err::<Vec<u8>, _>("down")])))
    } else if seen.is_for_hub() {
        answer_as_hub(path, &mut host.behaviour.lock().unwrap().hub_refusals)
    } else if seen.is_for_weights() {
        send_weights(behaviour.weights, requests_for_weights, request, files).await
    } else if path.ends_with(".gz") {
        send_gzip_file(behaviour.gzip_files, files.run(request).await)
    } else if path.ends_with("/sw.js") {
        send_service_worker(behaviour.site_version)
    } else if path.ends_with("/worker.js") && behaviour.site_version.is_none() {
        let script = format!("{}\n{}", behaviour.worker_prelude, read_text("worker.js"));
        ([("content-type", "text/javascript"), ("cache-control", "no-store")], script).into_response()
    } else if behaviour.has_hub && (path.ends_with('/') || path.ends_with(".html")) {
        let page = read_text(if path.ends_with('/') { "index.html" } else { path });
        Html(page.replace(brittle_base::model::HUB, "/hub")).into_response()
    } else {
        files.run(request).await
    }
}

fn read_text(path: &str) -> String {
    fs::read_to_string(site_file(path)).unwrap()
}

fn answer_as_hub(path: &str, refusals: &mut usize) -> Response {
    if *refusals > 0 {
        *refusals -= 1;
        return (StatusCode::TOO_MANY_REQUESTS, [("ratelimit", r#""api";r=0;t=2"#)]).into_response();
    }
    // xtask puts the frozen models of transfer in the site's folder `hub`.
    let body = crate::hub_files::answer(&path["/hub".len()..]).or_else(|| fs::read(site_file(path)).ok());
    body.ok_or(StatusCode::NOT_FOUND).into_response()
}

fn send_service_worker(site_version: Option<u32>) -> Response {
    let Some(version) = site_version else { return StatusCode::NOT_FOUND.into_response() };
    let script = read_text("sw.js").replace(r#""version":""#, &format!(r#""version":"{version} "#));
    ([("content-type", "text/javascript")], script).into_response()
}

fn send_gzip_file(behaviour: GzipFiles, mut file: Response) -> Response {
    match behaviour {
        GzipFiles::Serve => file,
        GzipFiles::DeclareEncoding => {
            file.headers_mut().insert("content-encoding", HeaderValue::from_static("gzip"));
            file
        }
        GzipFiles::Withhold => StatusCode::NOT_FOUND.into_response(),
    }
}

/// `attempt` counts the requests for weights, from 1.
async fn send_weights(behaviour: Weights, attempt: usize, mut request: Request, files: Next) -> Response {
    match behaviour {
        Weights::LoginPage => "<html>Please log in</html>".into_response(),
        Weights::Trickle => files.run(request).await.map(|body| {
            Body::from_stream(body.into_data_stream().then(|chunk| async {
                tokio::time::sleep(Duration::from_millis(20)).await;
                chunk
            }))
        }),
        Weights::Corrupt => {
            let mut bytes = whole_body(files.run(request).await).await;
            *bytes.last_mut().unwrap() ^= 1;
            bytes.into_response()
        }
        Weights::Busy(refusals) if attempt <= refusals => {
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response()
        }
        Weights::CutOnce { .. } if attempt == 1 => {
            let half = first_half(files.run(request).await).await;
            // The pause lets the browser take the half before the connection drops.
            let cut = stream::once(async {
                tokio::time::sleep(Duration::from_secs(1)).await;
                Err("cut")
            });
            Response::new(Body::from_stream(stream::iter([Ok(half)]).chain(cut)))
        }
        Weights::StallOnce if attempt == 1 => {
            let half = first_half(files.run(request).await).await;
            Response::new(Body::from_stream(stream::iter([Ok::<_, &str>(half)]).chain(stream::pending())))
        }
        Weights::CutOnce { ranges: false } => {
            request.headers_mut().remove("range");
            files.run(request).await
        }
        _ => files.run(request).await,
    }
}

async fn whole_body(response: Response) -> Vec<u8> {
    axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap().into()
}

async fn first_half(response: Response) -> Vec<u8> {
    let mut bytes = whole_body(response).await;
    bytes.truncate(bytes.len() / 2);
    bytes
}
