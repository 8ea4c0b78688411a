//! Reports for the terminal.

use brittle_core::compare::Comparison;
use brittle_core::figure::Table;
use brittle_core::report::{ConditionSummary, MeasureSummary, SweepPoint, Weakness};

use crate::output::Shown;

pub fn report(Shown { summary, slices, findings }: &Shown) -> String {
    let mut parts = vec![format!("{}\n{}", summary.finding, summary.caption)];
    parts.extend(summary.task.iter().flat_map(|task| &task.tables).map(titled));
    if summary.is_broad() && !summary.weaknesses.is_empty() {
        parts.push(table(&Weakness::COLUMNS, summary.weaknesses.iter().map(Weakness::cells)));
    }
    parts.extend(summary.sweeps.iter().map(|sweep| {
        format!(
            "{}\n{}",
            sweep.label,
            table(&SweepPoint::COLUMNS, sweep.points.iter().map(SweepPoint::cells))
        )
    }));
    if summary.has_conditions() {
        parts.push(table(&ConditionSummary::COLUMNS, summary.conditions.iter().map(ConditionSummary::cells)));
        parts.extend(summary.nulls());
    }
    if !summary.measures.is_empty() {
        parts.push(table(&MeasureSummary::COLUMNS, summary.measures.iter().map(MeasureSummary::cells)));
    }
    parts
        .extend(summary.repairs.iter().flat_map(|repairs| [repairs.finding.clone(), titled(&repairs.table)]));
    parts.extend(slices.iter().map(|slices| titled(&slices.table)));
    parts.extend(crate::probes::text(findings));
    parts.extend(summary.warnings.iter().map(|warning| format!("Note: {}", warning.message)));
    parts.extend(summary.left_out_notes());
    parts.push(format!("{}\n", summary.link));
    parts.join("\n\n")
}

pub fn comparison(Comparison { finding, notes, table, .. }: &Comparison) -> String {
    let notes: String = notes.iter().map(|note| format!("\nNote: {note}\n")).collect();
    format!("{finding}\n\n{}\n{notes}", titled(table))
}

pub fn titled(Table { title, note, columns, rows }: &Table) -> String {
    format!("{title}\n{}\n{note}", table(columns, rows.iter())).trim_end().into()
}

/// `text` without the characters by which a file could send commands to the terminal.
pub fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// The first column is set to the left, and the rest to the right.
fn table(headings: &[impl ToString], rows: impl Iterator<Item = impl AsRef<[String]>>) -> String {
    let headings = headings.iter().map(ToString::to_string).collect();
    let one_line = |row: &[String]| row.iter().map(|cell| cell.replace('\n', " ")).collect();
    let rows: Vec<Vec<String>> =
        [headings].into_iter().chain(rows.map(|row| one_line(row.as_ref()))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let rest: String =
            row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}")).collect();
        format!("{:<1$}{rest}", row[0], widths[0]).trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
