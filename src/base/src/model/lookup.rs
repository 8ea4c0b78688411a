//! Makes the card of any model on the Hub, with a few small requests.

use serde::Deserialize;

use super::{Architecture, CONFIG, HUB, ModelCard, ModelRef, Precision, Unsupported, catalog, needed_files};
use crate::data::hub::transport::{Transport, ask};
use crate::data::hub::tree::entries;
use crate::format::quote;

const NOT_THE_HUB: &str =
    "its answer is not what the Hub sends (a proxy or a login page may have replaced it)";

/// Why a Hub id gives no model.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum LookupError {
    #[error("{} is not a Hub id. One looks like openai-community/gpt2.", quote(.0))]
    NotAnId(String),
    #[error("The Hub has no public model {}. Check the spelling. For a private model, give its folder, or on the command line set HF_TOKEN to a token that may read it.", quote(.0))]
    NotFound(String),
    #[error("{} is gated: the Hub hands it only to those who have accepted its terms. Accept them, and then give its folder, or on the command line set HF_TOKEN to your token.", quote(.0))]
    Gated(String),
    #[error("The Hub could not be asked about {}: {cause}.", quote(.id))]
    Failed { id: String, cause: String },
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

#[derive(Deserialize)]
struct Info {
    id: String,
    sha: String,
    /// `false`, or how access is granted.
    #[serde(default)]
    gated: serde_json::Value,
}

/// Whether `path` can follow a host in a URL, or a folder on a disk, and stay below it.
pub fn is_plain_path(path: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.=".contains(c))
    };
    path.len() <= 300 && path.split('/').all(is_plain)
}

impl ModelCard {
    /// The card of `ID`, `ID@REVISION` or a model's address on the Hub, from the Hub at `hub`.
    pub async fn look_up(name: &str, transport: &impl Transport, hub: &str) -> Result<Self, LookupError> {
        let name = name.trim().trim_start_matches(HUB).trim_matches('/');
        let (id, revision) =
            name.split_once('@').or_else(|| name.split_once("/tree/")).unwrap_or((name, "main"));
        let revision = revision.replace("%2F", "/").replace("%2f", "/");
        let is_valid = |model: &ModelRef| {
            is_plain_path(&model.id)
                && model.id.matches('/').count() <= 1
                && !model.is_folder()
                && is_plain_path(&model.revision)
        };
        if !is_valid(&ModelRef { id: id.into(), revision: revision.clone() }) {
            return Err(LookupError::NotAnId(name.into()));
        }
        let failed = |cause: String| LookupError::Failed { id: name.into(), cause };
        let fetch = async |path: String, withheld: LookupError| {
            let (head, body) = ask(transport, &format!("{hub}/{path}")).await.map_err(failed)?;
            match (head.status, &withheld) {
                (200, _) => Ok(body),
                (401 | 404, _) | (403, LookupError::Gated(_)) => Err(withheld),
                (status, _) => Err(failed(format!("it answered {status}"))),
            }
        };

        // A revision such as refs/pr/1 is one part of the path.
        let about = format!("api/models/{id}/revision/{}", revision.replace('/', "%2F"));
        let info = fetch(about, LookupError::NotFound(name.into())).await?;
        let info: Info = serde_json::from_slice(&info).map_err(|_| failed(NOT_THE_HUB.into()))?;
        let (model, is_gated) =
            (ModelRef { id: info.id, revision: info.sha }, info.gated == true || info.gated.is_string());
        if let Some(card) = catalog().into_iter().find(|card| card.model == model) {
            return Ok(card);
        } else if is_gated && !transport.has_token() {
            return Err(LookupError::Gated(model.id));
        } else if !is_valid(&model) {
            return Err(failed("its answer names no model".into()));
        }
        let ModelRef { id, revision } = &model;
        let withheld = || if is_gated { LookupError::Gated(id.clone()) } else { failed(NOT_THE_HUB.into()) };
        let listed = entries(transport, &format!("{hub}/api/models/{id}/tree/{revision}")).await;
        let listed = listed.map_err(failed)?.ok_or_else(withheld)?;
        let names: Vec<&str> = listed.iter().map(|entry| &entry.path[..]).collect();
        // The architecture is the more telling refusal.
        let architecture = match names.contains(&CONFIG) {
            true => Some(Architecture::parse(
                &fetch(format!("{id}/resolve/{revision}/{CONFIG}"), withheld()).await?,
            )?),
            false => None,
        };
        let file = |name: &str| listed.iter().find(|entry| entry.path == name)?.file();
        let files = needed_files(&names, architecture.as_ref())?.into_iter().map(file).collect::<Option<_>>();
        let files = files.ok_or_else(withheld)?;
        let classes = architecture.iter().flat_map(Architecture::classes).collect();
        let images = architecture.is_some_and(|architecture| architecture.takes_images());
        Ok(Self { model, note: String::new(), precision: Precision::Exact, images, classes, files })
    }
}
