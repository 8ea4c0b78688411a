//! What a table alone cannot always settle about its cells.

use std::fmt;

use brittle_base::format::quote;
use serde::{Deserialize, Serialize};

use crate::cell::number;
pub use crate::cell::{DateOrder, Decimal};
use crate::lists::list;

/// The user's answers about how cells are written. Whatever has no answer is detected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Notation {
    /// The columns whose codes for a missing value are given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<Codes>,
    /// The decimal mark, for a number such as `1,250`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// The mark that the sheet's columns of numbers show. It is not one of the user's answers, and yields to
    /// what a column shows itself.
    #[serde(skip)]
    pub sheet_decimal: Option<Decimal>,
    /// The order of a date such as `01/02/2024`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dates: Option<DateOrder>,
}

/// The numbers that stand for a missing value in one column, such as −999.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Codes {
    /// The column's name.
    pub column: String,
    /// If there are none, every number in the column is real.
    pub values: Vec<f64>,
}

impl Codes {
    /// Reads `COLUMN=NUMBER,NUMBER` or `COLUMN=none`.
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
        let values: Vec<_> = self.values.iter().map(f64::to_string).collect();
        let values = values.join(", ");
        write!(formatter, "{}={}", self.column, if values.is_empty() { "none" } else { &values })
    }
}

impl Notation {
    /// Whether nothing has been answered.
    pub fn is_detected(&self) -> bool {
        *self == Self::default()
    }
}
