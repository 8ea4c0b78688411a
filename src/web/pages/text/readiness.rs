//! Whether each model can be run on the data at hand, and the runs that follow.

use brittle_base::model::Mismatch;
use brittle_eval::probe::Shortfall;
use brittle_eval::run::NoDetails;
use brittle_text::TextRun;
use brittle_text::classifier::check_model;
use brittle_text::outline::outline;
use brittle_ui::experiment_page::SubjectPage;
use brittle_ui::runner::{Model, Turn};

use crate::state::{Page, Questions, TextPage};

/// Why the model with this index cannot be asked the items, if both are at hand and it cannot.
pub fn mismatch(page: &Page, index: usize) -> Option<Mismatch> {
    let ready = page.subject.setup.ready.as_ref().ok()?;
    check_model(&page.model(index)?.card, &page.singles[index], &ready.items).err()
}

pub fn is_ready(page: &Page, index: usize) -> bool {
    let intake = page.subject.intakes.of(&page.experiment.data);
    let has_broken_mapping = intake.is_some_and(|intake| intake.error.is_some());
    page.subject.setup.ready.is_ok() && mismatch(page, index).is_none() && !has_broken_mapping
}

/// The index of the first model that cannot be asked until the classes of a file are named.
pub fn model_awaiting_class_names(page: &Page) -> Option<usize> {
    page.subject.intakes.of(&page.experiment.data)?;
    (0..page.singles.len()).find(|&index| {
        !matches!(
            mismatch(page, index),
            None | Some(Mismatch::Images | Mismatch::NotLabelled | Mismatch::Prompted)
        )
    })
}

pub fn turn(page: &Page, index: usize) -> Option<Turn<Questions>> {
    let ready = page.subject.setup.ready.as_ref().ok()?;
    let experiment = &page.singles[index];
    let model = Model { load: page.load(index)?, training: None };
    let questions = Questions { plan: ready.plan_of(experiment.clone()), items: ready.items.clone() };
    let mut run = TextRun::new(experiment.clone(), ready.items.len(), NoDetails {});
    run.data_warnings = TextPage::data_warnings(page);
    Some(Turn::new(model, questions, run))
}

pub fn shortfalls(page: &Page) -> Vec<Shortfall> {
    let methods = page.experiment.methods();
    let ready = page.subject.setup.ready.as_ref().ok().filter(|_| !methods.0.is_empty());
    let Some(ready) = ready else { return Vec::new() };
    // A model that is not on offer yet may turn out to be one.
    let may_be_classifier = |index| page.model(index).is_none_or(|model| !model.card.classes.is_empty());
    let has_classifier = (0..page.singles.len()).any(may_be_classifier);
    methods.shortfalls(&outline(&ready.plan_of(page.experiment.clone()), &ready.items, has_classifier))
}
