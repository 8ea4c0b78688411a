//! The value that a lab's link holds: `l`, its format's version, a dot, and its JSON,
//! packed as every link is.

use brittle_base::format::{count, quote};
use brittle_base::link::{self, LinkError};
use serde::{Deserialize, Serialize};

use crate::catalog::{self, REGISTRY};
use crate::lab::{Idea, Lab};
use crate::setting::{Allowed, Setting, Settings};

/// The newest version of the format. A link has the version of its lab, so it changes only when that
/// lab is corrected.
pub const VERSION: u32 = 2;
/// What a lab's fragment starts with.
pub const LETTER: char = 'l';
/// The site's page for labs.
pub const PAGE: &str = "labs.html";
/// What the runs that can stand side by side are called.
pub const RUN_NAMES: [&str; 2] = ["Run A", "Run B"];
/// The most changes in one run.
pub const MAX_CHANGES: usize = 100;
/// The most seeds at once.
pub const MAX_SEEDS: u32 = 8;
/// The most steps in a run.
pub const MAX_STEPS: u32 = 1_000_000;

/// The settings that every lab has, and that runs side by side share.
const SHARED: [Setting; 3] = [
    Setting::new("seed", "", "", Allowed::Whole(&[0.0, u32::MAX as f64])),
    Setting::new("seeds", "", "", Allowed::Whole(&[1.0, MAX_SEEDS as f64])),
    Setting::new("steps", "", "", Allowed::Whole(&[1.0, MAX_STEPS as f64])),
];

/// Everything that decides what a lab trains.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabPlan {
    /// The lab's id.
    pub lab: String,
    /// The lab's version when the plan was written.
    pub version: u32,
    /// The first seed.
    pub seed: u32,
    /// How many seeds are trained, counting up from the first.
    pub seeds: u32,
    /// The step at which training ends.
    pub steps: u32,
    /// One run, or two that are shown side by side.
    pub runs: Vec<LabRun>,
}

/// One choice of settings over time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabRun {
    /// The settings at step zero.
    pub settings: Settings,
    /// In the order of their steps.
    pub changes: Vec<SettingChange>,
}

/// A live setting's new value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SettingChange {
    /// How many steps are taken before it.
    pub step: u32,
    /// The setting's id.
    pub setting: String,
    /// The new value, as [`Setting::accept`] spells it.
    pub value: String,
}

/// Why a plan cannot be run.
#[derive(Debug, thiserror::Error)]
pub enum LabPlanError {
    #[error("This version of Brittle has no lab {}. It has: {}.", quote(.0), lab_ids())]
    Unknown(String),
    #[error("This version of Brittle has no version {1} of {0}. A newer Brittle may.")]
    Version(&'static str, u32),
    #[error("Write the setting {} as key=value, or as key@STEP=value for a change in mid-run.", quote(.0))]
    Syntax(String),
    #[error("{lab} has no setting {}. Its settings: {known}.", quote(.key))]
    Key { lab: &'static str, key: String, known: String },
    #[error("{0} must be {1}.")]
    Value(&'static str, String),
    #[error("{0} cannot change in mid-run.")]
    Fixed(&'static str),
    #[error("A run can have up to {MAX_CHANGES} changes, in the order of their steps.")]
    Changes,
    #[error("A lab has one run, or two side by side.")]
    Runs,
    #[error(transparent)]
    Link(#[from] LinkError),
}

fn lab_ids() -> String {
    REGISTRY.map(|lab| lab.id).join(", ")
}

impl SettingChange {
    /// The change in words. Panics unless it is from a checked plan of this lab.
    pub fn describe(&self, lab: &Lab) -> String {
        lab.setting(&self.setting).expect("the plan was checked").describe(&self.value)
    }
}

impl LabRun {
    /// The settings that are in force after this many steps.
    pub fn settings_at(&self, step: u32) -> Settings {
        let mut settings = self.settings.clone();
        let made = self.changes.iter().filter(|change| change.step <= step);
        settings.0.extend(made.map(|change| (change.setting.clone(), change.value.clone())));
        settings
    }

    /// Sets a value from the start if `step` is zero, and otherwise adds or replaces a change in mid-run.
    fn set(&mut self, setting: &Setting, step: u32, value: &str) -> Result<(), LabPlanError> {
        let change = SettingChange { step, setting: setting.id.into(), value: accept(setting, value)? };
        let is_replaced = |other: &&mut SettingChange| other.step == step && other.setting == setting.id;
        if step == 0 {
            self.settings.0.insert(change.setting, change.value);
        } else if !setting.live {
            return Err(LabPlanError::Fixed(setting.id));
        } else if let Some(earlier) = self.changes.iter_mut().find(is_replaced) {
            *earlier = change;
        } else if self.changes.len() < MAX_CHANGES {
            let index = self.changes.partition_point(|other| other.step <= step);
            self.changes.insert(index, change);
        } else {
            return Err(LabPlanError::Changes);
        }
        Ok(())
    }

    fn check(&self, lab: &Lab) -> Result<(), LabPlanError> {
        for key in self.settings.0.keys() {
            find_setting(lab, key)?;
        }
        for setting in lab.settings {
            check_spelling(setting, self.settings.0.get(setting.id).map_or("", |value| value))?;
        }
        if self.changes.len() > MAX_CHANGES || !self.changes.is_sorted_by_key(|change| change.step) {
            return Err(LabPlanError::Changes);
        }
        for change in &self.changes {
            let setting = find_setting(lab, &change.setting)?;
            check_spelling(setting, &change.value)?;
            if !setting.live || change.step == 0 {
                return Err(LabPlanError::Fixed(setting.id));
            }
        }
        Ok(())
    }
}

fn accept(setting: &Setting, value: &str) -> Result<String, LabPlanError> {
    setting.accept(value).ok_or_else(|| LabPlanError::Value(setting.id, setting.range()))
}

/// Refuses a value in any spelling but that of [`accept`], so that one plan has one link.
fn check_spelling(setting: &Setting, value: &str) -> Result<(), LabPlanError> {
    if accept(setting, value)? == value {
        Ok(())
    } else {
        Err(LabPlanError::Value(setting.id, setting.range()))
    }
}

fn find_lab(id: &str) -> Result<&'static Lab, LabPlanError> {
    catalog::find(id).ok_or_else(|| LabPlanError::Unknown(id.into()))
}

fn find_setting(lab: &Lab, key: &str) -> Result<&'static Setting, LabPlanError> {
    lab.setting(key).ok_or_else(|| {
        let ids: Vec<_> = SHARED.iter().chain(lab.settings).map(|setting| setting.id).collect();
        LabPlanError::Key { lab: lab.id, key: key.into(), known: ids.join(", ") }
    })
}

impl LabPlan {
    /// A lab with its defaults.
    pub fn new(lab: &Lab) -> Self {
        let defaults = lab.settings.iter().map(|setting| (setting.id.into(), setting.default.into()));
        let runs = vec![LabRun { settings: Settings(defaults.collect()), changes: Vec::new() }];
        Self { lab: lab.id.into(), version: lab.version, seed: 1, seeds: 1, steps: lab.steps, runs }
    }

    /// The plan that one of a lab's ideas stands for.
    pub fn of_idea(lab: &Lab, idea: &Idea) -> Self {
        let mut plan = Self::new(lab);
        plan.runs = vec![plan.runs[0].clone(); idea.runs.len()];
        for (run, settings) in idea.runs.iter().enumerate() {
            for setting in settings.split_whitespace() {
                plan.set(run, setting).expect("a test tries every idea");
            }
        }
        plan
    }

    /// Its lab. Panics unless the plan is one that [`check`](Self::check) accepts.
    pub fn lab(&self) -> &'static Lab {
        catalog::find(&self.lab).expect("the plan was checked")
    }

    /// What to tell whoever opens it, if it was written before its lab was corrected.
    pub fn correction(&self) -> Option<String> {
        link::correction_notice(self.lab().corrections).filter(|_| self.version < self.lab().version)
    }

    /// Moves it to its lab's version, which is the only one that can be trained.
    pub fn upgrade(&mut self) {
        self.version = self.lab().version;
    }

    pub fn each_seed(&self) -> impl Iterator<Item = u32> + use<> {
        let first = self.seed;
        (0..self.seeds).map(move |index| first.wrapping_add(index))
    }

    /// Takes `key=value`, or `key@STEP=value` for a change after that many steps.
    /// On an error nothing changes.
    pub fn set(&mut self, run: usize, text: &str) -> Result<(), LabPlanError> {
        let syntax = || LabPlanError::Syntax(text.into());
        let (key, value) = text.split_once('=').ok_or_else(syntax)?;
        let (key, step) = key.split_once('@').unwrap_or((key, "0"));
        let key = key.trim();
        let step: u32 = step.trim().parse().map_err(|_| syntax())?;
        let Some(index) = SHARED.iter().position(|setting| setting.id == key) else {
            let setting = find_setting(self.lab(), key)?;
            return self.runs[run].set(setting, step, value);
        };
        if step > 0 {
            return Err(LabPlanError::Fixed(SHARED[index].id));
        }
        let shared_fields = [&mut self.seed, &mut self.seeds, &mut self.steps];
        *shared_fields[index] = accept(&SHARED[index], value)?.parse().map_err(|_| syntax())?;
        Ok(())
    }

    /// Gives a setting a value from this step to the end, in place of any later changes to it.
    pub fn set_from(&mut self, run: usize, id: &str, step: u32, value: &str) -> Result<(), LabPlanError> {
        self.set(run, &format!("{id}@{step}={value}"))?;
        self.runs[run].changes.retain(|change| change.setting != id || change.step <= step);
        Ok(())
    }

    /// Takes back the changes in mid-run that were made since it was `opened`. Those that it came with stay.
    pub fn take_back_changes(&mut self, opened: &Self) {
        let came_with = |change: &SettingChange| opened.runs.iter().any(|run| run.changes.contains(change));
        self.runs.iter_mut().for_each(|run| run.changes.retain(came_with));
    }

    /// Whether training `before` for this many steps has done just what training this would have.
    pub fn continues(&self, before: &Self, taken: u32) -> bool {
        let past = |plan: &Self| {
            let mut past = Self { steps: plan.steps.min(taken), ..plan.clone() };
            past.runs.iter_mut().for_each(|run| run.changes.retain(|change| change.step < taken));
            past
        };
        past(self) == past(before)
    }

    /// What sets a run apart from the one beside it, or nothing if it is alone.
    pub fn contrast(&self, run: usize) -> Option<String> {
        let other = self.runs.get(1 - run)?;
        let LabRun { settings, changes } = &self.runs[run];
        let mut parts = Vec::new();
        for setting in self.lab().settings {
            let value = settings.get(setting.id);
            if value != other.settings.get(setting.id) {
                parts.push(setting.describe(value));
            }
        }
        if *changes != other.changes {
            parts.push(format!("{} in mid-run", count(changes.len(), "change")));
        }
        let name = RUN_NAMES[run];
        Some(if parts.is_empty() { name.into() } else { format!("{name} · {}", parts.join(" · ")) })
    }

    /// Refuses a plan that this version cannot run as it stands.
    pub fn check(&self) -> Result<(), LabPlanError> {
        let lab = find_lab(&self.lab)?;
        if !(1..=lab.version).contains(&self.version) {
            return Err(LabPlanError::Version(lab.id, self.version));
        } else if !(1..=RUN_NAMES.len()).contains(&self.runs.len()) {
            return Err(LabPlanError::Runs);
        }
        for (setting, value) in SHARED.iter().zip([self.seed, self.seeds, self.steps]) {
            accept(setting, &value.to_string())?;
        }
        self.runs.iter().try_for_each(|run| run.check(lab))
    }

    /// Its fragment, without the `#`.
    pub fn fragment(&self) -> String {
        link::pack(LETTER, self.version, &serde_json::to_vec(self).expect("a plan is plain data"))
    }

    /// The link that opens it, given the address of a site or of that site's [`PAGE`].
    pub fn link(&self, site: &str) -> String {
        link::on_page(site, PAGE, &self.fragment())
    }

    /// Reads a link, its fragment alone, or a lab's id, which stands for its defaults.
    pub fn open(text: &str) -> Result<Self, LabPlanError> {
        let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment).trim();
        if !fragment.contains('.') {
            return find_lab(fragment).map(Self::new);
        }
        let json = link::unpack(fragment, LETTER, VERSION)?;
        let plan: Self = serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)?;
        plan.check().map(|()| plan)
    }
}
