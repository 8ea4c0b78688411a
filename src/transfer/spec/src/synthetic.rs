//! Made-up hospitals, whose differences are known. Links depend on the order of the draws.

use brittle_pixels::Noise;
use serde::{Deserialize, Serialize};

use crate::column::Column;
use crate::sheet::Sheet;

/// The columns of each of the two families.
const EACH: usize = 4;
const MISSING: f32 = 0.03;

/// How the set is made. The `vital` columns mean the same everywhere, and the `lab` columns need not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Synthetic {
    /// How many domains.
    pub sites: u32,
    /// Of each.
    pub rows: u32,
    /// How far a site's means lie from zero, in hundredths of a standard deviation.
    pub covariate: u32,
    /// How far a site's weights on the `lab` columns lie from the shared ones, in hundredths.
    pub concept: u32,
    /// Of its draws.
    pub seed: u32,
}

impl Default for Synthetic {
    fn default() -> Self {
        Self { sites: 5, rows: 300, covariate: 100, concept: 100, seed: 0 }
    }
}

impl Synthetic {
    /// The id, the name and the range of each of [`values`](Self::values).
    pub const SETTINGS: [(&str, &str, [u32; 2]); 5] = [
        ("covariate", "Covariate shift (%)", [0, 300]),
        ("concept", "Concept shift (%)", [0, 300]),
        ("sites", "Sites", [2, 20]),
        ("rows", "Rows at each", [20, 5000]),
        ("seed", "Seed of the data", [0, u32::MAX]),
    ];

    /// What can be set.
    pub fn values(&mut self) -> [&mut u32; 5] {
        [&mut self.covariate, &mut self.concept, &mut self.sites, &mut self.rows, &mut self.seed]
    }

    /// Takes `key=value`.
    pub fn set(&mut self, text: &str) -> Result<(), String> {
        let read = |(key, value): (&str, &str)| {
            Some((Self::SETTINGS.iter().position(|own| own.0 == key.trim())?, value.trim().parse().ok()?))
        };
        let (place, value) = text.split_once('=').and_then(read).ok_or_else(|| {
            format!(
                "Set the synthetic data with KEY=NUMBER. Its keys: {}.",
                Self::SETTINGS.map(|own| own.0).join(", ")
            )
        })?;
        *self.values()[place] = value;
        self.check()
    }

    pub(crate) fn check(mut self) -> Result<(), String> {
        let stray = Self::SETTINGS
            .into_iter()
            .zip(self.values())
            .find(|((.., [low, high]), own)| !(low..=high).contains(&&**own));
        stray.map_or(Ok(()), |((id, _, [low, high]), _)| {
            Err(format!("The synthetic data’s {id} must be from {low} to {high}."))
        })
    }

    /// Its rows, site by site and day by day.
    pub fn sheet(self) -> Sheet {
        let measures = ["vital", "lab"]
            .into_iter()
            .flat_map(|family| (1..=EACH).map(move |at| format!("{family}_{at}")));
        let names =
            ["site", "day", "ward"].map(String::from).into_iter().chain(measures).chain(["outcome".into()]);
        let mut columns = Vec::from_iter(names.map(|name| Column::new(&name, [""; 0])));
        for site in ('A'..).take(self.sites as usize) {
            let mut noise = Noise::new(self.seed, "synthetic", &site.to_string());
            let [means, slants] = [self.covariate, self.concept].map(|size| {
                Vec::from_iter(noise.normals(2 * EACH).into_iter().map(|own| own * size as f32 / 100.0))
            });
            let weight = |at: usize| [1.0, -1.0][at % 2] * 0.8 + if at < EACH { 0.0 } else { slants[at] };
            for day in 1..=self.rows {
                let values =
                    Vec::from_iter(noise.normals(2 * EACH).iter().zip(&means).map(|(own, mean)| own + mean));
                let risk: f32 = values.iter().enumerate().map(|(at, own)| own * weight(at)).sum();
                let outcome = if risk + noise.normals(1)[0] > 0.0 { "ill" } else { "well" };
                let ward = ["general", "surgical", "emergency"][noise.below(3)];
                let shown = values.iter().map(|own| {
                    if noise.between(0.0, 1.0) < MISSING { "?".into() } else { format!("{own:.2}") }
                });
                let cells = [format!("Site {site}"), day.to_string(), ward.into()]
                    .into_iter()
                    .chain(shown)
                    .chain([outcome.into()]);
                columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(&cell));
            }
        }
        Sheet { name: "Synthetic hospitals".into(), columns, ..Sheet::default() }
    }
}
