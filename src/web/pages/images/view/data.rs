//! The choice of images.

use std::rc::Rc;

use brittle_base::data::{DataRef, Source};
use brittle_base::format::{count, quote};
use brittle_image::album::{Album, SCENES_HELP};
use brittle_image::classes::{LEAVE_OUT, readable};
use brittle_image::{HUB_SETS, split};
use brittle_ui::hub;
use brittle_ui::view::controls::{Number, Offer, Pick, ask, file_button, select};
use yew::prelude::*;

use super::camera::Camera;
use super::{Link, offer};
use crate::app::{App, FileMsg, Intake, Msg};
use crate::edit::Edit;
use crate::set::Set;

/// The keys of a mapping that images take, each with its label and an example.
const KEYS: [(&str, &str, &str); 3] = [
    ("question", "The column of images", "file"),
    ("answer", "The column of labels", "label, or folder2"),
    ("classes", "Names for numbered labels", "cat,dog"),
];

fn label(pin: &DataRef) -> &str {
    let known = HUB_SETS.iter().find(|set| pin.source == Source::Hub && set.is_at(&pin.name));
    if pin.source == Source::Builtin { "Built-in scenes" } else { known.map_or(&pin.name, |set| set.label) }
}

pub fn view(app: &App, link: &Link) -> Html {
    let (current, pinned) = (app.set(), &app.experiment.data);
    // Of several readings of the same files, only the last is on offer.
    let is_offered = |&(place, set): &(usize, &Rc<Set>)| match current
        .filter(|current| current.pin.name == set.pin.name)
    {
        Some(current) => current == set,
        None => app.sets[place + 1..].iter().all(|later| later.pin.name != set.pin.name),
    };
    let own = (app.sets.iter().enumerate().filter(is_offered))
        .map(|(_, set)| offer(link, label(&set.pin), current == Some(set), Edit::Data(set.pin.clone())));
    let missing = current
        .is_none()
        .then(|| offer(link, format!("{} (missing)", label(pinned)), true, Edit::Data(pinned.clone())));
    let remote =
        HUB_SETS.iter().filter(|set| app.sets.iter().all(|own| !set.is_at(&own.pin.name))).map(|set| Offer {
            label: format!("{} (downloads from {})", set.label, hub::host()),
            chosen: false,
            choose: link.callback(|()| Msg::File(FileMsg::Hub(format!("hf://datasets/{}", set.path)))),
        });
    let on_files = link.callback(|files| Msg::File(FileMsg::Given(files)));
    html! {
        <>
            <div class="row">
                { select("Data", own.chain(missing).chain(remote)) }
                <Number label="How many" value={app.experiment.limit} min=1 placeholder="all" on_change={link.callback(|limit| Msg::Edit(Edit::Limit(limit)))} />
            </div>
            <p class="help">{ current.map(|set| help(set)).unwrap_or_default() }</p>
            { for current.iter().map(|set| splits(app, &set.album, link)) }
            for (label, class) in &app.experiment.options.meanings {
                <p class="stored">
                    { if class == LEAVE_OUT { format!("{} is left out", quote(label)) } else { format!("{} means {}", quote(label), readable(class)) } }
                    { clear(&quote(label), link.callback({ let label = label.clone(); move |()| Msg::Edit(Edit::Meaning(label.clone(), None)) })) }
                </p>
            }
            <div class="drop photos">
                { file_button("Your photos", Pick::Images, on_files.clone()) }
                { file_button("A folder", Pick::Folder, on_files.clone()) }
                <Camera on_photo={on_files.reform(|file| vec![file])} />
                <span class="help">{ "Or drop one photo, several, a folder, a zip archive or a report. Labels come from a folder for each class, or from a labels.csv. Nothing is uploaded." }</span>
            </div>
            { for app.intake.iter().map(|intake| mapping(intake, link)) }
            <details class="aside">
                <summary>{ "Another data set on the Hub" }</summary>
                { ask("A file’s address", "hf://datasets/OWNER/NAME/test.parquet", "Download", link.callback(|name| Msg::File(FileMsg::Hub(name)))) }
            </details>
        </>
    }
}

fn clear(what: &str, on_press: Callback<()>) -> Html {
    html! { <button class="quiet" aria-label={format!("Clear {what}")} onclick={on_press.reform(drop)}>{ "Clear" }</button> }
}

fn splits(app: &App, album: &Album, link: &Link) -> Html {
    let (names, tested) = (album.splits(), album.tested_splits(app.experiment.options.split.as_deref()).ok());
    let default = album.tested_splits(None).unwrap_or_default();
    let choice = |label: String, splits: &[&str], split: Option<&str>| {
        offer(link, label, tested.as_deref() == Some(splits), Edit::Split(split.map(String::from)))
    };
    let usual = (!default.is_empty()).then(|| choice(default.join(" and "), &default, None));
    let others =
        names.iter().filter(|&&name| default != [name]).map(|&name| choice(name.into(), &[name], Some(name)));
    let all = choice("every image".into(), &[], Some(split::ALL));
    html! { if !names.is_empty() { { select("Test on", usual.into_iter().chain(others).chain([all])) } } }
}

fn help(Set { pin, album, .. }: &Set) -> String {
    let Album { photos, classes, skipped } = album;
    let labels = if classes.is_empty() { "no labels".into() } else { count(classes.len(), "label") };
    let unread = if skipped.is_empty() {
        String::new()
    } else {
        format!(", and {} left out", count(skipped.len(), "file"))
    };
    let about = HUB_SETS.iter().find(|set| set.is_at(&pin.name)).map_or("", |set| set.help);
    match pin.source {
        Source::Builtin => SCENES_HELP.into(),
        _ => format!("{} with {labels}{unread}. {about}", count(photos.len(), "image")),
    }
}

fn mapping(intake: &Intake, link: &Link) -> Html {
    html! {
        <details class="aside">
            <summary>{ "Correct how the labels are read" }</summary>
            for (key, label, example) in KEYS {
                { ask(label, example, "Use", link.callback(move |value| Msg::File(FileMsg::Map(key, value)))) }
                if !intake.mapping.get(key).is_empty() {
                    <p class="stored">
                        { format!("Now: {}", intake.mapping.get(key)) }
                        { clear(&label.to_lowercase(), link.callback(move |()| Msg::File(FileMsg::Map(key, String::new())))) }
                    </p>
                }
            }
            <p class="help">{ format!("This reads {} again.", intake.name) }</p>
        </details>
    }
}
