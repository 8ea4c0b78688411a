//! How much a random split flatters a model.

use crate::gain::{Gain, Grades};
use crate::recipe::Recipe;
use crate::study_run::{FOLDS, Splits, StudyRun};

impl<'a> StudyRun<'a> {
    /// The random split's accuracy less the held-out one.
    ///
    /// With fewer domains than folds, a held-out model also has fewer rows to learn from, which alone would
    /// open a gap. So that gap must then also stand against shuffled domains, whose models have as few.
    pub(crate) fn optimism(&self, recipe: &Recipe<'a>, Splits { random, held_out }: &Splits) -> Gain {
        let held_out = Grades::of(held_out);
        let gap = Gain::of(&held_out, &Grades::of(random));
        if !gap.is_positive() || self.data.domains.len() >= FOLDS {
            return gap;
        }
        gap.confirmed_by(Gain::of(&held_out, &self.shuffled_domains(recipe)))
    }

    /// Each row's grade when the rows are dealt to the domains at random, and those are held out in turn.
    fn shuffled_domains(&self, recipe: &Recipe<'a>) -> Grades {
        let rows: Vec<_> = self.data.domains.iter().flat_map(|domain| domain.rows.clone()).collect();
        let mut shuffled = self.shuffled(&rows, recipe.seed, "deal").into_iter();
        let mut answers = Vec::new();
        for domain in &self.data.domains {
            let mut tested: Vec<_> = shuffled.by_ref().take(domain.rows.len()).collect();
            tested.sort_unstable();
            let training: Vec<_> =
                self.data.rows.iter().copied().filter(|row| tested.binary_search(row).is_err()).collect();
            answers.extend(self.fit(recipe, &training).answers(&tested));
        }
        Grades::of(&self.by_domain(answers))
    }
}
