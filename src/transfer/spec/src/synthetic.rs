//! Made-up hospitals, whose differences are known. Links depend on the order of the draws.

use brittle_pixels::Noise;
use serde::{Deserialize, Serialize};

use crate::column::Column;
use crate::sheet::Sheet;

/// The number of `vital` columns, and of `lab` columns.
const FAMILY_SIZE: usize = 4;
const MEASUREMENTS: usize = 2 * FAMILY_SIZE;
/// The size of every measurement's weight in the risk of illness, before a site changes it.
const SHARED_WEIGHT: f32 = 0.8;
const MISSING_SHARE: f32 = 0.03;
const WARDS: [&str; 3] = ["general", "surgical", "emergency"];

/// How the set is made. The `vital` columns mean the same everywhere, and the `lab` columns need not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Synthetic {
    /// The number of domains.
    pub sites: u32,
    /// The number of rows at each site.
    pub rows: u32,
    /// How far a site's means lie from zero, in hundredths of a standard deviation.
    pub covariate: u32,
    /// How far a site's weights on the `lab` columns lie from the shared ones, in hundredths.
    pub concept: u32,
    pub seed: u32,
}

impl Default for Synthetic {
    fn default() -> Self {
        Self { sites: 5, rows: 300, covariate: 100, concept: 100, seed: 0 }
    }
}

/// One of the numbers of [`Synthetic`], as a user sets it.
#[derive(Clone, Copy)]
pub struct SyntheticSetting {
    pub id: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    pub min: u32,
    pub max: u32,
}

impl Synthetic {
    /// What can be set, in the order of [`values`](Self::values).
    pub const SETTINGS: [SyntheticSetting; 5] = [
        SyntheticSetting { id: "covariate", label: "Covariate shift (%)", min: 0, max: 300 },
        SyntheticSetting { id: "concept", label: "Concept shift (%)", min: 0, max: 300 },
        SyntheticSetting { id: "sites", label: "Sites", min: 2, max: 20 },
        SyntheticSetting { id: "rows", label: "Rows at each", min: 20, max: 5000 },
        SyntheticSetting { id: "seed", label: "Seed of the data", min: 0, max: u32::MAX },
    ];

    /// The value of each of [`SETTINGS`](Self::SETTINGS).
    pub fn values(&mut self) -> [&mut u32; 5] {
        [&mut self.covariate, &mut self.concept, &mut self.sites, &mut self.rows, &mut self.seed]
    }

    /// Takes `key=value`.
    pub fn set(&mut self, text: &str) -> Result<(), String> {
        let ids = Self::SETTINGS.map(|setting| setting.id);
        let (key, value) = text.split_once('=').unwrap_or_default();
        let (Some(index), Ok(value)) = (ids.iter().position(|&id| id == key.trim()), value.trim().parse())
        else {
            return Err(format!("Set the synthetic data with KEY=NUMBER. Its keys: {}.", ids.join(", ")));
        };
        *self.values()[index] = value;
        self.check()
    }

    pub(crate) fn check(mut self) -> Result<(), String> {
        for (SyntheticSetting { id, min, max, .. }, value) in Self::SETTINGS.into_iter().zip(self.values()) {
            if !(min..=max).contains(value) {
                return Err(format!("The synthetic data’s {id} must be from {min} to {max}."));
            }
        }
        Ok(())
    }

    /// Its rows, site by site and day by day.
    pub fn sheet(self) -> Sheet {
        let mut columns: Vec<_> = ["site", "day", "ward"].map(Column::empty).into();
        for family in ["vital", "lab"] {
            columns.extend((1..=FAMILY_SIZE).map(|number| Column::empty(&format!("{family}_{number}"))));
        }
        columns.push(Column::empty("outcome"));
        for letter in ('A'..).take(self.sites as usize) {
            let mut site = Site::new(self, letter);
            for day in 1..=self.rows {
                for (column, cell) in columns.iter_mut().zip(site.draw_row(day)) {
                    column.push(&cell);
                }
            }
        }
        Sheet { name: "Synthetic hospitals".into(), columns, ..Sheet::default() }
    }
}

/// One hospital, with a mean and a weight for each measurement.
struct Site {
    letter: char,
    noise: Noise,
    means: Vec<f32>,
    weights: Vec<f32>,
}

impl Site {
    fn new(data: Synthetic, letter: char) -> Self {
        let mut noise = Noise::new(data.seed, "synthetic", &letter.to_string());
        let mut draw = |hundredths: u32| -> Vec<f32> {
            noise.normals(MEASUREMENTS).into_iter().map(|normal| normal * hundredths as f32 / 100.0).collect()
        };
        let means = draw(data.covariate);
        let weight_shifts = draw(data.concept);
        let weight = |index: usize| {
            let shared = if index.is_multiple_of(2) { SHARED_WEIGHT } else { -SHARED_WEIGHT };
            let is_vital = index < FAMILY_SIZE;
            shared + if is_vital { 0.0 } else { weight_shifts[index] }
        };
        Self { letter, noise, means, weights: (0..MEASUREMENTS).map(weight).collect() }
    }

    /// The cells of one patient.
    fn draw_row(&mut self, day: u32) -> Vec<String> {
        let Self { letter, noise, means, weights } = self;
        let values: Vec<_> =
            noise.normals(MEASUREMENTS).iter().zip(&*means).map(|(normal, mean)| normal + mean).collect();
        let risk: f32 = values.iter().zip(&*weights).map(|(value, weight)| value * weight).sum();
        let outcome = if risk + noise.normals(1)[0] > 0.0 { "ill" } else { "well" };
        let ward = WARDS[noise.below(WARDS.len())];
        let mut cells = vec![format!("Site {letter}"), day.to_string(), ward.into()];
        for value in values {
            let is_missing = noise.between(0.0, 1.0) < MISSING_SHARE;
            cells.push(if is_missing { "?".into() } else { format!("{value:.2}") });
        }
        cells.push(outcome.into());
        cells
    }
}
