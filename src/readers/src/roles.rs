//! Finds the columns whose headings give them a role.

use brittle_base::format::quote;

use crate::ReadError;
use crate::headings::{OptionLabel, Role};
use crate::table::Table;

impl Table {
    /// The columns that can play a part, the best first. Any usual heading beats any rarer one.
    pub fn ranked_columns(&self, rank: impl Fn(Role) -> Option<usize>) -> Vec<usize> {
        let mut ranked = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            if let Some(rank) = column.any_role().and_then(&rank) {
                ranked.push((column.role.is_none(), rank, index));
            }
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., index)| index).collect()
    }

    /// The column that is best for a part. A header may not name it twice.
    pub fn best_column(&self, rank: impl Fn(Role) -> Option<usize>) -> Result<Option<usize>, ReadError> {
        let roles = |column: usize| (self.columns[column].role, self.columns[column].hint);
        match self.ranked_columns(rank)[..] {
            [a, b, ..] if self.has_header.is_some() && roles(a) == roles(b) => {
                let [first, second] = [a, b].map(|column| quote(&self.columns[column].name));
                Err(self.error(format!(
                    "the columns {first} and {second} mean the same; remove or rename one, or map the columns"
                )))
            }
            ref columns => Ok(columns.first().copied()),
        }
    }

    /// The columns of a role that are labelled A, B… or 0, 1… or 1, 2…, if there are two or more.
    pub fn labelled_columns(&self, role: fn(OptionLabel) -> Role) -> Result<Vec<usize>, ReadError> {
        let has_usual = |label| self.columns.iter().any(|column| column.role == Some(role(label)));
        let is_usual = [OptionLabel::Letter(0), OptionLabel::Number(1)].into_iter().any(has_usual);
        // Rarer headings do not add to a series that starts with a usual one.
        let find = |label| {
            if is_usual && !has_usual(label) { Ok(None) } else { self.best_column(role(label).alone()) }
        };
        for (label, start) in
            [(OptionLabel::Letter as fn(_) -> _, 0), (OptionLabel::Number, 0), (OptionLabel::Number, 1)]
        {
            let columns = (start..).map_while(|index| find(label(index)).transpose());
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            if columns.len() < 2 {
                continue;
            }
            // A gap in the labels would otherwise drop the options after it.
            if let Some(column) = find(label(start + columns.len() + 1))? {
                let name = quote(&self.columns[column].name);
                return Err(self.error(format!("the header has no option column before {name}")));
            }
            return Ok(columns);
        }
        Ok(Vec::new())
    }
}
