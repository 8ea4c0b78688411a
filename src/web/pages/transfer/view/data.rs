//! Where the rows come from, and how they are read.

use brittle_base::format::quote;
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::study::{TableSource, TransferFiles, TransferStudy};
use brittle_transfer_spec::synthetic::{Synthetic, SyntheticSetting};
use brittle_ui::view::controls::{Pick, button, checkbox, file_button, select};
use brittle_ui::view::manual::manual_link;
use brittle_ui::view::notes::help;
use yew::prelude::*;

use super::edits::{edit, number_field, offer};
use crate::state::Msg;

const FILES_HELP: &str = "A table with a label and a domain, or a table for each domain. Images go in \
    folders as domain/class/image. Nothing is uploaded.";
const SYNTHETIC_HELP: &str = "Made up. Covariate shift moves a site’s measurements, and concept shift \
    changes what its lab values mean.";

pub fn view(study: &TransferStudy, outline: Option<&TableOutline>, send: &Callback<Msg>) -> Html {
    let source = match &study.data {
        TableSource::Synthetic(data) => synthetic(*data, send),
        TableSource::Files(source) => files(source, outline, send),
    };
    let on_files = send.reform(Msg::FilesChosen);
    html! {
        <section>
            <h2>{ "Data" }{ manual_link("reference/transfer#data") }</h2>
            <div class="actions">
                { file_button("Use your own files", Pick::Table, on_files.clone()) }
                { file_button("Use a folder", Pick::Folder, on_files) }
            </div>
            { help(FILES_HELP) }
            { source }
        </section>
    }
}

fn synthetic(mut data: Synthetic, send: &Callback<Msg>) -> Html {
    let field = |(index, value): (usize, &mut u32)| {
        let SyntheticSetting { label, min, max, .. } = Synthetic::SETTINGS[index];
        let on_number = edit(send, move |study, number| {
            if let TableSource::Synthetic(data) = &mut study.data {
                *data.values()[index] = number;
            }
        });
        number_field(label, *value, [min, max], on_number)
    };
    html! {
        <div class="perturbation on">
            <strong>{ "Synthetic hospitals" }</strong>
            { help(SYNTHETIC_HELP) }
            <div class="even">{ for data.values().into_iter().enumerate().map(field) }</div>
        </div>
    }
}

fn files(source: &TransferFiles, outline: Option<&TableOutline>, send: &Callback<Msg>) -> Html {
    let use_synthetic = edit(send, |study, ()| *study = study.on(TransferStudy::default().data));
    html! {
        <>
            if let Some(outline) = outline {
                <p class="stored">{ quote(&source.name) }</p>
                { reading(outline, send) }
            }
            <div class="actions">{ button("Use the synthetic data", use_synthetic) }</div>
        </>
    }
}

/// The choice of a workbook's sheet, and of whether the first row is a header.
fn reading(outline: &TableOutline, send: &Callback<Msg>) -> Html {
    let sheet = |name: &String| {
        let sheet = Some(name.clone());
        offer(send, name, outline.sheet == sheet, move |study| {
            read_differently(study, &|files| files.sheet.clone_from(&sheet));
        })
    };
    let header = |has_header: bool| {
        let on_tick =
            edit(send, move |study, ()| read_differently(study, &|files| files.header = Some(!has_header)));
        checkbox("The first row has the columns’ names", has_header, on_tick.reform(drop))
    };
    html! {
        <>
            if outline.sheets.len() > 1 { { select("Sheet", outline.sheets.iter().map(sheet)) } }
            if let Some(has_header) = outline.has_header { { header(has_header) } }
        </>
    }
}

/// Reading the files another way gives other columns and another hash, so the study starts afresh on them.
fn read_differently(study: &mut TransferStudy, change: &dyn Fn(&mut TransferFiles)) {
    if let TableSource::Files(mut files) = study.data.clone() {
        change(&mut files);
        files.sha256.clear();
        *study = study.on(TableSource::Files(files));
    }
}
