//! A table of text, from one file or several.

use brittle_base::format::quote;
use serde::{Deserialize, Serialize};

use crate::cell::spelling::{self, composed};
use crate::column::Column;

/// The column that says which of several files a row is from.
pub const FILE: &str = "file";

/// Columns of equal length.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// The name of its file or folder.
    pub name: String,
    /// Their names differ.
    pub columns: Vec<Column>,
    /// Whether the first row was taken as names, in a format where that is a choice.
    pub has_header: Option<bool>,
    /// A workbook's sheets.
    pub sheets: Vec<String>,
    /// The one of those that was read.
    pub sheet: Option<String>,
}

impl Sheet {
    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells().count())
    }

    /// One or more, one below the other, with the columns of the first and a further one called [`FILE`].
    pub fn join(mut all: Vec<Self>) -> Result<Self, String> {
        if all.len() == 1 {
            return Ok(all.remove(0));
        }
        let first = &all[0];
        let mut columns = Vec::from_iter(first.columns.iter().map(|own| Column::new(&own.name, [""; 0])));
        let is_called = |column: &Column, name: &str| {
            composed(&column.name).to_lowercase() == composed(name).to_lowercase()
        };
        let mut files = Column::new(FILE, [""; 0]);
        while columns.iter().any(|own| is_called(own, &files.name)) {
            files.name += " name";
        }
        let lacks = |sheet: &Self, column: &Column, other: &Self| {
            let [sheet, column, other] = [&sheet.name, &column.name, &other.name].map(|name| quote(name));
            format!("{sheet} has no column {column}, which {other} has. Every file needs the same columns.")
        };
        for sheet in &all {
            let is_new = |own: &&Column| !first.columns.iter().any(|other| is_called(other, &own.name));
            if let Some(new) = sheet.columns.iter().find(is_new) {
                return Err(lacks(first, new, sheet));
            }
            for column in &mut columns {
                let exact = sheet.columns.iter().find(|own| own.name == column.name);
                let own = exact.or_else(|| sheet.columns.iter().find(|own| is_called(own, &column.name)));
                own.ok_or_else(|| lacks(sheet, column, first))?.cells().for_each(|cell| column.push(cell));
            }
            let is_twin =
                |other: &&Self| spelling::key(stem(&other.name)) == spelling::key(stem(&sheet.name));
            if all.iter().filter(is_twin).count() > 1 {
                return Err(format!(
                    "Two files are called {}. Give each a name of its own.",
                    quote(stem(&sheet.name))
                ));
            }
            (0..sheet.rows()).for_each(|_| files.push(stem(&sheet.name)));
        }
        columns.push(files);
        let name = format!("{} and {} more", first.name, all.len() - 1);
        Ok(Self {
            name,
            columns,
            has_header: first.has_header,
            sheets: first.sheets.clone(),
            sheet: first.sheet.clone(),
        })
    }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
