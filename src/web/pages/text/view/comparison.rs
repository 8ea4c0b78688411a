//! The comparison of runs, and the choice of whose results are shown.

use brittle_eval::compare::names;
use brittle_ui::view::comparison;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::Offer;
use crate::app::{App, FileMsg, Msg};

pub fn view(app: &App, link: &Scope<App>) -> Html {
    if app.runner.is_running() {
        return Html::default();
    }
    let (each, shown): (Vec<_>, _) = (app.setup.experiment.each().collect(), app.shown());
    let tabs = names(&Vec::from_iter(&each)).into_iter().enumerate().map(|(place, label)| Offer {
        label,
        chosen: each[place] == shown,
        choose: link.callback(move |()| Msg::Show(place)),
    });
    let on_end = (!app.compared.is_empty()).then(|| link.callback(|()| Msg::File(FileMsg::EndComparison)));
    comparison::view(&app.comparing, if app.runs().is_empty() { Vec::new() } else { tabs.collect() }, on_end)
}
