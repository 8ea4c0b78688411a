//! Which files of a folder are served, and with what headers.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, IF_RANGE, LAST_MODIFIED, RANGE, VARY, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use tower_http::services::ServeDir;
use tower_http::set_header::SetResponseHeaderLayer;

/// Answers every request from the files in `folder`.
pub fn router(folder: &Path) -> Result<Router> {
    let root = folder.canonicalize().with_context(|| format!("Cannot read {}", folder.display()))?;
    // The files keep their names from one version to the next, so a browser must ask whether its
    // copy is current.
    let headers = [
        (CACHE_CONTROL, "no-cache"),
        (VARY, "accept-encoding"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // These isolate a page from other origins, which lets its workers share one copy of a model.
        (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
        (HeaderName::from_static("cross-origin-embedder-policy"), "require-corp"),
    ];
    let mut router = Router::new().fallback(answer).with_state(root);
    for (name, value) in headers {
        router = router.layer(SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value)));
    }
    Ok(router)
}

async fn answer(State(root): State<PathBuf>, request: Request) -> Result<Response, StatusCode> {
    let (mut head, _) = request.into_parts();
    // A redirect from `//name` to `//name/` would send a browser to the host of that name.
    let address = head.uri.path_and_query().map_or("", |address| address.as_str().trim_start_matches('/'));
    head.uri = format!("/{address}").parse().or(Err(StatusCode::BAD_REQUEST))?;
    if !is_public(&root, head.uri.path()) {
        return Err(StatusCode::NOT_FOUND);
    }
    let mut files = ServeDir::new(root).precompressed_gzip();
    let mut send = async |head| {
        let response = files.try_call(Request::from_parts(head, Body::empty())).await;
        response.map(IntoResponse::into_response).or(Err(StatusCode::NOT_FOUND))
    };
    // `ServeDir` ignores If-Range, by which a client asks for a part only if the file is still the same.
    if let Some(clients_version) = head.headers.get(IF_RANGE) {
        let mut for_whole = head.clone();
        for_whole.headers.remove(RANGE);
        let whole = send(for_whole).await?;
        if whole.headers().get(LAST_MODIFIED) != Some(clients_version) {
            return Ok(whole);
        }
    }
    send(head).await
}

/// Whether every file that could answer for this address lies within `root`, and has no hidden name.
fn is_public(root: &Path, address: &str) -> bool {
    let is_plain = |path: &Path| {
        path.components()
            .all(|part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b".")))
    };
    let Ok(decoded) = percent_decode_str(&address[1..]).decode_utf8() else { return false };
    if !is_plain(Path::new(&*decoded)) {
        return false;
    }
    let asked = root.join(&*decoded);
    let file = if asked.is_dir() { asked.join("index.html") } else { asked.clone() };
    let gzipped = file.with_added_extension("gz");
    [asked, file, gzipped]
        .iter()
        .flat_map(|path| path.canonicalize())
        .all(|real| real.strip_prefix(root).is_ok_and(is_plain))
}
