//! The choice of probes and test-time repairs, and what they found.

use brittle_base::figure::Panel;
use brittle_eval::experiment::Subject;
use brittle_eval::probe::{METHODS, Method, MethodGroup, Shortfall};
use yew::prelude::*;

use crate::experiment_page::{Edit, ExperimentPage, RunOf, SubjectPage};
use crate::panels::PanelMessage;
use crate::view::controls::{Offer, button, family, select, switch};
use crate::view::manual::manual_link;
use crate::view::notes::{help, help_with, note, warning};
use crate::view::probes::{article, method_of};

impl<P: SubjectPage> ExperimentPage<P> {
    pub(super) fn method_choice(&self, shortfalls: &[Shortfall]) -> Html {
        let chosen = self.experiment.methods().0;
        let mut families = Vec::new();
        for (group, question) in MethodGroup::ALL {
            let mut switches = Vec::new();
            if group == MethodGroup::Fixed {
                let text = "Repairs that adapt the model while it is being tested.";
                switches.push(help_with(text, manual_link("reference/repairs#test-time-repairs")));
            }
            for method in METHODS.iter().filter(|method| method.group == group && P::Subject::offers(method))
            {
                let is_on = chosen.iter().any(|other| other.id == method.id);
                switches.push(self.method_switch(method, is_on, shortfalls));
            }
            let count = chosen.iter().filter(|method| method.group == group).count();
            families.push(family(question, count, switches.into_iter().collect()));
        }
        let add_usual = button("Add the usual probes", self.on_edit(Edit::Method(None)));
        html! { <>{ for families }if chosen.is_empty() { <div class="actions">{ add_usual }</div> }</> }
    }

    fn method_switch(&self, method: &'static Method, is_on: bool, shortfalls: &[Shortfall]) -> Html {
        let shortfall = match shortfalls.iter().find(|shortfall| shortfall.method.id == method.id) {
            Some(shortfall) if shortfall.is_fatal => warning(&shortfall.why),
            Some(shortfall) => note(&shortfall.why),
            None => Html::default(),
        };
        let onchange = self.on_edit(Edit::Method(Some(method))).reform(drop);
        switch(method.label, is_on, onchange, html! { <>{ help(method.help) }{ shortfall }</> })
    }

    /// A panel for each group of methods that has findings. `pointed` shows the item that the pointer was
    /// last on, where the chart's own words on it are not enough.
    pub fn probe_results(&self, pointed: Option<Html>) -> Html {
        let Some(run) = self.shown_run().filter(|_| self.probes.is_wanted()) else { return Html::default() };
        let panels = match self.probes.panels() {
            Some(Ok(panels)) => panels,
            Some(Err(why)) => return html! { <section class="panel">{ warning(why) }</section> },
            None => {
                let waiting = help("Working out the probes…");
                return html! { <section class="panel" aria-busy="true">{ waiting }</section> };
            }
        };
        let pointed = pointed.unwrap_or_else(|| match &self.probes.pointed {
            Some(mark) => note(&mark.text),
            None => note(&format!("Point at a mark to see its {}.", P::Subject::NOUN)),
        });
        let show =
            |panel: &Panel| article(method_of(panel).label.into(), panel, &self.probes.on_message, &pointed);
        let busy = self.probes.is_busy.then_some("true");

        let mut sections = Vec::new();
        for (group, question) in MethodGroup::ALL {
            let articles: Vec<_> =
                panels.iter().filter(|panel| method_of(panel).group == group).map(show).collect();
            if articles.is_empty() {
                continue;
            }
            // Repairs are shown under every condition, so the choice of one is for probes only.
            let has_choice = sections.is_empty() && group != MethodGroup::Fixed;
            sections.push(html! {
                <section class="panel probes" aria-label={question} aria-busy={busy}>
                    <h2>{ question }</h2>
                    if has_choice { <div class="filters">{ self.probed_condition_choice(run) }</div> }
                    for article in articles { { article } }
                </section>
            });
        }
        sections.into_iter().collect()
    }

    fn probed_condition_choice(&self, run: &RunOf<P>) -> Html {
        let offer = |id: String, label: String| Offer {
            label,
            chosen: id == self.probes.condition,
            choose: self.probes.on_message.reform(move |()| PanelMessage::Focus(id.clone())),
        };
        let mut offers = vec![offer(String::new(), "the change that moved most answers".into())];
        offers.extend(run.summary.conditions[1..].iter().map(|row| offer(row.id.clone(), row.title())));
        select("Look closest at", offers)
    }
}
