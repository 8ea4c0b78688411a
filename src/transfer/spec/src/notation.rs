//! What a table alone cannot always settle about its cells.

use std::fmt;

use brittle_base::format::quote;
use serde::{Deserialize, Serialize};

use crate::cell::quantity::Quantity;
use crate::cell::{is_unmeasured, number};
use crate::outline::TableOutline;
use crate::sheet::Sheet;
use crate::study::list;

/// This many rows from the top show which decimal mark a table has.
const SAMPLE: usize = 200;

/// The user's answers. Whatever has none is detected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Notation {
    /// The columns whose codes for a missing value are given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<Codes>,
    /// For a number such as `1,250`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// The mark that the sheet's columns of numbers show. It is no answer, and yields to what a column shows itself.
    #[serde(skip)]
    pub sheet_decimal: Option<Decimal>,
    /// For a date such as `01/02/2024`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dates: Option<DateOrder>,
}

/// The numbers that stand for a missing value in one column, such as −999.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Codes {
    /// Its name.
    pub column: String,
    /// Without any, every number in it is real.
    pub values: Vec<f64>,
}

impl Codes {
    /// From `COLUMN=NUMBER,NUMBER` or `COLUMN=none`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let read = |(column, codes): (&str, &str)| {
            let values = list(codes).into_iter().filter(|code| code != "none").map(|code| number(&code));
            Some(Self { column: column.trim().into(), values: values.collect::<Option<_>>()? })
        };
        text.rsplit_once('=').and_then(read).ok_or_else(|| {
            format!("Write the codes {} as COLUMN=NUMBER,NUMBER or COLUMN=none.", quote(text.trim()))
        })
    }
}

impl fmt::Display for Codes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let values = Vec::from_iter(self.values.iter().map(f64::to_string)).join(", ");
        write!(formatter, "{}={}", self.column, if values.is_empty() { "none" } else { &values })
    }
}

/// The mark before a number's decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Decimal {
    Point,
    Comma,
}

/// What a date starts with, if not with its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl Notation {
    /// Whether nothing has been answered.
    pub fn is_detected(&self) -> bool {
        *self == Self::default()
    }

    /// With its columns named as the sheet has them, and the decimal mark of the sheet's numbers.
    pub fn in_sheet(&self, sheet: &Sheet, outline: &TableOutline) -> Result<Self, String> {
        let mut notation = self.clone();
        for codes in &mut notation.missing {
            codes.column = outline.headings[outline.find(&codes.column)?].name.clone();
        }
        // In a column that also has `1,2,3`, the cell `1,2` is no number.
        let numeric = sheet.columns.iter().filter_map(|column| {
            let filled = column.cells().take(SAMPLE).filter(|cell| !is_unmeasured(cell));
            filled.map(Quantity::parse).collect::<Option<Vec<_>>>()
        });
        notation.sheet_decimal = Decimal::shared(numeric.flatten());
        Ok(notation)
    }
}

impl Decimal {
    /// The mark of all the quantities that show one, if they agree.
    pub(crate) fn shared<'a>(quantities: impl Iterator<Item = Quantity<'a>>) -> Option<Self> {
        let mut marks = quantities.filter_map(|quantity| quantity.decimal());
        marks.next().filter(|&first| marks.all(|mark| mark == first))
    }
}
