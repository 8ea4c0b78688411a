//! The effective geometry of class manifolds, from their anchor points (arXiv:2603.01879).
//!
//! A class's *manifold* is the convex hull of its items' features. For a random direction `t` and a random
//! sign for each class, a class's *anchor* is the point of its manifold that decides whether a hyperplane can
//! separate the classes by those signs. With the anchors as the rows of `S`, their mean over the draws as
//! `S₀`, and `S₁ = S − S₀`, the measures come from the means of three quadratic forms:
//!
//! - `a = (St)ᵀ (SSᵀ)⁺ (St)`
//! - `b = (S₁t)ᵀ (S₁S₁ᵀ)⁺ (S₁t)`
//! - `c = (S₁t)ᵀ (S₀S₀ᵀ + S₁S₁ᵀ)⁺ (S₁t)`

use nalgebra::{Cholesky, DMatrix, DVector};
use serde::Serialize;

use super::linear::Vectors;
use super::statistics::argmax;

/// The measures of `P` classes' manifolds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Manifolds {
    /// `b / P`: in how many directions a class's anchors vary.
    pub dimension: f64,
    /// `c / a`.
    pub utility: f64,
    /// `√(c / (b − c))`: how far the anchors spread, relative to their centres.
    pub radius: f64,
    /// `P / a`: how many such manifolds can be separated for each feature.
    pub capacity: f64,
}

/// One random problem of separating the classes.
pub struct Dichotomy {
    /// A standard normal vector among the features.
    pub direction: DVector<f64>,
    /// 1 or −1 for each class.
    pub signs: Vec<f64>,
}

/// The `x ≥ 0` that minimises `½ xᵀ·gram·x − targetᵀ·x`, by Lawson and Hanson's active-set method.
fn non_negative_least_squares(gram: &DMatrix<f64>, target: &DVector<f64>) -> DVector<f64> {
    let mut solution = DVector::<f64>::zeros(target.len());
    // The variables that are not held at zero, and the Cholesky factor of their part of `gram`.
    let mut free = Vec::<usize>::new();
    let mut factor = Cholesky::new_unchecked(DMatrix::<f64>::zeros(0, 0));
    for _ in 0..3 * target.len() {
        // Free the variable along which the objective falls fastest.
        let mut descent = target.clone();
        free.iter().for_each(|&variable| descent.axpy(-solution[variable], &gram.column(variable), 1.0));
        free.iter().for_each(|&variable| descent[variable] = 0.0);
        let steepest = argmax(descent.as_slice());
        if descent[steepest] <= 1e-7 * target.amax() {
            break;
        }
        free.push(steepest);
        let mut column = gram.column(steepest).select_rows(&free);
        // This keeps the factor definite when points repeat.
        column[free.len() - 1] *= 1.0 + 1e-11;
        factor = factor.insert_column(free.len() - 1, column);

        // Move towards the free variables' optimum. If one reaches zero on the way,
        // hold it there and try again.
        while !free.is_empty() {
            let optimum = factor.solve(&target.select_rows(&free));
            let step_to_zero = |slot: usize| {
                let value = solution[free[slot]];
                value / (value - optimum[slot]).max(f64::MIN_POSITIVE)
            };
            let blocking = (0..free.len())
                .filter(|&slot| optimum[slot] <= 0.0)
                .min_by(|&a, &b| step_to_zero(a).total_cmp(&step_to_zero(b)));
            let step = blocking.map_or(1.0, step_to_zero);
            for (&variable, optimal) in free.iter().zip(&optimum) {
                solution[variable] += step * (optimal - solution[variable]);
            }
            let Some(slot) = blocking else { break };
            solution[free.remove(slot)] = 0.0;
            factor = factor.remove_column(slot);
        }
    }
    solution
}

/// `vᵀ·M⁺·v`, where `M⁺` is the pseudo-inverse of a symmetric matrix that has no negative eigenvalue.
fn inverse_quadratic_form(matrix: DMatrix<f64>, vector: &DVector<f64>) -> f64 {
    let eigen = matrix.symmetric_eigen();
    let coordinates = eigen.eigenvectors.tr_mul(vector);
    let negligible = 1e-10 * eigen.eigenvalues.amax();
    coordinates
        .iter()
        .zip(&eigen.eigenvalues)
        .filter(|&(_, &eigenvalue)| eigenvalue > negligible)
        .map(|(coordinate, eigenvalue)| coordinate * coordinate / eigenvalue)
        .sum()
}

/// Each class's anchor: the mean of its points, weighted by the `λ ≥ 0`
/// that minimise `‖t − Σ λᵢ signᵢ pointᵢ‖`.
fn anchors(points: &Vectors, gram: &DMatrix<f64>, Dichotomy { direction, signs }: &Dichotomy) -> Vectors {
    let per_class = points.ncols() / signs.len();
    let sign = |point: usize| signs[point / per_class];
    let signed_gram = DMatrix::from_fn(gram.nrows(), gram.ncols(), |a, b| gram[(a, b)] * sign(a) * sign(b));
    let target = points.tr_mul(direction).map_with_location(|point, _, product| product * sign(point));
    let weights = non_negative_least_squares(&signed_gram, &target);
    let anchor = |class: usize| {
        let class_weights = weights.rows(class * per_class, per_class);
        points.columns(class * per_class, per_class) * class_weights
            / class_weights.sum().max(f64::MIN_POSITIVE)
    };
    let columns: Vec<_> = (0..signs.len()).map(anchor).collect();
    Vectors::from_columns(&columns)
}

/// `points` has equally many of each class, one class after another.
/// The result is `None` if they are degenerate.
pub fn manifolds(points: &Vectors, draws: &[Dichotomy]) -> Option<Manifolds> {
    let gram = points.tr_mul(points);
    let anchors_by_draw: Vec<_> = draws.iter().map(|draw| anchors(points, &gram, draw)).collect();
    let centres = anchors_by_draw.iter().sum::<Vectors>() / draws.len() as f64;
    let centre_gram = centres.tr_mul(&centres);
    // The sums over the draws of the module's three forms.
    let [mut a, mut b, mut c] = [0.0; 3];
    for (anchors, Dichotomy { direction, .. }) in anchors_by_draw.iter().zip(draws) {
        let offsets = anchors - &centres;
        let offset_gram = offsets.tr_mul(&offsets);
        let projections = offsets.tr_mul(direction);
        a += inverse_quadratic_form(anchors.tr_mul(anchors), &anchors.tr_mul(direction));
        c += inverse_quadratic_form(&centre_gram + &offset_gram, &projections);
        b += inverse_quadratic_form(offset_gram, &projections);
    }
    let anchor_count = (draws[0].signs.len() * draws.len()) as f64;
    let measures = Manifolds {
        dimension: b / anchor_count,
        utility: c / a,
        radius: (c / (b - c)).sqrt(),
        capacity: anchor_count / a,
    };
    let values = [measures.dimension, measures.utility, measures.radius, measures.capacity];
    values.iter().all(|value| value.is_finite()).then_some(measures)
}
