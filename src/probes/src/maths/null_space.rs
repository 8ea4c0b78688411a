//! Angles between an item's features and the layer that reads them.
//!
//! The layer's null space holds the directions that change no logit. Features at a small angle to it are
//! mostly ignored. The sine of that angle is the length of the unit features' projection on the layer's rows.

use nalgebra::{DMatrix, DVector};

use super::linear::{Vectors, directions};

/// A linear output layer, without its bias.
pub struct OutputLayer {
    /// Each answer's row of weights, as a column of length one.
    rows: Vectors,
    /// `(RᵀR)⁻¹`, where `R` is `rows`.
    inverse_gram: DMatrix<f64>,
}

/// The angles of one item's features, in degrees.
#[derive(Debug)]
pub struct Angles {
    /// To the layer's null space.
    pub null: f64,
    /// To each answer's row.
    pub rows: Vec<f64>,
    /// To the null space of the layer without each answer's row.
    pub others: Vec<f64>,
}

impl OutputLayer {
    /// From each answer's row, unless there are so many that they leave no null space.
    pub fn new(rows: Vectors) -> Option<Self> {
        let count = rows.ncols();
        let rows = directions(rows);
        if count >= rows.nrows() {
            return None;
        }
        // Rows may depend on each other, as two options with the same first token do.
        let gram = rows.tr_mul(&rows) + DMatrix::identity(count, count) * 1e-9;
        Some(Self { inverse_gram: gram.cholesky()?.inverse(), rows })
    }

    /// The angles of one item's features, unless those are zero.
    pub fn angles(&self, features: &[f32]) -> Option<Angles> {
        let features = DVector::from_iterator(features.len(), features.iter().map(|&value| f64::from(value)));
        let cosines = self.rows.tr_mul(&features.try_normalize(0.0)?);
        let weights = &self.inverse_gram * &cosines;
        // The squared length of the projection on the rows is `cosinesᵀ (RᵀR)⁻¹ cosines`.
        let projected = cosines.dot(&weights);
        // It would be shorter by this much without one row.
        let added_by = |row: usize| weights[row].powi(2) / self.inverse_gram[(row, row)];
        let angle = |squared: f64| squared.clamp(0.0, 1.0).sqrt().asin().to_degrees();
        Some(Angles {
            null: angle(projected),
            rows: cosines.iter().map(|value| value.clamp(-1.0, 1.0).acos().to_degrees()).collect(),
            others: (0..cosines.len()).map(|row| angle(projected - added_by(row))).collect(),
        })
    }
}
