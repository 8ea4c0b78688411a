//! What the page shows, and how the user's actions change it.

use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::plan::{LETTER, LabPlan, LabPlanError};
use brittle_labs_spec::report;
use brittle_ui::{browser, save};
use yew::Callback;

use crate::training::{Control, Training, TrainingEvent};

pub enum Msg {
    /// The address bar holds another link.
    Navigated,
    Control(Control),
    Training(TrainingEvent),
    Edit(Edit),
    /// Plays the lab's idea with this index.
    TryIdea(usize),
    /// Shows the settings of the run with this index.
    SelectRun(usize),
    ShowTraces(bool),
    Save,
}

/// A change to the plan.
#[derive(Clone)]
pub enum Edit {
    /// Gives a setting of the selected run a value: from now on if it is live, and otherwise from the start.
    Set(&'static str, String),
    /// Removes the selected run's change with this index.
    RemoveChange(usize),
    /// Adds a copy of the selected run, or if there are two runs, keeps only that one.
    ToggleSecondRun,
}

pub struct State {
    /// Whether the list of labs is shown, and not one of them.
    pub is_listing: bool,
    pub training: Training,
    /// The index of the run whose settings are shown.
    pub selected_run: usize,
    pub shows_traces: bool,
    /// Why the last link or edit was refused.
    pub notice: Option<String>,
}

impl State {
    /// Starts with what the address bar holds.
    pub fn new(on_event: Callback<TrainingEvent>) -> Self {
        let training = Training::new(LabPlan::new(REGISTRY[0]), on_event);
        let mut state =
            Self { is_listing: true, training, selected_run: 0, shows_traces: false, notice: None };
        state.open_address();
        state
    }

    pub fn plan(&self) -> &LabPlan {
        &self.training.record.plan
    }

    pub fn update(&mut self, message: Msg) {
        let before = self.plan().clone();
        match message {
            Msg::Navigated => return self.open_address(),
            Msg::Training(event) => self.training.observe(event),
            Msg::Control(control) => self.training.control(control),
            Msg::Edit(edit) => self.notice = self.edit(edit).err().map(|error| error.to_string()),
            Msg::TryIdea(index) => self.try_idea(index),
            Msg::SelectRun(run) => self.selected_run = run,
            Msg::ShowTraces(is_shown) => self.shows_traces = is_shown,
            Msg::Save => self.save_report(),
        }
        if *self.plan() != before {
            browser::set_fragment(&self.plan().fragment(), false);
        }
    }

    fn open_address(&mut self) {
        let fragment = browser::fragment();
        let mut plan = None;
        self.notice = None;
        if !fragment.is_empty() && !browser::hand_over(LETTER as u8) {
            match LabPlan::open(&fragment) {
                Ok(opened) => plan = Some(opened),
                Err(error) => self.notice = Some(error.to_string()),
            }
        }
        self.is_listing = plan.is_none();
        self.open(plan.unwrap_or_else(|| LabPlan::new(REGISTRY[0])));
    }

    fn open(&mut self, plan: LabPlan) {
        self.selected_run = 0;
        self.training.open(plan);
        gloo::utils::document_element().set_scroll_top(0);
    }

    fn try_idea(&mut self, index: usize) {
        let lab = self.plan().lab();
        let plan = LabPlan { seed: self.plan().seed, ..LabPlan::of_idea(lab, &lab.ideas[index]) };
        browser::set_fragment(&plan.fragment(), true);
        self.open(plan);
        self.training.control(Control::PlayOrPause);
    }

    fn edit(&mut self, edit: Edit) -> Result<(), LabPlanError> {
        let mut plan = self.plan().clone();
        let run = self.selected_run;
        match edit {
            Edit::Set(id, value) => {
                // After a divergence, a change is meant for the next try.
                let is_live = plan.lab().setting(id).is_some_and(|setting| setting.live)
                    && self.training.record.diverged_at(run).is_none();
                plan.set_from(run, id, if is_live { self.training.committed_steps() } else { 0 }, &value)?;
            }
            Edit::RemoveChange(index) => drop(plan.runs[run].changes.remove(index)),
            Edit::ToggleSecondRun => {
                let count = if plan.runs.len() == 1 { 2 } else { 1 };
                plan.runs = vec![plan.runs[run].clone(); count];
                self.selected_run = count - 1;
            }
        }
        self.training.follow(plan);
        Ok(())
    }

    fn save_report(&self) {
        let Training { record, opened, .. } = &self.training;
        let link = record.plan.link(&browser::site());
        let file =
            report::file(record, &link, self.training.device_description(), opened.correction().as_deref());
        save::file(&format!("brittle-{}.json", record.plan.lab), &*file);
    }
}
