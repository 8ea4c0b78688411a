//! Tests between accuracies on different items.

use brittle_base::figure::Table;
use brittle_base::format::{p_value, percent, points, range};
use brittle_base::stats::{holm, is_clear, p_normal, wilson};
use statrs::function::factorial::ln_binomial;

/// The answers at one level of one group.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CellCounts {
    pub right: usize,
    pub n: usize,
}

impl CellCounts {
    /// The accuracy, which is NaN without items.
    pub fn share(self) -> f64 {
        self.right as f64 / self.n as f64
    }

    pub fn interval(self) -> [f64; 2] {
        wilson(self.right as f64, self.n)
    }

    /// The accuracy in words, such as `75% (6 of 8)`.
    pub fn text(self) -> String {
        if self.n == 0 {
            "–".into()
        } else {
            format!("{} ({} of {})", percent(self.share()), self.right, self.n)
        }
    }
}

/// A value with its 95% interval.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub value: f64,
    pub interval: [f64; 2],
}

impl Estimate {
    /// Whether it is clearly above zero, as one of `count` such estimates, by the normal approximation.
    pub fn is_positive(self, count: usize) -> bool {
        self.value > 0.0 && is_clear(count as f64 * p_normal(self.value, self.value - self.interval[0]))
    }

    /// The difference from an independent estimate, by Newcombe's square-and-add rule.
    pub fn less(self, other: Self) -> Self {
        let value = self.value - other.value;
        let [low, high] = self.interval;
        let [other_low, other_high] = other.interval;
        let reach_down = libm::hypot(self.value - low, other.value - other_high);
        let reach_up = libm::hypot(self.value - high, other.value - other_low);
        Self { value, interval: [value - reach_down, value + reach_up] }
    }
}

/// Two accuracies, and whether luck explains their difference.
pub(super) struct GapTest {
    label: String,
    pub first: CellCounts,
    pub second: CellCounts,
    /// The two-sided p-value. [`adjust_and_tabulate`] adjusts it for the other tests.
    p: f64,
}

impl GapTest {
    /// Compares within each pair of cells and pools the evidence. None if no pair has items on both sides.
    pub fn new(label: String, pairs: impl IntoIterator<Item = [CellCounts; 2]>) -> Option<Self> {
        let pairs: Vec<_> = pairs.into_iter().filter(|[a, b]| a.n > 0 && b.n > 0).collect();
        let [first, second] = [0, 1].map(|side| CellCounts {
            right: pairs.iter().map(|pair| pair[side].right).sum(),
            n: pairs.iter().map(|pair| pair[side].n).sum(),
        });
        // Only the tail that the pooled shares point to counts, so a claim never contradicts them.
        let null = null_distribution(&pairs);
        let tail = if first.share() > second.share() { &null[first.right..] } else { &null[..=first.right] };
        let p = (2.0 * tail.iter().sum::<f64>()).min(1.0);
        (!pairs.is_empty()).then_some(Self { label, first, second, p })
    }

    /// The first accuracy less the second.
    pub fn gap(&self) -> Estimate {
        let estimate = |cell: CellCounts| Estimate { value: cell.share(), interval: cell.interval() };
        estimate(self.first).less(estimate(self.second))
    }

    pub fn is_clear(&self) -> bool {
        is_clear(self.p)
    }

    /// Whether the second accuracy is clearly the lower.
    pub fn is_fall(&self) -> bool {
        self.is_clear() && self.gap().value > 0.0
    }

    /// The two accuracies in words, such as `from 75% (6 of 8) to 0% (0 of 9)`.
    pub fn span(&self) -> String {
        format!("from {} to {}", self.first.text(), self.second.text())
    }
}

/// The chance of each total of right answers on the first side, if the side makes no difference:
/// a sum of hypergeometric draws. With one pair this is Fisher's exact test.
fn null_distribution(pairs: &[[CellCounts; 2]]) -> Vec<f64> {
    let ln_choose = |n: usize, k: usize| ln_binomial(n as u64, k as u64);
    pairs.iter().fold(vec![1.0], |before, [a, b]| {
        let right = a.right + b.right;
        let mut after = vec![0.0; before.len() + a.n];
        for right_in_first in right.saturating_sub(b.n)..=right.min(a.n) {
            let chance = libm::exp(
                ln_choose(a.n, right_in_first) + ln_choose(b.n, right - right_in_first)
                    - ln_choose(a.n + b.n, right),
            );
            after[right_in_first..]
                .iter_mut()
                .zip(&before)
                .for_each(|(sum, earlier)| *sum += earlier * chance);
        }
        after
    })
}

/// Applies Holm's correction to all the comparisons behind one finding, and lists them.
pub(super) fn adjust_and_tabulate<'a>(family: impl IntoIterator<Item = &'a mut Option<GapTest>>) -> Table {
    let family: Vec<_> = family.into_iter().flatten().collect();
    let adjusted = holm(&family.iter().map(|test| test.p).collect::<Vec<_>>());
    let rows = family.into_iter().zip(adjusted).map(|(test, p)| {
        test.p = p;
        let Estimate { value, interval } = test.gap();
        vec![
            test.label.clone(),
            test.first.text(),
            test.second.text(),
            points(value),
            range(interval, points),
            p_value(p),
        ]
    });
    Table {
        title: "Comparisons".into(),
        note: "The gap is the first accuracy less the second, in points, with Newcombe’s interval. It is \
            clear if p, from an exact test with Holm’s correction over this table, is below 0.05."
            .into(),
        columns: ["Comparison", "First", "Second", "Gap", "95% interval", "p"].map(String::from).into(),
        rows: rows.collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test(pairs: &[[(usize, usize); 2]]) -> GapTest {
        let pairs = pairs.iter().map(|pair| pair.map(|(right, n)| CellCounts { right, n }));
        GapTest::new(String::new(), pairs).unwrap()
    }

    #[test]
    fn the_exact_test_counts_tables() {
        // Of the 70 ways to split eight answers in two, 17 put three or more of four right ones first.
        assert!((test(&[[(3, 4), (1, 4)]]).p - 34.0 / 70.0).abs() < 1e-9);
        assert!((test(&[[(0, 4), (4, 4)]]).p - 2.0 / 70.0).abs() < 1e-9);
        assert!((test(&[[(2, 2), (0, 2)]; 2]).p - 2.0 / 36.0).abs() < 1e-9);
    }

    #[test]
    fn unequal_shares_of_easy_items_are_no_evidence() {
        assert!(!test(&[[(30, 30), (2, 2)], [(0, 2), (0, 30)]]).is_clear());
    }

    #[test]
    fn a_gap_from_all_to_none_reaches_down_by_both_wilson_widths() {
        let [low, high] = test(&[[(10, 10), (0, 10)]]).gap().interval;
        let width = 3.841_459 / 13.841_459;
        assert!((low - (1.0 - width * std::f64::consts::SQRT_2)).abs() < 1e-6 && high == 1.0);
    }
}
