//! The methods that were corrected after links of versions 1 and 2 were written, and whom each touches.
//!
//! Only the corrected methods exist. A rule here decides whether an old link must say so, and whether a
//! new one needs version 3. Links are the keys of saved runs, so a released rule never changes.

use std::collections::BTreeSet;

use brittle_core::data::DataRef;
use brittle_core::link::correction_notice;
use brittle_core::model::image_catalog;

use crate::album::Album;
use crate::experiment::{Among, Experiment};
use crate::guard::guards;
use crate::plan::SMALL_CNN;
use crate::run::Run;
use crate::split;

/// The first version that was written with the corrected methods.
pub(crate) const CORRECTED: u32 = 3;

/// What is known of an experiment's data.
#[derive(Default)]
struct Facts {
    /// Whether the files that the experiment pins are read with other labels than they were.
    is_relabelled: bool,
    has_splits: bool,
    labels: Vec<String>,
}

impl Experiment {
    /// The same experiment as it is run today, with the version that its fields and methods call for.
    pub fn versioned(self) -> Self {
        self.with_version_for(&Facts::default())
    }

    /// The same once its images are at hand, whose splits and labels may call for the newer version too.
    /// `pin` is theirs as they are read today.
    pub fn versioned_for(mut self, album: &Album, pin: &DataRef) -> Self {
        let facts = self.facts(album, pin);
        if facts.is_relabelled {
            self.data = pin.clone();
        }
        self.with_version_for(&facts)
    }

    /// The sentence for an experiment that was stored before one of its methods was corrected. Some
    /// corrections show only once its images are at hand.
    pub fn correction(&self, images: Option<(&Album, &DataRef)>) -> Option<String> {
        self.notice(&images.map(|(album, pin)| self.facts(album, pin)).unwrap_or_default())
    }

    /// A stored experiment keeps its link, even if that is from before a correction.
    pub(crate) fn versioned_as_stored(self) -> Self {
        Self { images: if self.images < CORRECTED { self.version_of_fields() } else { self.images }, ..self }
    }

    fn version_of_fields(&self) -> u32 {
        let is_third = self.split.is_some() || !self.meanings.is_empty();
        if is_third { CORRECTED } else { 1 + u32::from(!self.methods().0.is_empty()) }
    }

    fn with_version_for(self, facts: &Facts) -> Self {
        Self {
            images: if self.corrected(facts).is_empty() { self.version_of_fields() } else { CORRECTED },
            ..self
        }
    }

    fn facts(&self, album: &Album, pin: &DataRef) -> Facts {
        Facts {
            is_relabelled: pin.sha256 != self.data.sha256,
            has_splits: !album.splits().is_empty(),
            labels: album.classes.clone(),
        }
    }

    fn notice(&self, facts: &Facts) -> Option<String> {
        correction_notice(&self.corrected(facts)).filter(|_| self.images < CORRECTED)
    }

    /// What follows "Brittle corrected".
    fn corrected(&self, facts: &Facts) -> Vec<&'static str> {
        let known = image_catalog();
        let has_outside_model =
            self.models().any(|model| model.id != SMALL_CNN && known.iter().all(|card| card.model != *model));
        let is_guarded = self.among != Among::Unlabelled
            && !guards(&facts.labels, &self.conditions().unwrap_or_default()).is_empty();
        let corrections = [
            (facts.is_relabelled, "how these images’ labels are read"),
            (facts.has_splits, "which of the data’s splits are tested and trained on"),
            (!self.meanings.is_empty(), "how a label with two meanings is matched"),
            (is_guarded, "which images a change leaves out"),
            (has_outside_model, "how the settings of a model from outside the catalogue are followed"),
        ];
        let applying = corrections.into_iter().filter_map(|(applies, what)| applies.then_some(what));
        applying.chain(self.methods().corrections()).collect()
    }
}

impl Run {
    /// [`Experiment::correction`], by what the results show of the data.
    pub fn correction(&self) -> Option<String> {
        // Only the corrected methods record the sample.
        if self.sample.is_some() {
            return None;
        }
        let golds = BTreeSet::from_iter(self.results.iter().filter_map(|result| result.gold));
        self.experiment.notice(&Facts {
            is_relabelled: false,
            has_splits: self.results.iter().any(|result| result.tags.contains_key(split::TAG)),
            labels: golds.into_iter().map(|gold| self.answers[gold].clone()).collect(),
        })
    }
}
