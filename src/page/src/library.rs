//! The models that this page can offer, and where each would come from.

use brittle_core::model::{
    BROWSER_CACHE, HUB, ModelCard, ModelFile, ModelRef, Precision, SITE_INDEX, WEIGHTS, catalog,
};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Cache, Response};

/// The precision that picking a model gives: 8 bits only where their effect has been measured.
pub fn usual_precision(model: &ModelRef) -> Precision {
    if *model == catalog()[0].model { Precision::Int8 } else { Precision::Exact }
}

/// One set of a model's files.
#[derive(Clone, PartialEq)]
pub struct Entry {
    pub card: ModelCard,
    /// Whether this site has its files. If not, they come from the Hub.
    pub hosted: bool,
    /// The bytes that are not in the browser's cache.
    pub to_download: u64,
    has_weights: bool,
}

impl Entry {
    /// The URL of its folder.
    pub fn url(&self) -> String {
        if self.hosted { self.card.model.folder() } else { self.card.model.hub_url(HUB) }
    }

    /// Why it cannot run on this device, if it cannot.
    pub fn refusal(&self, precision: Precision) -> Option<String> {
        crate::browser::machine().refusal(self.card.size_loaded(precision))
    }

    /// Where it comes from, in a sentence.
    pub fn origin(&self) -> &'static str {
        if self.hosted { "this site" } else { "huggingface.co" }
    }
}

/// The catalogue, then what the site hosts. A link can only pick from these,
/// so it cannot point the page at a host or a path of its own.
#[derive(Clone, PartialEq)]
pub struct Library(pub Vec<Entry>);

impl Library {
    pub async fn load() -> Self {
        let hosted = site_index().await.unwrap_or_default();
        let cards = catalog().into_iter().map(|card| (card, false));
        let cache = open_cache().await;
        let mut entries = Vec::new();
        for (card, hosted) in cards.chain(hosted.into_iter().map(|card| (card, true))) {
            let (mut to_download, mut has_weights) = (0, false);
            for file in &card.files {
                if is_cached(cache.as_ref(), file).await {
                    has_weights |= file.whole() == WEIGHTS;
                } else {
                    to_download += file.size;
                }
            }
            entries.push(Entry { card, hosted, to_download, has_weights });
        }
        Self(entries)
    }

    /// The entries that have any weights in the browser's cache, with the bytes that each has there.
    pub fn stored(&self) -> impl Iterator<Item = (&Entry, u64)> {
        let sizes = self.0.iter().map(|entry| (entry, entry.card.size() - entry.to_download));
        sizes.filter(|(entry, _)| entry.has_weights)
    }

    /// Removes a model from the cache, but for the files that another stored model shares.
    pub async fn remove(self, unwanted: ModelCard) -> Self {
        let (own, others): (Vec<_>, Vec<_>) =
            self.stored().map(|(entry, _)| &entry.card).partition(|card| **card == unwanted);
        let is_shared = |file: &&ModelFile| others.iter().any(|card| card.files.contains(file));
        if let Some(cache) = open_cache().await {
            for file in own.iter().flat_map(|card| &card.files).filter(|file| !is_shared(file)) {
                // If this fails, the model is still listed.
                let _ = JsFuture::from(cache.delete_with_str(&file.cache_key())).await;
            }
        }
        Self::load().await
    }

    /// Each model once.
    pub fn models(&self) -> Vec<&ModelRef> {
        let mut models = Vec::new();
        for Entry { card, .. } in &self.0 {
            models.extend((!models.contains(&&card.model)).then_some(&card.model));
        }
        models
    }

    /// The files that give a model at a precision with the least to download. The Hub is asked only
    /// for what the site lacks.
    pub fn find(&self, model: &ModelRef, precision: Precision) -> Option<&Entry> {
        let serves = |Entry { card, .. }: &&Entry| {
            card.model == *model && [precision, Precision::Exact].contains(&card.precision)
        };
        let cost = |entry: &&Entry| {
            (
                entry.refusal(precision).is_some(),
                !entry.hosted && entry.to_download > 0,
                entry.to_download,
                entry.card.size(),
            )
        };
        self.0.iter().filter(serves).min_by_key(cost)
    }
}

/// A site need not have an index.
async fn site_index() -> Option<Vec<ModelCard>> {
    let response: Response = JsFuture::from(window().fetch_with_str(SITE_INDEX)).await.ok()?.unchecked_into();
    let text = JsFuture::from(response.text().ok()?).await.ok()?.as_string()?;
    serde_json::from_slice(text.as_bytes()).ok()
}

async fn open_cache() -> Option<Cache> {
    let caches = window().caches().ok().filter(|caches| !caches.is_undefined())?;
    Some(JsFuture::from(caches.open(BROWSER_CACHE)).await.ok()?.unchecked_into())
}

async fn is_cached(cache: Option<&Cache>, file: &ModelFile) -> bool {
    let Some(cache) = cache else { return false };
    JsFuture::from(cache.match_with_str(&file.cache_key())).await.is_ok_and(|found| !found.is_undefined())
}
