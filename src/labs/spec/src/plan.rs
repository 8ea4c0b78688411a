//! The value that a lab's link holds: `l`, its format's version, a dot, and its JSON, packed as every link is.

use brittle_base::format::{count, quote};
use brittle_base::link::{self, LinkError};
use serde::{Deserialize, Serialize};

use crate::catalog::{self, REGISTRY};
use crate::lab::{Idea, Lab};
use crate::setting::{Setting, Settings, Values};

/// The newest version of the format. A link has that of its lab, so it stays as it is until that is corrected.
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
    Setting::new("seed", "", "", Values::Whole(&[0.0, u32::MAX as f64])),
    Setting::new("seeds", "", "", Values::Whole(&[1.0, MAX_SEEDS as f64])),
    Setting::new("steps", "", "", Values::Whole(&[1.0, MAX_STEPS as f64])),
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
    /// How many seeds, counting up from that.
    pub seeds: u32,
    /// Where it ends.
    pub steps: u32,
    /// One, or two side by side.
    pub runs: Vec<LabRun>,
}

/// One choice of settings over time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabRun {
    /// At the start.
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
    /// As links hold it.
    pub value: String,
}

/// Why a plan cannot be run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum LabPlanError {
    #[error("This version of Brittle has no lab {}. It has: {}.", quote(.0), Vec::from_iter(REGISTRY.iter().map(|lab| lab.id)).join(", "))]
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

impl SettingChange {
    /// In words. Panics unless it is from a checked plan of this lab.
    pub fn say(&self, lab: &Lab) -> String {
        lab.setting(&self.setting).expect("the plan was checked").say(&self.value)
    }
}

impl LabRun {
    /// The settings of the step that follows this many.
    pub fn settings_at(&self, step: u32) -> Settings {
        let mut settings = self.settings.clone();
        let made = self.changes.iter().filter(|change| change.step <= step);
        settings.0.extend(made.map(|change| (change.setting.clone(), change.value.clone())));
        settings
    }
}

fn accept(setting: &Setting, value: &str) -> Result<String, LabPlanError> {
    setting.accept(value).map_err(|range| LabPlanError::Value(setting.id, range))
}

fn find(lab: &Lab, key: &str) -> Result<&'static Setting, LabPlanError> {
    lab.setting(key).ok_or_else(|| {
        let known = Vec::from_iter(SHARED.iter().chain(lab.settings).map(|own| own.id)).join(", ");
        LabPlanError::Key { lab: lab.id, key: key.into(), known }
    })
}

impl LabPlan {
    /// A lab with its defaults.
    pub fn new(lab: &Lab) -> Self {
        let settings = Settings(lab.settings.iter().map(|own| (own.id.into(), own.default.into())).collect());
        let runs = vec![LabRun { settings, changes: Vec::new() }];
        Self { lab: lab.id.into(), version: lab.version, seed: 1, seeds: 1, steps: lab.steps, runs }
    }

    /// One of a lab's own ideas.
    pub fn of_idea(lab: &Lab, idea: &Idea) -> Self {
        let mut plan = Self::new(lab);
        plan.runs = vec![plan.runs[0].clone(); idea.runs.len()];
        for (run, settings) in idea.runs.iter().enumerate() {
            settings.split_whitespace().for_each(|own| plan.set(run, own).expect("a test tries every idea"));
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

    /// Each of its seeds.
    pub fn each_seed(&self) -> impl Iterator<Item = u32> + use<> {
        let first = self.seed;
        (0..self.seeds).map(move |index| first.wrapping_add(index))
    }

    /// Takes `key=value`, or `key@STEP=value` for a change after that many steps. On an error nothing changes.
    pub fn set(&mut self, run: usize, text: &str) -> Result<(), LabPlanError> {
        let syntax = || LabPlanError::Syntax(text.into());
        let (key, value) = text.split_once('=').ok_or_else(syntax)?;
        let (key, step) = key.split_once('@').unwrap_or((key, "0"));
        let (key, step) = (key.trim(), step.trim().parse::<u32>().map_err(|_| syntax())?);
        if let Some(place) = SHARED.iter().position(|own| own.id == key) {
            if step > 0 {
                return Err(LabPlanError::Fixed(SHARED[place].id));
            }
            let number = accept(&SHARED[place], value)?.parse().map_err(|_| syntax())?;
            *[&mut self.seed, &mut self.seeds, &mut self.steps][place] = number;
            return Ok(());
        }
        let (setting, LabRun { settings, changes }) = (find(self.lab(), key)?, &mut self.runs[run]);
        let change = SettingChange { step, setting: key.into(), value: accept(setting, value)? };
        if step == 0 {
            settings.0.insert(change.setting, change.value);
        } else if !setting.live {
            return Err(LabPlanError::Fixed(setting.id));
        } else if let Some(same) = changes.iter_mut().find(|own| own.step == step && own.setting == key) {
            *same = change;
        } else if changes.len() < MAX_CHANGES {
            changes.insert(changes.partition_point(|own| own.step <= step), change);
        } else {
            return Err(LabPlanError::Changes);
        }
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
        let (own, other, lab) = (&self.runs[run], self.runs.get(1 - run)?, self.lab());
        let differs = |setting: &&Setting| own.settings.get(setting.id) != other.settings.get(setting.id);
        let mut parts =
            Vec::from_iter(lab.settings.iter().filter(differs).map(|it| it.say(own.settings.get(it.id))));
        if own.changes != other.changes {
            parts.push(format!("{} in mid-run", count(own.changes.len(), "change")));
        }
        let name = RUN_NAMES[run];
        Some(if parts.is_empty() { name.into() } else { format!("{name} · {}", parts.join(" · ")) })
    }

    /// Refuses a plan that this version cannot run as it stands.
    pub fn check(&self) -> Result<(), LabPlanError> {
        let lab = catalog::find(&self.lab)?;
        if !(1..=lab.version).contains(&self.version) {
            return Err(LabPlanError::Version(lab.id, self.version));
        } else if !(1..=RUN_NAMES.len()).contains(&self.runs.len()) {
            return Err(LabPlanError::Runs);
        }
        for (setting, value) in SHARED.iter().zip([self.seed, self.seeds, self.steps]) {
            accept(setting, &value.to_string())?;
        }
        let exact = |setting: &Setting, value: &str| {
            (accept(setting, value)? == value)
                .then_some(())
                .ok_or_else(|| LabPlanError::Value(setting.id, setting.range()))
        };
        for LabRun { settings, changes } in &self.runs {
            settings.0.keys().try_for_each(|key| find(lab, key).map(drop))?;
            lab.settings
                .iter()
                .try_for_each(|own| exact(own, settings.0.get(own.id).map_or("", |value| value)))?;
            if changes.len() > MAX_CHANGES || !changes.is_sorted_by_key(|change| change.step) {
                return Err(LabPlanError::Changes);
            }
            for SettingChange { step, setting, value } in changes {
                let setting = find(lab, setting)?;
                exact(setting, value)?;
                if !setting.live || *step == 0 {
                    return Err(LabPlanError::Fixed(setting.id));
                }
            }
        }
        Ok(())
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
            return catalog::find(fragment).map(Self::new);
        }
        let json = link::unpack(fragment, LETTER, VERSION)?;
        let plan: Self = serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)?;
        plan.check().map(|()| plan)
    }
}
