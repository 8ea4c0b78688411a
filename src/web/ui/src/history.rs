//! Earlier runs: those of this visit, and those that the browser has saved. Each is known by the fragment of
//! its link.

use std::pin::Pin;
use std::rc::Rc;

use brittle_base::order::sort;
use brittle_eval::experiment::Experiment;
use brittle_eval::report::Reported;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::archive::{self, Archive, Listing, Record, RunGroup, StoredRun};
use crate::saved_run::SavedRun;

/// The outcome of work on the archive.
pub enum Archived<S: Reported> {
    Opened(Option<Archive>),
    Listed(Listing),
    Loaded(Box<SavedRun<S>>),
    Removed(Entry, Vec<StoredRun>),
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
    /// The records of those runs that have results, of which there is at least one.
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

/// At most one run for each fragment. There are few, so a map would only add to a page's size.
struct RunList<S: Reported>(Vec<Rc<SavedRun<S>>>);

impl<S: Reported> RunList<S> {
    fn get(&self, fragment: &str) -> Option<&Rc<SavedRun<S>>> {
        self.0.iter().find(|run| run.fragment == fragment)
    }

    fn remove(&mut self, fragment: &str) {
        self.0.retain(|run| run.fragment != fragment);
    }

    fn insert(&mut self, run: Rc<SavedRun<S>>) {
        self.remove(&run.fragment);
        self.0.push(run);
    }
}

/// The runs of one subject.
pub struct History<S: Reported> {
    /// Says in words what an experiment tries.
    describe: fn(&Experiment<S>) -> String,
    on_archived: Callback<Archived<S>>,
    archive: Option<Archive>,
    /// The fragments of the runs that the page would show.
    wanted: Vec<String>,
    /// The runs that were made in this browser, kept so that going back shows a result at once.
    runs: RunList<S>,
    /// Runs from files. One hides the browser's run until its experiment is run or opened from the list.
    reports: RunList<S>,
    /// The list of saved runs, the latest first.
    pub saved: Vec<Entry>,
    /// What was removed from the archive, which can be put back until the page is left.
    removed: Vec<(Entry, Vec<StoredRun>)>,
    /// Whether the browser has refused to save a result.
    pub has_unsaved: bool,
}

impl<S: Reported> History<S> {
    pub fn new(
        database: &'static str,
        describe: fn(&Experiment<S>) -> String,
        on_archived: Callback<Archived<S>>,
    ) -> Self {
        let on_opened = on_archived.clone();
        spawn_local(async move { on_opened.emit(Archived::Opened(Archive::open(database).await)) });
        Self {
            describe,
            on_archived,
            archive: None,
            wanted: Vec::new(),
            runs: RunList(Vec::new()),
            reports: RunList(Vec::new()),
            saved: Vec::new(),
            removed: Vec::new(),
            has_unsaved: false,
        }
    }

    /// The run to show for one model's experiment.
    pub fn shown(&self, fragment: &str) -> Option<&Rc<SavedRun<S>>> {
        self.reports.get(fragment).or(self.runs.get(fragment))
    }

    /// This browser's run of one model's experiment.
    pub fn run_mut(&mut self, fragment: &str) -> Option<&mut Rc<SavedRun<S>>> {
        self.runs.0.iter_mut().find(|run| run.fragment == fragment)
    }

    /// Loads the saved run of each fragment, unless it is at hand. A lesson's frame loads none, since that
    /// would give the answer away.
    pub fn recall(&mut self, fragments: Vec<String>) {
        if crate::browser::query().starts_with("?embed") {
            return;
        }
        for fragment in fragments.iter().filter(|&fragment| self.runs.get(fragment).is_none()) {
            self.load(fragment.clone());
        }
        self.wanted = fragments;
    }

    /// Saves a run in progress, whose first `already_saved` results were given here before.
    pub fn save(&mut self, run: Rc<SavedRun<S>>, already_saved: usize) {
        self.has_unsaved |= self.archive.is_none();
        self.with_archive(async move |archive| {
            let result = |index: usize| archive::json(&run.results[index]);
            let saved = archive.save(&run.record(), already_saved, &result).await;
            saved.is_none().then_some(Archived::NotSaved)
        });
    }

    /// Has the runs with the fragments `members` listed as one entry, whose link has `fragment`.
    pub fn group(&self, fragment: String, members: Vec<String>) {
        if members.len() > 1 {
            let group = RunGroup { fragment, members };
            self.with_archive(async move |archive| {
                archive.save_group(&group).await.is_none().then_some(Archived::NotSaved)
            });
        }
    }

    /// Takes a run that has ended, or one from a file.
    pub fn keep(&mut self, run: Rc<SavedRun<S>>) {
        if run.is_from_file {
            self.reports.insert(run);
            return;
        }
        self.reports.remove(&run.fragment);
        if self.finished(&run.fragment) <= run.finished() {
            self.runs.insert(run);
        }
        self.list();
    }

    /// Acts on the entry whose link has this fragment.
    pub fn act(&mut self, action: Action, fragment: &str) {
        let Some(entry) = self.saved.iter().find(|entry| entry.fragment == fragment).cloned() else { return };
        match action {
            Action::Open => {
                for member in &entry.members {
                    self.reports.remove(member);
                }
            }
            Action::Remove => self.remove(entry),
            Action::Undo => self.undo(entry),
        }
    }

    /// A run stays if another entry has it too.
    fn remove(&mut self, entry: Entry) {
        let others =
            || self.saved.iter().filter(|other| !other.is_removed && other.fragment != entry.fragment);
        let mut fragments = entry.members.clone();
        fragments.retain(|member| !others().any(|other| other.members.contains(member)));
        fragments.push(entry.fragment.clone());
        for fragment in &fragments {
            self.runs.remove(fragment);
        }
        self.with_archive(async move |archive| {
            Some(Archived::Removed(entry, archive.remove(&fragments).await?))
        });
    }

    fn undo(&mut self, Entry { fragment, members, .. }: Entry) {
        let Some(index) = self.removed.iter().position(|(entry, _)| entry.fragment == fragment) else {
            return;
        };
        let (_, runs) = self.removed.remove(index);
        self.group(fragment, members);
        self.with_archive(async move |archive| {
            for run in &runs {
                if archive.put_back(run).await.is_none() {
                    return Some(Archived::NotSaved);
                }
            }
            archive.list().await.map(Archived::Listed)
        });
    }

    pub fn observe(&mut self, archived: Archived<S>) {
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
                self.saved = self.entries(&listing);
            }
            Archived::Loaded(run) => {
                if self.finished(&run.fragment) < run.finished() {
                    self.runs.insert(run.into());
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
        self.runs.get(fragment).map_or(0, |run| run.finished())
    }

    fn load(&self, fragment: String) {
        self.with_archive(async move |archive| {
            let StoredRun { record, results } = archive.load(&fragment).await?;
            let results: Vec<_> = results.iter().map_while(archive::parse).collect();
            if results.is_empty() {
                return None;
            }
            Some(Archived::Loaded(Box::new(SavedRun::restore(record, results)?)))
        });
    }

    fn list(&self) {
        self.with_archive(async |archive| archive.list().await.map(Archived::Listed));
    }

    fn with_archive(&self, work: impl AsyncFnOnce(Archive) -> Option<Archived<S>> + 'static) {
        if let Some(archive) = self.archive.clone() {
            self.spawn(Box::pin(async move { work(archive).await }));
        }
    }

    /// This part is not generic, so that a page has only one copy of it.
    fn spawn(&self, work: Pin<Box<dyn Future<Output = Option<Archived<S>>>>>) {
        let on_archived = self.on_archived.clone();
        spawn_local(async move {
            if let Some(outcome) = work.await {
                on_archived.emit(outcome);
            }
        });
    }

    /// An entry for each group of runs, for each run that is part of none, and for what can be put back.
    fn entries(&self, listing: &Listing) -> Vec<Entry> {
        let record = |member: &String| listing.records.iter().find(|record| record.fragment == *member);
        let mut groups = listing.groups.clone();
        // One that never reached its second model compares nothing.
        groups.retain(|group| group.members.iter().filter_map(record).count() > 1);
        for Record { fragment, .. } in &listing.records {
            if !groups.iter().any(|group| group.members.contains(fragment)) {
                groups.push(RunGroup { fragment: fragment.clone(), members: vec![fragment.clone()] });
            }
        }
        let mut entries = Vec::new();
        for RunGroup { fragment, members } in groups {
            let records = members.iter().filter_map(record).cloned().collect();
            let settings = Experiment::from_link(&fragment).as_ref().map(self.describe).unwrap_or_default();
            entries.push(Entry { fragment, members, records, settings, is_removed: false });
        }
        for (entry, _) in &self.removed {
            if entries.iter().all(|listed| listed.fragment != entry.fragment) {
                entries.push(entry.clone());
            }
        }
        sort(&mut entries, |a, b| b.saved_at().total_cmp(&a.saved_at()));
        entries
    }
}
