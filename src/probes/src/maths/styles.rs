//! The rule of test-time style shifting (arXiv:2306.04911).
//!
//! An image's *style* is the mean and the deviation of each channel of an early feature map. A style that is
//! far from those of all source domains is replaced by the nearest domain's.

use nalgebra::DVector;

use super::linear::{Vectors, vectors};
use super::statistics::argmax;

const DOMAIN_COUNT: usize = 3;
const K_MEANS_ROUNDS: usize = 20;
/// A style is shifted if it is this many times as far from the domains as their own mean is. It is the
/// paper's α.
const FAR_FACTOR: f64 = 3.0;

/// The mean styles of the source's domains, as the columns of a matrix.
pub struct Domains(Vectors);

impl Domains {
    /// Clusters at least one style by k-means. The first centre starts at the first style, and each further
    /// one at the style that is farthest from the centres so far.
    pub fn cluster<'a>(styles: impl IntoIterator<Item = &'a [f32]>) -> Self {
        let styles = vectors(styles);
        let mut domains = Self(styles.columns(0, 1).into());
        for domain in 1..DOMAIN_COUNT {
            let (_, distances) = domains.assign(&styles);
            domains.0 = domains.0.insert_column(domain, 0.0);
            domains.0.set_column(domain, &styles.column(argmax(&distances)));
        }
        for _ in 0..K_MEANS_ROUNDS {
            let (nearest, _) = domains.assign(&styles);
            for domain in 0..DOMAIN_COUNT {
                let members: Vec<_> = (0..nearest.len()).filter(|&style| nearest[style] == domain).collect();
                if !members.is_empty() {
                    domains.0.set_column(domain, &styles.select_columns(&members).column_mean());
                }
            }
        }
        domains
    }

    /// Each style's nearest domain, and its distance to that domain.
    fn assign(&self, styles: &Vectors) -> (Vec<usize>, Vec<f64>) {
        styles.column_iter().map(|style| self.distances(&style.into()).argmin()).unzip()
    }

    fn distances(&self, style: &DVector<f64>) -> DVector<f64> {
        DVector::from_iterator(
            self.0.ncols(),
            self.0.column_iter().map(|domain| domain.metric_distance(style)),
        )
    }

    /// The style that this one is to be shifted to, if it is far from all domains.
    pub fn shift(&self, style: &[f32]) -> Option<Vec<f32>> {
        let distances = self.distances(&vectors([style]).column(0).into());
        let is_far = distances.mean() > FAR_FACTOR * self.distances(&self.0.column_mean()).mean();
        let (nearest, _) = distances.argmin();
        is_far.then(|| self.0.column(nearest).iter().map(|&value| value as f32).collect())
    }
}
