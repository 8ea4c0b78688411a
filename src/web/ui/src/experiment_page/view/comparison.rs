//! Several runs on one chart: the experiment's models, and any reports beside them.

use brittle_base::figure::Panel;
use yew::prelude::*;

use crate::experiment_page::{ExperimentPage, FileMessage, Message, SubjectPage};
use crate::view::controls::{Offer, button, segments};
use crate::view::manual::manual_link;
use crate::view::notes::{help_with, note, so_far_mark, warning};
use crate::view::probes::figure;
use crate::view::table::titled;

impl<P: SubjectPage> ExperimentPage<P> {
    pub(super) fn comparison(&self) -> Html {
        if self.runner.is_running() {
            return Html::default();
        }
        let compared = match self.comparison.panels() {
            _ if !self.comparison.is_wanted() => None,
            None => Some(html! { <p class="help" aria-busy="true">{ "Comparing the runs…" }</p> }),
            Some(Err(why)) => Some(warning(why)),
            Some(Ok(panels)) => panels.first().and_then(|panel| self.comparison_panel(panel)),
        };
        let on_stop = self.scope.callback(|()| Message::File(FileMessage::StopComparing));
        html! {
            <>
                { compared.unwrap_or_default() }
                if !self.compared.is_empty() {
                    <div class="actions">{ button("Stop comparing with reports", on_stop) }</div>
                }
                if self.singles.len() > 1 && !self.runs().is_empty() { { self.model_tabs() } }
            </>
        }
    }

    fn comparison_panel(&self, Panel { id, statement, drawing, tables, caveat, .. }: &Panel) -> Option<Html> {
        let (tests, other_tables) = tables.split_last()?;
        // The statement itself says so if a run is unfinished, but it knows nothing of runs that never began.
        let runs = self.runs();
        let is_provisional =
            runs.len() < self.singles.len() && runs.iter().chain(&self.compared).all(|run| run.is_complete());
        Some(html! {
            <>
                <h2 class="finding">if is_provisional { { so_far_mark() } }{ statement }</h2>
                { figure(&self.comparison.on_message, id, drawing.as_ref()?) }
                for line in caveat.lines() { { note(line) } }
                { for other_tables.iter().map(titled) }
                <details>
                    <summary>{ "The differences, tested" }</summary>
                    { titled(tests) }
                    { help_with("How runs are compared:", manual_link("reference/exports#comparing-runs")) }
                </details>
            </>
        })
    }

    /// Chooses whose results are shown. A model goes by its id where its name would not tell it from another.
    fn model_tabs(&self) -> Html {
        let names: Vec<_> = self
            .experiment
            .models()
            .map(|(model, precision)| format!("{}{}", model.name(), precision.suffix()))
            .collect();
        let tabs = self.experiment.models().zip(&names).enumerate().map(|(index, ((model, _), name))| {
            let is_unique = names.iter().filter(|other| *other == name).count() == 1;
            Offer {
                label: if is_unique {
                    name.clone()
                } else {
                    format!("{name}, {}@{:.7}", model.id, model.revision)
                },
                chosen: index == self.shown_index(),
                choose: self.scope.callback(move |()| Message::ShowModel(index)),
            }
        });
        segments("Results of", tabs)
    }
}
