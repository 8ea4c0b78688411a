//! A report for the terminal.

use brittle_core::report::{ConditionSummary, MeasureSummary, Summary, SweepPoint, Weakness};

pub fn report(summary: &Summary) -> String {
    let mut parts = vec![format!("{}\n{}", summary.finding, summary.caption)];
    if summary.is_broad() && !summary.weaknesses.is_empty() {
        parts.push(table(Weakness::COLUMNS, summary.weaknesses.iter().map(Weakness::cells)));
    }
    parts.extend(summary.sweeps.iter().map(|sweep| {
        format!("{}\n{}", sweep.label, table(SweepPoint::COLUMNS, sweep.points.iter().map(SweepPoint::cells)))
    }));
    parts.push(table(ConditionSummary::COLUMNS, summary.conditions.iter().map(ConditionSummary::cells)));
    if !summary.measures.is_empty() {
        parts.push(table(MeasureSummary::COLUMNS, summary.measures.iter().map(MeasureSummary::cells)));
    }
    parts.extend(summary.warnings.iter().map(|warning| format!("Note: {}", warning.message)));
    parts.extend(summary.left_out_notes());
    parts.push(format!("{}\n", summary.link));
    parts.join("\n\n")
}

/// The first column is set to the left, and the rest to the right.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [headings.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let rest: String =
            row.iter().zip(widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")).collect();
        format!("{:<1$}{rest}", row[0], widths[0]).trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
