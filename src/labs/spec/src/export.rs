//! A record as CSV.

use brittle_base::csv::CsvWriter;

use crate::history::Measurement;
use crate::record::LabRecord;

/// A row for each value at each kept step, and for each point of the last profiles.
///
/// Runs are numbered from 1. The column `x` is empty except in a profile, where it holds
/// the horizontal coordinate.
pub fn curves_csv(record: &LabRecord) -> String {
    let mut csv = CsvWriter::new("lab,run,seed,arm,step,metric,x,value");
    csv.end_row();
    for (run, histories) in (1_u32..).zip(&record.histories) {
        for (seed, history) in record.plan.each_seed().zip(histories) {
            for (arm, [arm_id, _]) in record.plan.lab().arms.iter().enumerate() {
                let mut add_row = |step: u32, metric: &str, x: Option<f64>, value: f64| {
                    csv.text(record.plan.lab().id);
                    csv.number(Some(run.into()));
                    csv.number(Some(seed.into()));
                    csv.text(arm_id);
                    csv.number(Some(step.into()));
                    csv.text(metric);
                    csv.number(x);
                    csv.number(Some(value));
                    csv.end_row();
                };
                for Measurement { step, arms } in &history.measurements {
                    for (metric, &value) in &arms[arm] {
                        add_row(*step, metric, None, value);
                    }
                }
                let Some(last) = history.measurements.last() else { continue };
                for (metric, points) in &history.latest[arm].profiles {
                    for &[x, value] in points {
                        add_row(last.step, metric, Some(x), value);
                    }
                }
            }
        }
    }
    csv.finish()
}
