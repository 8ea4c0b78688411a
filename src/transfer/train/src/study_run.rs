//! A study on its data: the ways to split the rows, and the models that several analyses share.

use std::cell::OnceCell;

use brittle_tensors::TensorRng;
use brittle_transfer_spec::study::TransferStudy;
use burn::tensor::Device;

use crate::data::{Data, Domain};
use crate::methods::Fitted;
use crate::recipe::Recipe;
use crate::scores::Answer;

/// The number of folds of the random split.
pub(crate) const FOLDS: usize = 5;
/// Only this many of the largest domains are compared in pairs.
pub(crate) const MAX_PAIRED: usize = 20;

/// What every analysis is given. It fits the models that several of them need only once.
pub struct StudyRun<'a> {
    pub(crate) data: &'a Data,
    pub(crate) study: &'a TransferStudy,
    device: &'a Device,
    on_fit: &'a dyn Fn(),
    held_out_models: OnceCell<Vec<Fitted<'a>>>,
    splits: OnceCell<Splits>,
}

/// Each domain's answers, from a random split and from a model that never saw that domain.
pub(crate) struct Splits {
    pub random: Vec<Vec<Answer>>,
    pub held_out: Vec<Vec<Answer>>,
}

impl<'a> StudyRun<'a> {
    /// `device` must be the CPU. `on_fit` is called before each model is fitted.
    pub fn new(data: &'a Data, study: &'a TransferStudy, device: &'a Device, on_fit: &'a dyn Fn()) -> Self {
        Self { data, study, device, on_fit, held_out_models: OnceCell::new(), splits: OnceCell::new() }
    }

    /// The study's first method and first seed, on every feature.
    pub fn main_recipe(&self) -> Recipe<'a> {
        Recipe {
            features: self.data.features.iter().collect(),
            method: &self.study.methods[0],
            seed: self.study.seed,
        }
    }

    pub(crate) fn seeds(&self) -> impl Iterator<Item = u32> + use<> {
        let first = self.study.seed;
        (0..self.study.seeds).map(move |index| first.wrapping_add(index))
    }

    /// The stream of random draws for one purpose.
    pub(crate) fn rng(&self, seed: u32, purpose: &str) -> TensorRng {
        TensorRng::new(seed, self.device).named(purpose)
    }

    /// `rows` in an order that only their number, the seed and the purpose decide.
    pub(crate) fn shuffled(&self, rows: &[usize], seed: u32, purpose: &str) -> Vec<usize> {
        self.rng(seed, purpose).order(rows.len()).into_iter().map(|index| rows[index]).collect()
    }

    /// A random sample of at most `limit` of a domain's rows.
    pub(crate) fn sample(&self, domain: &Domain, limit: usize) -> Vec<usize> {
        self.shuffled(&domain.rows, self.study.seed, "sample").into_iter().take(limit).collect()
    }

    /// Fits a model to the labels of `rows`, of which there must be at least one.
    pub fn fit(&self, recipe: &Recipe<'a>, rows: &[usize]) -> Fitted<'a> {
        self.fit_to(recipe, rows, &self.data.labels, self.data.classes.len())
    }

    /// Fits a model to `targets` other than the labels. There is one for each row of the
    /// sheet, below `classes`.
    pub(crate) fn fit_to(
        &self,
        recipe: &Recipe<'a>,
        rows: &[usize],
        targets: &'a [usize],
        classes: usize,
    ) -> Fitted<'a> {
        (self.on_fit)();
        let rng = TensorRng::new(recipe.seed, self.device);
        Fitted::new(recipe, rows, (targets, classes), &self.data.domain_of, rng)
    }

    /// For each domain, the main recipe's model of all the other domains.
    pub fn held_out_models(&self) -> &[Fitted<'a>] {
        self.held_out_models.get_or_init(|| self.fit_held_out(&self.main_recipe()))
    }

    /// For each domain, a model of all the other domains.
    pub(crate) fn fit_held_out(&self, recipe: &Recipe<'a>) -> Vec<Fitted<'a>> {
        self.data.domains.iter().map(|domain| self.fit(recipe, &self.data.rows_outside(domain))).collect()
    }

    /// Each held-out model's answers in the domain that it was fitted without.
    pub(crate) fn test(&self, models: &[Fitted]) -> Vec<Vec<Answer>> {
        models.iter().zip(&self.data.domains).map(|(model, domain)| model.answers(&domain.rows)).collect()
    }

    /// The domains that are compared in pairs, in their usual order.
    pub(crate) fn paired_domains(&self) -> Vec<&'a Domain> {
        let mut largest: Vec<_> = self.data.domains.iter().collect();
        largest.sort_by_key(|domain| std::cmp::Reverse(domain.rows.len()));
        largest.truncate(MAX_PAIRED);
        largest.sort_by_key(|domain| domain.number);
        largest
    }

    /// An answer for each of at least five rows, from a model of the other four fifths.
    pub(crate) fn cross_validate(&self, recipe: &Recipe<'a>, rows: &[usize]) -> Vec<Answer> {
        let order = self.shuffled(rows, recipe.seed, "folds");
        let mut answers = Vec::new();
        for fold in 0..FOLDS {
            let mut tested = Vec::new();
            let mut training = Vec::new();
            for (position, &row) in order.iter().enumerate() {
                let part = if position % FOLDS == fold { &mut tested } else { &mut training };
                part.push(row);
            }
            tested.sort_unstable();
            training.sort_unstable();
            answers.extend(self.fit(recipe, &training).answers(&tested));
        }
        answers
    }

    /// Each domain's answers in a random split of all the rows.
    fn random_split(&self, recipe: &Recipe<'a>) -> Vec<Vec<Answer>> {
        self.by_domain(self.cross_validate(recipe, &self.data.rows))
    }

    /// Sorts answers into their domains, and drops those of a domain that is too small to test.
    pub(crate) fn by_domain(&self, answers: Vec<Answer>) -> Vec<Vec<Answer>> {
        let mut sorted = vec![Vec::new(); self.data.domains.len()];
        for answer in answers {
            let number = self.data.domain_of[answer.row];
            if let Ok(index) = self.data.domains.binary_search_by_key(&number, |domain| domain.number) {
                sorted[index].push(answer);
            }
        }
        sorted
    }

    pub(crate) fn splits_of(&self, recipe: &Recipe<'a>) -> Splits {
        Splits { random: self.random_split(recipe), held_out: self.test(&self.fit_held_out(recipe)) }
    }

    /// Both splits of the main recipe.
    pub(crate) fn splits(&self) -> &Splits {
        self.splits.get_or_init(|| Splits {
            random: self.random_split(&self.main_recipe()),
            held_out: self.test(self.held_out_models()),
        })
    }
}
