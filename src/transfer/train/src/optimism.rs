//! How much a random split flatters a model.

use crate::case::{Case, FOLDS, Recipe, Splits};
use crate::gain::{Gain, Marks};

impl<'a> Case<'a> {
    /// The random split's accuracy less the held-out one.
    ///
    /// With fewer domains than folds, a held-out model also has fewer rows to learn from, which alone would open
    /// a gap. So that gap must then also stand against shuffled domains, whose models have as few.
    pub(crate) fn optimism(&self, recipe: &Recipe<'a>, Splits { random, held_out }: &Splits) -> Gain {
        let held_out = Marks::of(held_out);
        let gap = Gain::of(&held_out, &Marks::of(random));
        if !gap.is_positive() || self.data.domains.len() >= FOLDS {
            return gap;
        }
        gap.confirmed_by(Gain::of(&held_out, &self.shuffled_domains(recipe)))
    }

    /// Each row's mark when the rows are dealt to the domains at random, and those are held out in turn.
    fn shuffled_domains(&self, recipe: &Recipe<'a>) -> Marks {
        let dealt = self.shuffled(
            &Vec::from_iter(self.data.domains.iter().flat_map(|domain| domain.rows.clone())),
            recipe.seed,
            "deal",
        );
        let (mut answers, mut rest) = (Vec::new(), &dealt[..]);
        for domain in &self.data.domains {
            let mut tested = rest.split_off(..domain.rows.len()).expect("every row is dealt").to_vec();
            tested.sort_unstable();
            let training = self.data.rows.iter().copied().filter(|row| tested.binary_search(row).is_err());
            answers.extend(self.fit(recipe, &Vec::from_iter(training)).answers(&tested));
        }
        Marks::of(&self.by_domain(answers))
    }
}
