//! Which runs the clerk is to examine and to compare.

use brittle_image::message::ImageFileRequest;
use brittle_ui::probing::subject;

use super::{App, Key};

impl App {
    pub(super) fn pursue_probes(&mut self) {
        let (shown, runs) = (self.shown_run().cloned(), [self.runs(), self.compared.clone()].concat());
        let shown = shown.filter(|_| !self.experiment.methods().0.is_empty() && !self.runner.is_running());
        let place = shown.and_then(|shown| runs.iter().position(|run| std::rc::Rc::ptr_eq(run, &shown)));
        let own = || runs.iter().map(|run| run.own.clone()).collect();
        let is_compared = runs.len() > self.compared.len().max(1) && !self.runner.is_running();
        // The comparison itself says so if one of its runs is unfinished.
        self.comparing.is_provisional = self.runs().len() < self.experiment.models().count()
            && runs.iter().all(|run| run.own.is_complete());
        self.comparing
            .pursue(is_compared.then(|| subject(&runs, 0)), |_| ImageFileRequest::CompareImages(own()));
        self.probing.pursue(place.map(|place| subject(&runs, place)), |under| {
            ImageFileRequest::ExamineImages(own(), place.unwrap_or(0), under)
        });
    }

    /// The image on the probes' map that the pointer was last on.
    pub fn pointed(&self) -> Option<Key> {
        let [item, condition, _] = self.probing.pointed.clone()?;
        Some(Key {
            item,
            condition: Some(condition).filter(|own| own != brittle_eval::condition::BASELINE),
            explain: false,
        })
    }
}
