//! Charts and tables as plain data, so that whatever makes one needs no code in the page or the terminal.

mod bars;
mod chart;
mod curves;
mod draw;
mod heat;
mod lines;
mod node;
mod panel;
mod plot;
mod text;
mod words;

use serde::{Deserialize, Serialize};

pub use self::chart::Chart;
pub use self::curves::{Curve, Curves, Knot};
pub use self::node::Node;
pub use self::panel::{Drawing, Panel};
pub use self::plot::{Axis, Plot, Point, Scale, Trace};
pub use self::words::{Word, Words};
use crate::format::{percent, range};

/// The most series that can be told apart.
pub const MAX_SERIES: usize = 6;

/// Series of shares over the same categories.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// Fit for a file's name: lower-case letters, digits and dashes.
    pub id: String,
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub note: String,
    /// How it is drawn.
    pub shape: Shape,
    /// What the categories are, such as "Complexity".
    pub category_name: String,
    /// What the values are, such as "Accuracy".
    pub value_name: String,
    /// In order.
    pub categories: Vec<String>,
    /// At most six.
    pub series: Vec<Series>,
    /// A share to mark with a dashed line, and its name, such as chance.
    pub reference: Option<(String, f64)>,
}

impl Figure {
    /// The same values as text: a row for each category, a column for each series.
    pub fn table(&self) -> Table {
        let cell = |share: Share| match share.interval {
            Some(interval) => format!("{} ({})", percent(share.value), range(interval, percent)),
            None => percent(share.value),
        };
        let row = |(index, category): (usize, &String)| {
            let cells = self.series.iter().map(|series| series.at(index).map(cell).unwrap_or_default());
            [printable(category)].into_iter().chain(cells).collect()
        };
        let headings =
            [&self.category_name].into_iter().chain(self.series.iter().map(|series| &series.label));
        let reference = self.reference.iter().map(|(name, share)| format!(" ({name}: {})", percent(*share)));
        Table {
            title: printable(&self.title),
            note: printable(&format!("{}{}", self.note, reference.collect::<String>())),
            columns: headings.map(|heading| printable(heading)).collect(),
            rows: self.categories.iter().enumerate().map(row).collect(),
        }
    }
}

/// `text` as a figure's id: its ASCII letters and digits in lower case, with dashes between.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase().chars().take(120).collect()
}

/// `text` with a space for each character that XML forbids or a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// How a [`Figure`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// A line for each series, with a few short categories from left to right.
    Lines,
    /// A group of horizontal bars for each category.
    Bars,
    /// A row for each category and a column for each series, shaded by how low the value is.
    Heat,
}

/// One line, or one colour of bar.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Series {
    /// Its name in the legend.
    pub label: String,
    /// One for each category, unless nothing was measured there.
    pub values: Vec<Option<Share>>,
}

impl Series {
    fn at(&self, category: usize) -> Option<Share> {
        self.values.get(category).copied().flatten().filter(|share| share.value.is_finite())
    }
}

/// A value from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Share {
    /// The value.
    pub value: f64,
    /// Its 95% interval, unless it is exact or has none.
    pub interval: Option<[f64; 2]>,
}

impl Share {
    /// `right` of `n` with Wilson's interval, unless `n` is zero.
    pub fn of(right: usize, n: usize) -> Option<Self> {
        let interval = Some(crate::stats::wilson(right as f64, n));
        (n > 0).then(|| Self { value: right as f64 / n as f64, interval })
    }
}

/// Figures as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub note: String,
    /// The headings.
    pub columns: Vec<String>,
    /// A cell for each column; the first names the row.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A table without a title or a note.
    pub fn untitled<H: Into<String>, R: Into<Vec<String>>>(
        columns: impl IntoIterator<Item = H>,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        Self {
            title: String::new(),
            note: String::new(),
            columns: columns.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().map(Into::into).collect(),
        }
    }
}
