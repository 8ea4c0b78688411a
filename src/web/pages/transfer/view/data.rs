//! Where the rows come from, and how they are read.

use brittle_base::format::quote;
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::study::{TableSource, TransferFiles, TransferStudy};
use brittle_transfer_spec::synthetic::Synthetic;
use brittle_ui::view::controls::{Number, Offer, Pick, button, file_button, select};
use yew::prelude::*;

use super::{Link, edit};
use crate::app::{App, Msg};

pub fn view(App { study, rows, .. }: &App, link: &Link) -> Html {
    let to_synthetic = edit(link, |study, ()| *study = study.on(TransferStudy::default().data));
    html! {
        <section>
            <h2>{ "Data" }</h2>
            <div class="actions">
                { file_button("Use your own files", Pick::Table, link.callback(Msg::Chosen)) }
                { file_button("Use a folder", Pick::Folder, link.callback(Msg::Chosen)) }
            </div>
            <p class="help">{ "A table with a label and a domain, or a table for each domain. Images go in folders as domain/class/image. Nothing is uploaded." }</p>
            { match &study.data {
                TableSource::Synthetic(own) => synthetic(*own, link),
                TableSource::Files(files) => html! {
                    <>
                        if let Some(rows) = rows {
                            <p class="stored">{ quote(&files.name) }</p>
                            { reading(&rows.outline, link) }
                        }
                        <div class="actions">{ button("Use the synthetic data", to_synthetic) }</div>
                    </>
                },
            } }
        </section>
    }
}

fn synthetic(mut own: Synthetic, link: &Link) -> Html {
    let control = |(place, value): (usize, &mut u32)| {
        let ((_, label, [min, max]), value) = (Synthetic::SETTINGS[place], *value);
        let on_change = edit(link, move |study, number: Option<u32>| {
            if let TableSource::Synthetic(own) = &mut study.data {
                *own.values()[place] = number.unwrap_or(value);
            }
        });
        html! { <Number {label} value={Some(value)} {min} {max} placeholder="" {on_change} /> }
    };
    html! {
        <div class="perturbation on">
            <strong>{ "Synthetic hospitals" }</strong>
            <p class="help">{ "Made up. Covariate shift moves a site’s measurements, and concept shift changes what its lab values mean." }</p>
            <div class="even">{ for own.values().into_iter().enumerate().map(control) }</div>
        </div>
    }
}

/// Reading it another way gives other columns.
fn reading(outline: &TableOutline, link: &Link) -> Html {
    let read = |change: Box<dyn Fn(&mut TransferFiles)>| {
        edit(link, move |study, ()| {
            if let TableSource::Files(mut files) = study.data.clone() {
                change(&mut files);
                *study = study.on(TableSource::Files(TransferFiles { sha256: String::new(), ..files }));
            }
        })
    };
    let sheet = |name: &String| {
        let chosen = Some(name.clone());
        Offer {
            label: name.clone(),
            chosen: outline.sheet == chosen,
            choose: read(Box::new(move |own| own.sheet.clone_from(&chosen))),
        }
    };
    html! {
        <>
            if outline.sheets.len() > 1 { { select("Sheet", outline.sheets.iter().map(sheet)) } }
            if let Some(checked) = outline.has_header {
                <label class="check">
                    <input type="checkbox" {checked} onchange={read(Box::new(move |own| own.header = Some(!checked))).reform(drop)} />
                    { "The first row has the columns’ names" }
                </label>
            }
        </>
    }
}
