//! How the state is drawn.

mod chart;
mod picture;
mod results;
mod settings;
mod toolbar;

use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::lab::Lab;
use brittle_ui::view::controls::{self, button};
use brittle_ui::view::problems::Problem;
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};

type Link = Scope<App>;

pub fn page(app: &App, link: &Link) -> Html {
    let notice =
        html! { if let Some(message) = app.notice.clone() { <Problem {message} cure={Html::default()} /> } };
    if app.is_listing {
        return html! { <div class="listing">{ notice }<ul class="tiles">{ for REGISTRY.map(card) }</ul></div> };
    }
    let lab = app.plan().lab();
    html! {
        <div class="layout">
            { settings::view(app, link) }
            <div class="story">
                <section class="panel main" aria-label="Training">
                    <p class="caption outside"><a href="#">{ "All labs" }</a>{ format!(" › {}", lab.label) }</p>
                    <h2 class="finding">{ lab.question }</h2>
                    <p class="lead" data-control="What to expect">{ lab.help }</p>
                    { toolbar::view(app, link) }
                    { notice }
                    if let Some(correction) = app.training.opened.correction() { <p class="note" role="note">{ correction }</p> }
                    { toolbar::failure(app, link) }
                    { results::main(&app.training.record) }
                </section>
                <section class="panel" aria-label="Things to try" data-control="Things to try">
                    <h2>{ "Try this" }</h2>
                    <div class="actions">
                        for (place, idea) in lab.ideas.iter().enumerate() { { button(idea.label, link.callback(move |()| Msg::Try(place))) } }
                    </div>
                </section>
                { results::traces(app, link) }
                <section class="panel" aria-label="Method" data-control="Method and papers">
                    <h2>{ "Method" }</h2>
                    <p class="lead">{ lab.caveat }</p>
                    <ul class="papers">for paper in lab.papers { <li>{ controls::link(paper.title, paper.url, paper.url) }</li> }</ul>
                </section>
            </div>
        </div>
    }
}

fn card(lab: &Lab) -> Html {
    html! {
        <li class="panel">
            <h2><a href={format!("#{}", lab.id)}>{ lab.label }</a></h2>
            <p class="statement">{ lab.question }</p>
            <p class="help">{ lab.help }</p>
        </li>
    }
}
