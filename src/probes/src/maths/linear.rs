//! Products, principal components, CKA and a ridge classifier.

use brittle_cpu::{Finish, Matrix};
use nalgebra::{DMatrix, DVector};

use super::statistics::{argmax, order};

/// A column for each item.
pub type Vectors = DMatrix<f64>;

/// At least one vector, all of one length.
pub fn vectors<'a>(all: impl IntoIterator<Item = &'a [f32]>) -> Vectors {
    let all: Vec<_> = all.into_iter().collect();
    Vectors::from_iterator(all[0].len(), all.len(), all.iter().copied().flatten().map(|&own| own.into()))
}

/// `aᵀ · b`, in single precision and with SIMD.
pub fn inner(a: &Vectors, b: &Vectors) -> DMatrix<f64> {
    let narrow = |own: &Vectors| Vec::from_iter(own.as_slice().iter().map(|&value| value as f32));
    let weights = Matrix::from_values(&narrow(a), a.nrows());
    let products = brittle_cpu::linear(&narrow(b), &weights, &[], 1, Finish::Plain);
    DMatrix::from_iterator(a.ncols(), b.ncols(), products.into_iter().map(f64::from))
}

fn less(x: &Vectors, centre: &DVector<f64>) -> Vectors {
    let mut x = x.clone();
    x.column_iter_mut().for_each(|mut own| own -= centre);
    x
}

/// The products of the items with each other, around their mean.
pub fn centred_gram(x: &Vectors) -> DMatrix<f64> {
    let centred = less(x, &x.column_mean());
    inner(&centred, &centred)
}

/// Each at length one, unless it is zero.
pub fn directions(mut x: Vectors) -> Vectors {
    x.column_iter_mut().for_each(|mut own| _ = own.try_normalize_mut(0.0));
    x
}

/// Linear centred kernel alignment, from two [`centred_gram`]s of the same items.
pub fn cka(a: &DMatrix<f64>, b: &DMatrix<f64>) -> Option<f64> {
    let size = a.norm() * b.norm();
    (size > 0.0).then(|| (a.dot(b) / size).clamp(0.0, 1.0))
}

/// The mean [`cka`] over every way of pairing the items of the one with those of the other.
pub fn cka_by_chance(a: &DMatrix<f64>, b: &DMatrix<f64>) -> Option<f64> {
    let size = a.norm() * b.norm() * (a.nrows() as f64 - 1.0);
    (size > 0.0).then(|| a.trace() * b.trace() / size)
}

/// (Σλ)² / Σλ² over the eigenvalues of the covariance, from a [`centred_gram`].
pub fn participation_ratio(gram: &DMatrix<f64>) -> Option<f64> {
    (gram.norm() > 0.0).then(|| gram.trace().powi(2) / gram.norm_squared())
}

/// The directions in which some items vary most.
pub struct Principal {
    centre: DVector<f64>,
    axes: Vectors,
    /// The share of the variance along each.
    pub shares: Vec<f64>,
}

impl Principal {
    /// Up to `count` directions, unless the items do not vary.
    pub fn fit(x: &Vectors, count: usize) -> Option<Self> {
        let (centre, gram) = (x.column_mean(), centred_gram(x));
        let (total, eigen) = (gram.trace(), gram.symmetric_eigen());
        let largest = order(eigen.eigenvalues.as_slice()).into_iter().rev().take(count);
        let kept: Vec<_> = largest.filter(|&own| eigen.eigenvalues[own] > 1e-6 * total).collect();
        if kept.is_empty() {
            return None;
        }
        let mut axes =
            directions(inner(&less(x, &centre).transpose(), &eigen.eigenvectors.select_columns(&kept)));
        // An eigenvector's sign is arbitrary, and a map should not flip from one device to another.
        axes.column_iter_mut().for_each(|mut axis| axis *= axis[axis.iamax()].signum());
        Some(Self { centre, axes, shares: kept.iter().map(|&own| eigen.eigenvalues[own] / total).collect() })
    }

    /// Each item's coordinates, and the squared length of what they leave out.
    pub fn encode(&self, x: &Vectors) -> (Vectors, Vec<f64>) {
        let centred = less(x, &self.centre);
        let latent = inner(&self.axes, &centred);
        let lost = centred.column_iter().zip(latent.column_iter());
        let lost = lost.map(|(whole, kept)| (whole.norm_squared() - kept.norm_squared()).max(0.0)).collect();
        (latent, lost)
    }
}

/// Least-squares classifiers on standardised features, with a penalty of a tenth of their number.
pub struct Ridge {
    centre: DVector<f64>,
    /// For each list of labels, a column of weights and an intercept for each class.
    heads: Vec<(Vectors, DVector<f64>)>,
}

impl Ridge {
    /// One classifier for each list of labels, which are below `classes`. They share one factorisation.
    pub fn fit(x: &Vectors, labels: &[&[usize]], classes: usize) -> Self {
        let centre = x.column_mean();
        let mut x = less(x, &centre);
        let spread = |squares: f64| if squares > 1e-20 { (squares / x.ncols() as f64).sqrt() } else { 1.0 };
        let scales =
            DVector::from_iterator(x.nrows(), x.row_iter().map(|row| 1.0 / spread(row.norm_squared())));
        x.column_iter_mut().for_each(|mut own| own.component_mul_assign(&scales));
        let penalty = DMatrix::identity(x.ncols(), x.ncols()) * (x.nrows() as f64 / 10.0);
        let solver = (inner(&x, &x) + penalty).cholesky().expect("the penalty makes it definite");
        let by_feature = x.transpose();
        let head = |labels: &&[usize]| {
            let wanted =
                Vectors::from_fn(classes, labels.len(), |class, item| (labels[item] == class).into());
            let intercept = wanted.column_mean();
            let mut weights = inner(&by_feature, &solver.solve(&less(&wanted, &intercept).transpose()));
            weights.column_iter_mut().for_each(|mut own| own.component_mul_assign(&scales));
            (weights, intercept)
        };
        Self { heads: labels.iter().map(head).collect(), centre }
    }

    /// The class that the classifier at `head` gives each item.
    pub fn predict(&self, head: usize, x: &Vectors) -> Vec<usize> {
        let (weights, intercept) = &self.heads[head];
        let scores = inner(weights, &less(x, &self.centre));
        scores.column_iter().map(|own| argmax((own + intercept).as_slice())).collect()
    }
}
