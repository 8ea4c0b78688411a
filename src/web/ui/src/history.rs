//! Earlier runs: those of this visit, and those that the browser has saved. Each is known by its link's
//! fragment.

use std::collections::HashMap;
use std::rc::Rc;

use brittle_base::order::sort;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::archive::{Archive, Comparison, Listing, Record, Removed};
use crate::runner::Run;

/// The outcome of work on the archive.
pub enum Archived<R> {
    Opened(Option<Archive>),
    Listed(Listing),
    Loaded(Box<R>),
    Removed(Entry, Vec<Removed>),
    NotSaved,
}

/// What a user does to an [`Entry`].
#[derive(Clone, Copy)]
pub enum Action {
    /// Its link was followed.
    Open,
    Remove,
    Undo,
}

/// One experiment in the list of saved runs.
#[derive(Clone)]
pub struct Entry {
    pub fragment: String,
    /// The fragments of its models' runs.
    pub members: Vec<String>,
    /// Of those that have results: at least one.
    pub records: Vec<Record>,
    /// What it tries, in words.
    pub settings: String,
    /// Whether it is only listed so that it can be put back.
    pub is_removed: bool,
}

impl Entry {
    /// In seconds since 1970.
    pub fn saved_at(&self) -> f64 {
        self.records.iter().map(|record| record.saved_at).fold(0.0, f64::max)
    }
}

pub struct History<R> {
    on_archived: Callback<Archived<R>>,
    archive: Option<Archive>,
    /// The runs that the page shows if there are any.
    wanted: Vec<String>,
    /// This browser's, so that going back shows a result at once.
    pub runs: HashMap<String, Rc<R>>,
    /// Runs from files, which are shown in place of those until their experiment is run or opened from the list.
    reports: HashMap<String, Rc<R>>,
    /// The latest first.
    pub saved: Vec<Entry>,
    /// Gone from the archive, and held until the page is left.
    removed: Vec<(Entry, Vec<Removed>)>,
    /// Whether the browser has refused to save a result.
    pub has_unsaved: bool,
}

impl<R: Run> History<R> {
    pub fn new(on_archived: Callback<Archived<R>>) -> Self {
        let opened = on_archived.clone();
        spawn_local(async move { opened.emit(Archived::Opened(Archive::open(R::DATABASE).await)) });
        Self {
            on_archived,
            archive: None,
            wanted: Vec::new(),
            runs: HashMap::new(),
            reports: HashMap::new(),
            saved: Vec::new(),
            removed: Vec::new(),
            has_unsaved: false,
        }
    }

    /// The run to show for one model's experiment.
    pub fn shown(&self, fragment: &str) -> Option<&Rc<R>> {
        self.reports.get(fragment).or(self.runs.get(fragment))
    }

    /// Looks for a saved run of each, unless one is at hand. In a lesson's frame, that would give the answer away.
    pub fn recall(&mut self, fragments: Vec<String>) {
        if crate::browser::query().starts_with("?embed") {
            return;
        }
        for fragment in fragments.iter().filter(|&fragment| !self.runs.contains_key(fragment)) {
            self.load(fragment.clone());
        }
        self.wanted = fragments;
    }

    /// Saves a live run that had `before` results when it was last saved.
    pub fn save(&mut self, run: Rc<R>, before: usize) {
        self.has_unsaved |= self.archive.is_none();
        self.ask(async move |archive| {
            archive.save(&*run, before).await.is_none().then_some(Archived::NotSaved)
        });
    }

    /// Has the runs with the fragments `members` listed as one entry, whose link has `fragment`.
    pub fn join(&self, fragment: String, members: Vec<String>) {
        if members.len() > 1 {
            let comparison = Comparison { fragment, members };
            self.ask(async move |archive| {
                archive.save_comparison(&comparison).await.is_none().then_some(Archived::NotSaved)
            });
        }
    }

    /// Takes a run that has ended, or one from a file.
    pub fn keep(&mut self, run: Rc<R>) {
        if run.is_from_file() {
            self.reports.insert(run.fragment(), run);
            return;
        }
        self.reports.remove(&run.fragment());
        if self.finished(&run.fragment()) <= run.progress().0 {
            self.runs.insert(run.fragment(), run);
        }
        self.list();
    }

    /// Acts on the entry whose link has this fragment.
    pub fn act(&mut self, action: Action, fragment: &str) {
        let Some(entry) = self.saved.iter().find(|entry| entry.fragment == fragment).cloned() else { return };
        match action {
            Action::Open => entry.members.iter().for_each(|member| drop(self.reports.remove(member))),
            Action::Remove => self.remove(entry),
            Action::Undo => self.undo(entry),
        }
    }

    /// A run that another comparison has too stays.
    fn remove(&mut self, entry: Entry) {
        let others =
            || self.saved.iter().filter(|other| !other.is_removed && other.fragment != entry.fragment);
        let mut fragments = entry.members.clone();
        fragments.retain(|member| !others().any(|other| other.members.contains(member)));
        fragments.push(entry.fragment.clone());
        fragments.iter().for_each(|fragment| drop(self.runs.remove(fragment)));
        self.ask(async move |archive| Some(Archived::Removed(entry, archive.remove(&fragments).await?)));
    }

    fn undo(&mut self, Entry { fragment, members, .. }: Entry) {
        let Some(place) = self.removed.iter().position(|(entry, _)| entry.fragment == fragment) else {
            return;
        };
        let (_, runs) = self.removed.remove(place);
        self.join(fragment, members);
        self.ask(async move |archive| {
            for run in &runs {
                if archive.put_back(run).await.is_none() {
                    return Some(Archived::NotSaved);
                }
            }
            archive.list().await.map(Archived::Listed)
        });
    }

    pub fn observe(&mut self, archived: Archived<R>) {
        match archived {
            Archived::Opened(archive) => {
                self.archive = archive;
                self.recall(self.wanted.clone());
                self.list();
            }
            Archived::Listed(listing) => {
                // Another tab may have got further.
                for Record { fragment, finished, .. } in &listing.records {
                    if self.wanted.contains(fragment) && self.finished(fragment) < *finished {
                        self.load(fragment.clone());
                    }
                }
                self.saved = entries(&listing, &self.removed, R::settings);
            }
            Archived::Loaded(run) => {
                if self.finished(&run.fragment()) < run.progress().0 {
                    self.runs.insert(run.fragment(), run.into());
                }
            }
            Archived::Removed(entry, runs) => {
                // After a second press, there is nothing more to hold.
                self.removed.retain(|(held, _)| held.fragment != entry.fragment || runs.is_empty());
                self.removed.push((Entry { is_removed: true, ..entry }, runs));
                self.list();
            }
            Archived::NotSaved => self.has_unsaved = true,
        }
    }

    /// How many results the run at hand has.
    fn finished(&self, fragment: &str) -> usize {
        self.runs.get(fragment).map_or(0, |run| run.progress().0)
    }

    fn load(&self, fragment: String) {
        self.ask(async move |archive| Some(Archived::Loaded(Box::new(archive.load(&fragment).await?))));
    }

    fn list(&self) {
        self.ask(async |archive| archive.list().await.map(Archived::Listed));
    }

    fn ask(&self, work: impl AsyncFnOnce(Archive) -> Option<Archived<R>> + 'static) {
        let (Some(archive), on_archived) = (self.archive.clone(), self.on_archived.clone()) else { return };
        spawn_local(async move {
            work(archive).await.into_iter().for_each(|archived| on_archived.emit(archived))
        });
    }
}

/// An entry for each comparison, for each run that is part of none, and for what can be put back.
fn entries(listing: &Listing, removed: &[(Entry, Vec<Removed>)], settings: fn(&str) -> String) -> Vec<Entry> {
    let record = |member: &String| listing.records.iter().find(|record| record.fragment == *member);
    let mut experiments = listing.comparisons.clone();
    // One that never reached its second model compares nothing.
    experiments.retain(|comparison| comparison.members.iter().filter_map(record).count() > 1);
    for Record { fragment, .. } in &listing.records {
        if !experiments.iter().any(|comparison| comparison.members.contains(fragment)) {
            experiments.push(Comparison { fragment: fragment.clone(), members: vec![fragment.clone()] });
        }
    }
    let mut entries = Vec::new();
    for Comparison { fragment, members } in experiments {
        let records = members.iter().filter_map(record).cloned().collect();
        entries.push(Entry { settings: settings(&fragment), fragment, members, records, is_removed: false });
    }
    for (entry, _) in removed {
        if entries.iter().all(|listed| listed.fragment != entry.fragment) {
            entries.push(entry.clone());
        }
    }
    sort(&mut entries, |a, b| b.saved_at().total_cmp(&a.saved_at()));
    entries
}
