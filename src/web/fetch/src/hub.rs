//! What the file worker asks the Hub for a page.

use brittle_base::data::hub::{Fetched, HubFile, HubRequest};
use brittle_base::format::{capitalize, duration, quote};
use brittle_base::hub::transport::download;
use brittle_base::model::{FileHasher, ModelCard};
use js_sys::{Array, Uint8Array};

use crate::{Fetch, scope};

/// Takes the Hub's address and a [`HubRequest`] as JSON, and posts a sentence whenever it waits.
///
/// Returns a pair: a `Result` as JSON, and an array with the name and the bytes of each downloaded file.
pub async fn serve(json: &str) -> Array {
    let on_wait = |seconds: u32, cause: &str| {
        let status = format!("{}. Trying again in {}…", capitalize(cause), duration(seconds.into()));
        scope().post_message(&status.into()).expect("text can be posted");
    };
    let fetch = Fetch { on_wait: &on_wait };
    let files = Array::new();
    let reply = match serde_json::from_str::<(String, HubRequest)>(json) {
        Ok((hub, HubRequest::Model(name))) => {
            let card = ModelCard::look_up(&name, &fetch, &hub).await;
            serde_json::to_string(&card.map_err(|why| why.to_string()))
        }
        Ok((hub, HubRequest::Table(file))) => {
            let name = match download_table(&fetch, &hub, &file).await {
                Ok(table) => {
                    for (name, bytes) in table.files {
                        files.push(&Array::of2(&name.into(), &Uint8Array::from(&bytes[..])));
                    }
                    Ok(table.name)
                }
                Err(why) => Err(format!("{} was not loaded. {why}", quote(&file.label()))),
            };
            serde_json::to_string(&name)
        }
        Err(_) => serde_json::to_string(&Err::<(), _>("The site has changed. Reload the page.")),
    };
    Array::of2(&reply.expect("a reply is plain data").into(), &files)
}

async fn download_table(fetch: &Fetch<'_>, hub: &str, file: &HubFile) -> Result<Fetched, String> {
    let sentence = |cause: String| format!("{}.", capitalize(&cause));
    let Some(listing) = file.list(fetch, hub).await.map_err(sentence)? else {
        return file.fetch_unlisted(fetch, hub).await.map_err(sentence);
    };
    let mut contents = Vec::new();
    for shard in &listing.files {
        let url = format!("{hub}/{}/{}", listing.folder, shard.name);
        let mut bytes = Vec::new();
        download(fetch, &url, shard, FileHasher::expecting(shard), &mut bytes)
            .await
            .map_err(|why| why.to_string())?;
        contents.push(bytes);
    }
    Ok(listing.filled(contents))
}
