//! A model in a folder on the user's device. Its files are read in place, and never copied.

use brittle_base::message::ModelRequest;
use brittle_base::model::ModelCard;
use gloo::file::{File, ObjectUrl};

use crate::browser::{folder_and_path, machine};
use crate::file_worker::{self, Topic};
use crate::library::{Entry, Home};

/// The model among all that a folder picker gave, which includes the files of subfolders.
pub async fn open(mut files: Vec<File>) -> Result<Entry, String> {
    let (name, _) = files.first().and_then(folder_and_path).unwrap_or_default();
    files.retain(|file| folder_and_path(file).is_some_and(|(_, path)| !path.contains('/')));
    let request = ModelRequest::Folder(name, machine());
    let (card, _): (ModelCard, _) = file_worker::ask(Topic::ModelFolder, &request, &files).await?;
    files.retain(|file| card.files.iter().any(|needed| needed.name == file.name()));
    let urls = files.into_iter().map(|file| (file.name(), ObjectUrl::from(file))).collect();
    Ok(Entry::new(card, Home::Folder(urls)))
}
