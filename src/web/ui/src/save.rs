//! Hands files to the user.

use gloo::file::{Blob, BlobContents, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::utils::document;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlAnchorElement, HtmlCanvasElement, HtmlImageElement};

/// Pixels of a PNG for each unit of its SVG.
const SCALE: u32 = 2;
/// How long a browser gets to start a download before its URL is revoked.
const URL_LIFETIME_MS: u32 = 60_000;

pub fn file(name: &str, content: impl BlobContents) {
    let url = ObjectUrl::from(Blob::new_with_options(content, Some("application/octet-stream")));
    download(name, &url);
    Timeout::new(URL_LIFETIME_MS, move || drop(url)).forget();
}

/// Saves an SVG as a PNG. It fails on a picture that is larger than the browser's largest canvas.
pub async fn png(name: &str, svg: &str) -> Result<(), JsValue> {
    let image = HtmlImageElement::new()?;
    let source = ObjectUrl::from(Blob::new_with_options(svg, Some("image/svg+xml")));
    image.set_src(&source);
    JsFuture::from(image.decode()).await?;
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width(SCALE * image.natural_width());
    canvas.set_height(SCALE * image.natural_height());
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.scale(SCALE.into(), SCALE.into())?;
    context.draw_image_with_html_image_element(&image, 0.0, 0.0)?;
    let url = canvas.to_data_url()?;
    url.starts_with("data:image/png").then(|| download(name, &url)).ok_or(JsValue::NULL)
}

fn download(name: &str, url: &str) {
    let anchor: HtmlAnchorElement = document().create_element("a").expect("a is a tag").unchecked_into();
    anchor.set_href(url);
    anchor.set_download(name);
    anchor.click();
}
