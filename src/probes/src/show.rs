//! What the sentences, tables and charts of findings share.

use brittle_base::figure::{Axis, Plot, Point, Scale, Share, Table, Trace};
use brittle_base::format::p_value;
use brittle_base::stats::is_clear;

/// A number with so many decimals, or a dash if it is undefined.
pub fn number(value: impl Into<Option<f64>>, decimals: usize) -> String {
    value.into().map_or("–".into(), |value| format!("{value:.decimals$}").replace('-', "−"))
}

/// A share as a percentage with one decimal.
pub fn share(value: impl Into<Option<f64>>) -> String {
    value.into().map_or("–".into(), |value| format!("{:.1}%", 100.0 * value))
}

/// A table in which the first cell of each row names that row.
pub fn table(
    title: &str,
    note: &str,
    columns: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Table {
    Table { title: title.into(), note: note.into(), ..Table::untitled(columns.iter().copied(), rows) }
}

/// A mark whose `tip` shows on hover.
pub fn point(at: [f64; 2], tip: String) -> Point {
    Point { at, tip, ..Point::default() }
}

/// A mark for a share, with its interval.
pub fn share_at(x: f64, Share { value, interval }: Share, tip: String) -> Point {
    Point { interval, ..point([x, value], tip) }
}

/// Marks that stand alone.
pub fn dots(label: &str, points: impl IntoIterator<Item = Point>) -> Trace {
    Trace { label: label.into(), joined: false, points: points.into_iter().collect() }
}

/// Marks with a line through them.
pub fn line(label: &str, points: impl IntoIterator<Item = Point>) -> Trace {
    Trace { joined: true, ..dots(label, points) }
}

/// An axis from 0% to 100%.
pub fn shares(name: &str) -> Axis {
    Axis::new(name, Scale::Shares)
}

/// A plot of the traces that have any marks.
pub fn plot(title: &str, axes: [Axis; 2], mut traces: Vec<Trace>) -> Plot {
    traces.retain(|trace| !trace.points.is_empty());
    Plot { title: title.into(), axes, traces, ..Plot::default() }
}

/// Adds a dashed line where the two shares are equal.
pub fn with_diagonal(plot: Plot, name: &str) -> Plot {
    Plot { guide: Some((name.into(), vec![[0.0; 2], [1.0; 2]])), ..plot }
}

/// What follows a figure that may not be told from chance.
pub fn doubt(is_clear: bool) -> &'static str {
    if is_clear { "" } else { ", which could be chance" }
}

/// Such as `p = 0.083` or `p < 0.001`.
pub fn p_clause(p: f64) -> String {
    let value = p_value(p);
    if value.starts_with('<') { format!("p {value}") } else { format!("p = {value}") }
}

/// What follows a figure that has been tested: any [`doubt`], and the p-value that decides it.
pub fn tested(p: f64) -> String {
    format!("{} ({})", doubt(is_clear(p)), p_clause(p))
}
