//! The files of a drop. Those in a folder get the `webkitRelativePath` that a folder picker gives them.

use gloo::file::{File, FileList};
use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::DataTransfer;

const PATH: &str = "webkitRelativePath";

// The few parts of the File and Directory Entries API that are needed.
#[wasm_bindgen]
extern "C" {
    type Transfer;
    #[wasm_bindgen(method, getter)]
    fn items(this: &Transfer) -> JsValue;

    type Item;
    #[wasm_bindgen(method, js_name = webkitGetAsEntry)]
    fn entry(this: &Item) -> Option<Entry>;

    type Entry;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Entry) -> String;
    #[wasm_bindgen(method, getter, js_name = fullPath)]
    fn path(this: &Entry) -> String;
    #[wasm_bindgen(method, getter, js_name = isDirectory)]
    fn is_folder(this: &Entry) -> bool;
    #[wasm_bindgen(method)]
    fn file(this: &Entry, resolve: &Function, reject: &Function);
    #[wasm_bindgen(method, js_name = createReader)]
    fn reader(this: &Entry) -> Reader;

    type Reader;
    #[wasm_bindgen(method, js_name = readEntries)]
    fn read(this: &Reader, resolve: &Function, reject: &Function);
}

/// A file's path from the name of its folder on, which is empty if it came alone.
pub fn path(file: &File) -> JsValue {
    Reflect::get(AsRef::<web_sys::File>::as_ref(file), &PATH.into()).unwrap_or_default()
}

/// Gives at least one file, or nothing if none was dropped. A folder that is empty or cannot be listed is
/// given as it is, so that its reader says that it cannot be opened.
pub fn files(transfer: &DataTransfer) -> Option<impl Future<Output = Vec<File>> + use<>> {
    let loose = FileList::from(transfer.files().filter(|files| files.length() > 0)?).to_vec();
    // The items can only be read while their event is handled.
    let items = Array::from(&transfer.unchecked_ref::<Transfer>().items());
    let entries: Vec<_> = items.iter().filter_map(|item| item.unchecked_into::<Item>().entry()).collect();
    Some(async move {
        if !entries.iter().any(Entry::is_folder) {
            return loose;
        }
        walk(entries).await.ok().filter(|files| !files.is_empty()).unwrap_or(loose)
    })
}

/// Every file among the entries and in their folders. Within a folder, names that start with a
/// dot are skipped.
async fn walk(mut entries: Vec<Entry>) -> Result<Vec<File>, JsValue> {
    // Folders that are dropped together, such as one for each class, get a parent.
    let parent = if entries.len() > 1 { "dropped files" } else { "" };
    let paths = Array::new();
    let opening = Array::new();
    while let Some(entry) = entries.pop() {
        if !entry.is_folder() {
            paths.push(&format!("{parent}{}", entry.path()).trim_start_matches('/').into());
            opening.push(&Promise::new(&mut |resolve, reject| entry.file(&resolve, &reject)));
            continue;
        }
        // A folder is listed in batches, the last of which is empty.
        let reader = entry.reader();
        loop {
            let batch = JsFuture::from(Promise::new(&mut |resolve, reject| reader.read(&resolve, &reject)));
            let batch = Array::from(&batch.await?);
            if batch.length() == 0 {
                break;
            }
            let batch = batch.iter().map(Entry::unchecked_from_js);
            entries.extend(batch.filter(|entry| !entry.name().starts_with('.')));
        }
    }
    let opened = Array::from(&JsFuture::from(Promise::all(&opening)).await?);
    let mut files = Vec::new();
    for (file, path) in opened.iter().zip(paths.iter()) {
        let file: web_sys::File = file.unchecked_into();
        let property = Object::new();
        Reflect::set(&property, &"value".into(), &path)?;
        Object::define_property(file.unchecked_ref::<Object>(), &PATH.into(), &property);
        files.push(file.into());
    }
    files.reverse();
    Ok(files)
}
