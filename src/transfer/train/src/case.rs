//! A study on its data: the ways to split the rows, and the models that several analyses share.

use std::cell::OnceCell;

use brittle_labs_train::dice::TensorRng;
use brittle_transfer_spec::study::TransferStudy;
use burn::tensor::Device;

use crate::data::{Data, Domain, Feature};
use crate::methods::Fitted;
use crate::scores::Answer;

/// Of the random split.
pub(crate) const FOLDS: usize = 5;
/// Only this many of the largest domains are compared in pairs.
pub(crate) const MAX_PAIRED: usize = 20;

/// What every analysis is given.
pub struct Case<'a> {
    pub(crate) data: &'a Data,
    pub(crate) study: &'a TransferStudy,
    device: &'a Device,
    on_fit: &'a dyn Fn(),
    without: OnceCell<Vec<Fitted<'a>>>,
    splits: OnceCell<Splits>,
}

/// How a model is made of some rows.
#[derive(Clone)]
pub struct Recipe<'a> {
    pub(crate) features: Vec<&'a Feature>,
    pub(crate) method: &'a str,
    pub(crate) seed: u32,
}

/// Each domain's answers, from a random split and from models that never saw it.
pub(crate) struct Splits {
    pub random: Vec<Vec<Answer>>,
    pub held_out: Vec<Vec<Answer>>,
}

impl<'a> Case<'a> {
    /// `device` must be the CPU. `on_fit` is called for each model.
    pub fn new(data: &'a Data, study: &'a TransferStudy, device: &'a Device, on_fit: &'a dyn Fn()) -> Self {
        Self { data, study, device, on_fit, without: OnceCell::new(), splits: OnceCell::new() }
    }

    /// The first method and seed, on every feature.
    pub fn lead(&self) -> Recipe<'a> {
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

    /// `rows` in an order that only their number, the seed and the purpose decide.
    pub(crate) fn shuffled(&self, rows: &[usize], seed: u32, purpose: &str) -> Vec<usize> {
        TensorRng::new(seed, self.device)
            .named(purpose)
            .order(rows.len())
            .into_iter()
            .map(|at| rows[at])
            .collect()
    }

    /// At most this many of a domain's rows.
    pub(crate) fn sample(&self, domain: &Domain, most: usize) -> Vec<usize> {
        self.shuffled(&domain.rows, self.study.seed, "sample").into_iter().take(most).collect()
    }

    /// A model of at least one row.
    pub fn fit(&self, recipe: &Recipe<'a>, rows: &[usize]) -> Fitted<'a> {
        self.fit_to(recipe, rows, (&self.data.labels, self.data.classes.len()))
    }

    /// The same for other `targets`: one for each row of the sheet, and how many kinds there are.
    pub(crate) fn fit_to(
        &self,
        recipe: &Recipe<'a>,
        rows: &[usize],
        targets: (&'a [usize], usize),
    ) -> Fitted<'a> {
        (self.on_fit)();
        Fitted::new(recipe, rows, targets, &self.data.domain_of, TensorRng::new(recipe.seed, self.device))
    }

    /// For each domain, the lead model of all the others.
    pub fn without(&self) -> &[Fitted<'a>] {
        self.without.get_or_init(|| self.fit_without(&self.lead()))
    }

    pub(crate) fn fit_without(&self, recipe: &Recipe<'a>) -> Vec<Fitted<'a>> {
        self.data.domains.iter().map(|domain| self.fit(recipe, &self.data.outside(domain))).collect()
    }

    /// Each model's answers in the domain that it was fitted without.
    pub(crate) fn test(&self, models: &[Fitted]) -> Vec<Vec<Answer>> {
        models.iter().zip(&self.data.domains).map(|(model, domain)| model.answers(&domain.rows)).collect()
    }

    /// The domains that are compared in pairs.
    pub(crate) fn paired(&self) -> Vec<&'a Domain> {
        let mut largest = Vec::from_iter(&self.data.domains);
        largest.sort_by_key(|domain| std::cmp::Reverse(domain.rows.len()));
        largest.truncate(MAX_PAIRED);
        largest.sort_by_key(|domain| domain.number);
        largest
    }

    /// The stream of draws for one purpose.
    pub(crate) fn dice(&self, purpose: &str) -> TensorRng {
        TensorRng::new(self.study.seed, self.device).named(purpose)
    }

    /// An answer for each of at least five rows, from a model of the other four fifths.
    pub(crate) fn cross_validate(&self, recipe: &Recipe<'a>, rows: &[usize]) -> Vec<Answer> {
        let order = self.shuffled(rows, recipe.seed, "folds");
        let fold = |fold: usize| {
            let part = |is_tested: bool| {
                let mut own = Vec::from_iter(
                    (0..order.len()).filter(|at| (at % FOLDS == fold) == is_tested).map(|at| order[at]),
                );
                own.sort_unstable();
                own
            };
            self.fit(recipe, &part(false)).answers(&part(true))
        };
        (0..FOLDS).flat_map(fold).collect()
    }

    /// Each domain's answers in a random split of all the rows.
    fn random(&self, recipe: &Recipe<'a>) -> Vec<Vec<Answer>> {
        self.by_domain(self.cross_validate(recipe, &self.data.rows))
    }

    /// Without those of a domain that is too small to test.
    pub(crate) fn by_domain(&self, answers: Vec<Answer>) -> Vec<Vec<Answer>> {
        let mut all = vec![Vec::new(); self.data.domains.len()];
        for answer in answers {
            if let Ok(place) =
                self.data.domains.binary_search_by_key(&self.data.domain_of[answer.row], |own| own.number)
            {
                all[place].push(answer);
            }
        }
        all
    }

    pub(crate) fn splits_of(&self, recipe: &Recipe<'a>) -> Splits {
        Splits { random: self.random(recipe), held_out: self.test(&self.fit_without(recipe)) }
    }

    /// Of the lead.
    pub(crate) fn splits(&self) -> &Splits {
        self.splits
            .get_or_init(|| Splits { random: self.random(&self.lead()), held_out: self.test(self.without()) })
    }
}
