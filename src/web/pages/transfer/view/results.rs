//! Run, and what it found.

use brittle_base::figure::Panel;
use brittle_base::format::quote;
use brittle_transfer_spec::study::TableSource;
use brittle_ui::browser;
use brittle_ui::view::controls::{Pick, button, file_button, link as paper};
use brittle_ui::view::probes::{article, figure};
use brittle_ui::view::problems::Problem;
use brittle_ui::view::share::CopyLink;
use brittle_ui::view::status::download_note;
use brittle_ui::view::table::titled;
use yew::prelude::*;

use super::Link;
use crate::app::{App, Msg};
use crate::running::Outcome;

pub fn main(app: &App, link: &Link) -> Html {
    let (Outcome { progress, warnings, findings, report, failure }, needs) =
        (&app.running.outcome, app.needs());
    let obstacle = match (&app.study.data, &needs) {
        (TableSource::Files(own), _) if app.rows.is_none() && !app.is_reading => Some(format!(
            "This link is of {}, and a link holds no rows. Choose that, or drop it here.",
            quote(&own.name)
        )),
        (_, Some(Err(why))) => Some(why.clone()),
        _ => None,
    };
    let status = match (progress, report, &needs) {
        (Some((doing, _)), ..) => doing.clone(),
        _ if app.is_reading => "Reading the data…".into(),
        (_, Some(_), _) => "Trained on this device.".into(),
        _ if !findings.is_empty() => "Stopped before the end.".into(),
        (.., Some(Ok(models))) => download_note(&Vec::from_iter(models.iter().copied().map(Some)))
            .unwrap_or("The models train on this device.".into()),
        _ => String::new(),
    };
    html! {
        <section class="panel main" aria-label="Result">
            <div class="toolbar">
                // Run stays while it runs, so it keeps the focus and Stop does not come to lie under the pointer.
                <button class="run primary" disabled={!matches!(needs, Some(Ok(_)))} aria-disabled={progress.is_some().then_some("true")} onclick={link.callback(|_| Msg::Run)}>{ "Run" }</button>
                if progress.is_some() { { button("Stop", link.callback(|()| Msg::Stop)) } }
                <div class="status">
                    // Progress changes too often to be read aloud.
                    <p role="status" aria-live={if progress.is_some() { "off" } else { "polite" }}>{ status }</p>
                    if let Some((_, done)) = progress { <progress aria-label="Progress" value={done.map(|own| own.to_string())} /> }
                </div>
                <CopyLink link={app.study.link(&browser::site())} />
                if report.is_some() { <button data-control="Exports" onclick={link.callback(|_| Msg::SaveReport)}>{ "Save report" }</button> }
                if progress.is_none() && !findings.is_empty() { <button data-control="Exports" onclick={link.callback(|_| Msg::SaveCsv)}>{ "Save CSV" }</button> }
            </div>
            if let Some(correction) = &app.correction { <p class="note">{ correction }</p> }
            for message in app.notice.iter().chain(failure).cloned() { <Problem {message} cure={Html::default()} /> }
            if let Some(obstacle) = obstacle { <p class="obstacle">{ obstacle }if app.rows.is_none() { { file_button("Choose the files", Pick::Table, link.callback(Msg::Chosen)) } }</p> }
            if let Some((_, panel)) = findings.first() {
                { headline(panel, report.as_ref().map(|own| &own.0), warnings) }
            } else {
                <h2 class="finding">{ "A random split tests a model on places that it has already seen. How much does that flatter it?" }</h2>
                <p class="caption">{ "Run holds out each domain in turn, be it a hospital, a person, a year or a community, and sets that beside the usual split." }</p>
            }
        </section>
    }
}

fn headline(
    Panel { id, statement, drawing, tables, caveat, sources }: &Panel,
    caption: Option<&String>,
    warnings: &[String],
) -> Html {
    html! {
        <>
            <h2 class="finding" data-finding={caption.map(|_| "")}>{ statement }</h2>
            if let Some(caption) = caption { <p class="caption">{ caption }</p> }
            for warning in warnings { <p class="note warning">{ warning }</p> }
            if let Some(drawing) = drawing { { figure(&Callback::noop(), id, drawing) } }
            { for tables.iter().map(titled) }
            <p class="help">{ caveat }for [title, url] in sources { { paper(title, url, title) }{ "." } }</p>
        </>
    }
}

pub fn further(Outcome { findings, .. }: &Outcome) -> Html {
    html! {
        if findings.len() > 1 {
            <section class="panel findings" aria-label="Further findings">
                for (label, panel) in &findings[1..] { { article(label.clone().into(), panel, &Callback::noop(), &Html::default()) } }
            </section>
        }
    }
}
