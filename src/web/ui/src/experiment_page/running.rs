//! Starting and stopping runs, and which of them the page shows, examines and compares.

use brittle_base::device::DeviceChoice;
use brittle_base::message::Load;
use yew::NodeRef;

use super::{ExperimentOf, ExperimentPage, PageEvent, RunOf, SubjectPage};
use crate::browser;
use crate::file_worker::{Request, RunRequest};
use crate::history::Action;
use crate::library::Entry;
use crate::runner::Start;
use crate::saved_run::plain_runs;

/// What a user does to runs.
#[derive(Clone)]
pub enum Control {
    Run(Start),
    ResumeOnCpu,
    /// Stops the run or the background task.
    Stop,
    Device(DeviceChoice),
    /// Acts on the entry of the history whose link has this fragment.
    History(Action, String),
}

impl<P: SubjectPage> ExperimentPage<P> {
    /// The index of the model that is running, or else of the one whose results the user chose.
    pub fn shown_index(&self) -> usize {
        let running = self.runner.active().map(|run| &run.fragment);
        let index = self.fragments.iter().position(|fragment| Some(fragment) == running);
        index.unwrap_or(self.chosen_model.min(self.singles.len() - 1))
    }

    /// The experiment of that model alone.
    pub fn shown_experiment(&self) -> &ExperimentOf<P> {
        &self.singles[self.shown_index()]
    }

    /// The run of that model, if it has results.
    pub fn shown_run(&self) -> Option<&RunOf<P>> {
        self.run_with_results(&self.fragments[self.shown_index()])
    }

    /// The runs of the experiment's models that have results.
    pub fn runs(&self) -> Vec<RunOf<P>> {
        self.fragments.iter().filter_map(|fragment| self.run_with_results(fragment).cloned()).collect()
    }

    fn run_with_results(&self, fragment: &str) -> Option<&RunOf<P>> {
        self.runner.run_of(fragment).filter(|run| run.finished() > 0)
    }

    /// The experiment's model with this index, if it is on offer.
    pub fn model(&self, index: usize) -> Option<&Entry> {
        let single = self.singles.get(index)?;
        self.services.model(&single.model, single.precision)
    }

    /// That model, if it also fits this device and suits the experiment's settings.
    pub fn usable_model(&self, index: usize) -> Option<&Entry> {
        let single = self.singles.get(index)?;
        self.model(index)
            .filter(|entry| entry.refusal(single.precision).is_none() && P::suits(&entry.card, single))
    }

    /// What the engine is told, to load the model with this index.
    pub fn load(&self, index: usize) -> Option<Load> {
        Some(self.model(index)?.load(self.singles[index].precision, self.runner.device))
    }

    pub(super) fn can_run(&self) -> bool {
        let is_ready = |index| self.usable_model(index).is_some() && P::is_ready(self, index);
        !self.runner.is_running() && self.services.task.is_none() && (0..self.singles.len()).all(is_ready)
    }

    pub(super) fn control(&mut self, control: Control) {
        self.due_run = None;
        match control {
            Control::Run(start) => self.due_run = Some(start),
            Control::ResumeOnCpu => {
                self.runner.device = DeviceChoice::Cpu;
                self.due_run = Some(Start::Resumed);
            }
            Control::Stop => {
                self.services.task = None;
                self.runner.stop();
            }
            Control::Device(device) => {
                self.runner.stop();
                self.runner.failure = None;
                self.runner.device = device;
            }
            Control::History(action, fragment) => self.runner.history.act(action, &fragment),
        }
        P::observe(self, PageEvent::Controlled);
    }

    /// Starts the run that was asked for, unless it must wait for files to be read again.
    pub(super) fn start_due_run(&mut self) {
        let Some(start) = self.due_run.take_if(|_| !self.services.is_rereading()) else { return };
        if let Some(field) = P::awaited_field(self) {
            return focus(field);
        }
        if self.can_run() {
            self.move_to_corrected_link();
        }
        if !self.can_run() {
            return;
        }
        P::observe(self, PageEvent::RunStarting);
        let turns = (0..self.singles.len()).filter_map(|index| P::turn(self, index)).collect();
        let fragment = self.experiment.fragment();
        browser::set_fragment(&fragment, false);
        self.services.notice = None;
        self.runner.history.group(fragment, self.fragments.clone());
        self.runner.run(turns, start);
    }

    /// An experiment from before a correction is run under a new link. That has saved runs of its own, so an
    /// old run is neither continued nor replaced.
    fn move_to_corrected_link(&mut self) {
        let corrected = self.subject.versioned(self.experiment.clone());
        if corrected != self.experiment {
            let correction = self.correction.take();
            self.go_to(corrected);
            self.correction = correction;
        }
    }

    /// Has the file worker examine the shown run and compare all runs, unless it has done so already.
    pub(super) fn request_panels(&mut self) {
        let mut runs = self.runs();
        if self.runner.is_running() || runs.is_empty() {
            self.probes.clear();
            self.comparison.clear();
            return;
        }
        runs.extend(self.compared.iter().cloned());
        let ids: Vec<_> = runs.iter().map(|run| run.id).collect();

        if runs.len() > 1 {
            self.comparison.want(ids.clone(), &|_| Request::on_runs(&RunRequest::Compare(plain_runs(&runs))));
        } else {
            self.comparison.clear();
        }

        let examined = self.shown_run().filter(|_| !self.experiment.methods().0.is_empty());
        match examined.and_then(|shown| ids.iter().position(|id| *id == shown.id)) {
            Some(index) => {
                // The examined run leads the key, so that each model has its own panels.
                let key = [&ids[index..=index], &ids].concat();
                self.probes.want(key, &|condition| {
                    Request::on_runs(&RunRequest::Examine { runs: plain_runs(&runs), index, condition })
                });
            }
            None => self.probes.clear(),
        }
    }
}

/// Moves the keyboard's focus to a field, if it is on the page.
pub fn focus(field: &NodeRef) {
    if let Some(field) = field.cast::<web_sys::HtmlElement>() {
        field.focus().expect("a field takes focus");
    }
}
