//! What the probes would lack, and which runs the clerk is to examine and to compare.

use brittle_eval::probe::{RunOutline, Shortfall};
use brittle_text::file_requests::TextFileRequest;
use brittle_text::{TextRun, outline};
use brittle_ui::probing::subject;

use super::App;

impl App {
    /// What the chosen probes and test-time repairs would lack in a run.
    pub fn shortfalls(&self) -> Vec<Shortfall> {
        let (experiment, methods) = (&self.setup.experiment, self.setup.experiment.methods());
        let ready = self.setup.ready.as_ref().ok().filter(|_| !methods.0.is_empty());
        let Some(ready) = ready else { return Vec::new() };
        let has_classifier = experiment
            .each()
            .any(|single| self.model(&single).is_none_or(|model| !model.card.classes.is_empty()));
        methods.shortfalls(&outline::outline(
            &ready.plan_of(experiment.clone()),
            &ready.items,
            has_classifier,
        ))
    }

    pub(super) fn pursue_probes(&mut self) {
        let (shown, runs) = (self.shown(), [self.runs(), self.compared.clone()].concat());
        let has_probes = !shown.methods().0.is_empty() && !self.runner.is_running();
        let place = runs.iter().position(|run| run.summary.experiment == shown).filter(|_| has_probes);
        let saved = || runs.iter().map(|run| run.saved()).collect();
        self.probing.pursue(place.map(|place| subject(&runs, place)), |under| {
            TextFileRequest::Examine(saved(), place.unwrap_or(0), under)
        });
        let is_compared = runs.len() > self.compared.len().max(1) && !self.runner.is_running();
        self.comparing.pursue(is_compared.then(|| subject(&runs, 0)), |_| TextFileRequest::Compare(saved()));

        let (result, experiment) = (self.draft_result.as_deref(), &self.draft_experiment);
        self.words.pursue(
            result
                .filter(|_| !experiment.probes.is_empty())
                .map(|own| std::ptr::from_ref(own).addr().to_string()),
            |under| {
                let results = result.cloned().into_iter().collect();
                TextFileRequest::Examine(
                    vec![TextRun { experiment: experiment.clone(), planned: 1, device: None, results }],
                    0,
                    under,
                )
            },
        );
    }
}
