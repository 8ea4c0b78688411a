//! The models that this page can offer, and where each would come from.

use brittle_core::model::{HUB, ModelCard, ModelRef, SITE_INDEX, catalog};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

/// A model on offer.
#[derive(Clone, PartialEq)]
pub struct Entry {
    pub card: ModelCard,
    /// Whether this site has its files. If not, they come from the Hub.
    pub hosted: bool,
    /// The bytes that are not in the browser's cache.
    pub to_download: u64,
}

impl Entry {
    /// The URL of its folder.
    pub fn url(&self) -> String {
        if self.hosted { self.card.model.folder() } else { self.card.model.hub_url(HUB) }
    }

    /// Where it comes from, in a sentence.
    pub fn origin(&self) -> &'static str {
        if self.hosted { "this site" } else { "huggingface.co" }
    }
}

/// The catalogue, then the other models that the site hosts. A link can only pick from these,
/// so it cannot point the page at a host or a path of its own.
#[derive(Clone, PartialEq)]
pub struct Library(pub Vec<Entry>);

impl Library {
    pub async fn load() -> Self {
        let hosted = site_index().await.unwrap_or_default();
        let mut cards = catalog();
        let extra: Vec<_> = hosted
            .iter()
            .filter(|card| cards.iter().all(|known| known.model != card.model))
            .cloned()
            .collect();
        cards.extend(extra);
        let mut entries = Vec::new();
        for card in cards {
            let mut to_download = 0;
            for file in &card.files {
                to_download += if is_cached(&file.cache_key()).await { 0 } else { file.size };
            }
            entries.push(Entry {
                hosted: hosted.iter().any(|other| other.model == card.model),
                card,
                to_download,
            });
        }
        Self(entries)
    }

    pub fn find(&self, model: &ModelRef) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.card.model == *model)
    }
}

/// A site need not have an index.
async fn site_index() -> Option<Vec<ModelCard>> {
    let response: Response = JsFuture::from(window().fetch_with_str(SITE_INDEX)).await.ok()?.unchecked_into();
    let text = JsFuture::from(response.text().ok()?).await.ok()?.as_string()?;
    serde_json::from_slice(text.as_bytes()).ok()
}

async fn is_cached(key: &str) -> bool {
    let Some(caches) = window().caches().ok().filter(|caches| !caches.is_undefined()) else { return false };
    JsFuture::from(caches.match_with_str(key)).await.is_ok_and(|found| !found.is_undefined())
}
