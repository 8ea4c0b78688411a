//! A finished run under one condition: the images that flipped, its classes and its slices.

use std::rc::Rc;

use brittle_base::format::{capitalize, count, percent};
use brittle_image::result::PhotoResult;
use brittle_image::run::ImageResults;
use brittle_ui::view::controls::{Offer, button, select};
use brittle_ui::view::figure;
use brittle_ui::view::table::titled;
use gloo::utils::document;
use yew::prelude::*;

use super::{Link, invitation, studio};
use crate::app::{App, FileMsg, Key, LookMsg, Msg, PAGE_SIZE};
use crate::run::Run;

pub fn view(app: &App, link: &Link, run: &Rc<Run>) -> Html {
    let Some(place) = app.place() else { return Html::default() };
    let conditions =
        run.summary.conditions.iter().enumerate().skip(1).filter(|(_, row)| row.figures.n > 0).map(
            |(own, row)| Offer {
                label: row.figures.title(),
                chosen: own == place,
                choose: link.callback(move |()| Msg::Look(LookMsg::Under(own))),
            },
        );
    let (flips, page) = (app.flips().len(), app.looks.page);
    let pages = flips.div_ceil(PAGE_SIZE);
    let turn = |label, page: Option<usize>| {
        let onclick = link.callback(move |_| Msg::Look(LookMsg::Page(page.unwrap_or(0))));
        html! { <button disabled={page.is_none_or(|page| page >= pages)} {onclick}>{ label }</button> }
    };
    let what = if run.own.is_labelled() { "went from right to wrong" } else { "got another answer" };
    html! {
        <section class="panel" aria-label="Flipped images">
            <h2>{ "Which images flipped?" }</h2>
            <div class="filters">{ select("Under", conditions) }</div>
            <p>{ format!("{} {what}.", capitalize(&count(flips, "image"))) }</p>
            if flips > 0 {
                { invitation(app, link, "Show the images") }
                <div class="gallery">{ for app.gallery().into_iter().map(|(own, keys)| flip(app, link, run, (own, place), keys)) }</div>
                <p class="help">{ "Below each image is its Grad-CAM: the bright parts spoke most for the model’s answer. It is coarse, and shows where the model looked but not what it saw there." }</p>
            }
            if pages > 1 {
                <div class="actions">
                    { turn("Previous", page.checked_sub(1)) }{ turn("Next", Some(page + 1)) }
                    <span class="help">{ format!("Page {} of {pages}; the most confident flips come first.", page + 1) }</span>
                </div>
            }
            <Breakdown run={run.clone()} {place} />
            <div class="actions" data-control="Exports">
                { button("Save classes as CSV", link.callback(|()| Msg::File(FileMsg::SaveClasses))) }
            </div>
        </section>
    }
}

fn flip(app: &App, link: &Link, run: &Run, (result, place): (&PhotoResult, usize), keys: [Key; 2]) -> Html {
    let side = |((name, key), place): ((&str, &Key), usize)| {
        let (trial, sight) =
            (&result.trials[place], app.looks.sights.get(key).and_then(|own| own.as_ref().ok()));
        let answer = &run.own.details.answers[trial.answer];
        html! {
            <figure>
                if let Some(sight) = sight {
                    <img class="picture" src={sight.picture.clone()} alt={format!("{}: {name}", result.item)} />
                    <img class="picture" src={sight.explained.clone()} alt={format!("Grad-CAM for {answer}")} />
                } else if app.is_looking() {
                    <span class="picture help">{ "Drawing…" }</span><span class="picture" />
                }
                <figcaption>
                    <span class="help">{ trial.edit.as_deref().unwrap_or(name) }</span>
                    <span class={classes!("verdict", if place == 0 { "right" } else { "wrong" })}>{ format!("{answer}, {}", percent(trial.confidence.into())) }</span>
                </figcaption>
            </figure>
        }
    };
    let (item, condition) = (result.item.clone(), run.own.conditions()[place - 1]);
    let on_try = link.callback(move |()| {
        document().get_element_by_id(studio::ID).into_iter().for_each(|studio| studio.scroll_into_view());
        Msg::Look(LookMsg::Try(item.clone(), Some(condition)))
    });
    html! {
        <article class="card">
            <header><h3>{ &result.item }</h3>if app.set().is_some() { <span data-control="Try one image">{ button("Try it", on_try) }</span> }</header>
            <div class="pair">{ for ["Before", "After"].into_iter().zip(&keys).zip([0, place]).map(side) }</div>
        </article>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    run: Rc<Run>,
    place: usize,
}

#[component]
fn Breakdown(Props { run, place }: &Props) -> Html {
    let (column, columns, classes) = (use_state(String::new), run.own.columns(), run.own.by_class(*place));
    let offer = |label: &str, value: &str, chosen| {
        let (column, value) = (column.setter(), value.to_owned());
        Offer { label: label.into(), chosen, choose: Callback::from(move |()| column.set(value.clone())) }
    };
    let slices = columns.contains(&*column).then(|| run.own.slices(&column, *place));
    let offers = columns.iter().map(|&name| offer(name, name, *name == *column));
    html! {
        <>
            { for [&classes.drops, &classes.magnets].into_iter().filter(|table| !table.rows.is_empty()).map(titled) }
            if !columns.is_empty() {
                <div class="filters">{ select("Slice by", [offer("pick a column", "", slices.is_none())].into_iter().chain(offers)) }</div>
            }
            if let Some(slices) = slices {
                { figure::all([&slices.figure], &run.summary.caption) }
                { titled(&slices.table) }
            }
        </>
    }
}
