//! Reads a column for what a study uses it as.

use brittle_base::format::quote;
use brittle_transfer_spec::cell::is_missing;
use brittle_transfer_spec::column::{Column, FEW_LEVELS, Kind, Levels, MAX_LEVELS, Numbers};
use brittle_transfer_spec::notation::Notation;

/// Reads columns in one notation, and collects the notes on them.
pub struct Reader {
    pub notation: Notation,
    /// What the user should know of how cells were read.
    pub notes: Vec<String>,
}

/// Refuses too many `levels`, with a message that ends in `advice`.
fn limited(column: &Column, levels: Levels, advice: &str) -> Result<Levels, String> {
    let count = levels.names.len();
    if count <= MAX_LEVELS {
        return Ok(levels);
    }
    let name = quote(&column.name);
    Err(format!("The column {name} has {count} different values, and the limit is {MAX_LEVELS}.{advice}"))
}

pub fn domains(column: &Column) -> Result<Levels, String> {
    // Elsewhere these stand for a missing value, but here they may be places, such as North America.
    let is_name = |cell: &str| ["na", "nan", "nat"].iter().any(|name| name.eq_ignore_ascii_case(cell));
    limited(column, column.levels(|cell| is_missing(cell) && !is_name(cell)), "")
}

impl Reader {
    pub fn new(notation: Notation) -> Self {
        Self { notation, notes: Vec::new() }
    }

    /// Keeps each note once, since a column may be read twice, as a feature and for subgroups.
    fn note(&mut self, mut notes: Vec<String>) {
        notes.retain(|note| !self.notes.contains(note));
        self.notes.extend(notes);
    }

    pub fn numbers(&mut self, column: &Column) -> Result<Vec<f64>, String> {
        let Numbers { values, notes } = column.numbers(&self.notation)?;
        self.note(notes);
        Ok(values)
    }

    /// `advice` follows the refusal of too many.
    pub fn categories(&mut self, column: &Column, advice: &str) -> Result<Levels, String> {
        let (levels, notes) = column.categories(&self.notation)?;
        self.note(notes);
        limited(column, levels, advice)
    }

    /// The column's classes, or with a threshold, whether each value is `above` that.
    pub fn labels(&mut self, column: &Column, above: Option<f64>) -> Result<Levels, String> {
        let (column, notes) = &column.without_hidden_labels(&self.notation)?;
        self.note(notes.clone());
        let Some(threshold) = above else {
            return self
                .categories(column, " If it is a measurement, predict whether it is above a threshold.");
        };
        let classes = self
            .numbers(column)?
            .into_iter()
            .map(|value| (!value.is_nan()).then_some(usize::from(value > threshold)));
        Ok(Levels {
            names: vec![format!("at most {threshold}"), format!("above {threshold}")],
            of: classes.collect(),
        })
    }

    /// The column's categories, or for a measurement, its quartiles.
    pub fn subgroups(&mut self, column: &Column, kind: Kind) -> Result<Levels, String> {
        let values = if kind == Kind::Numbers { self.numbers(column)? } else { Vec::new() };
        let mut sorted: Vec<_> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        sorted.sort_by(f64::total_cmp);
        if sorted.chunk_by(f64::eq).count() <= FEW_LEVELS {
            return self.categories(column, " Choose another for the subgroups.");
        }
        let mut ends: Vec<_> = (1..=4).map(|quarter| sorted[quarter * (sorted.len() - 1) / 4]).collect();
        ends.dedup();
        let starts =
            [0].into_iter().chain(ends.iter().map(|end| sorted.partition_point(|value| value <= end)));
        Ok(Levels {
            names: starts.zip(&ends).map(|(start, end)| format!("{} to {end}", sorted[start])).collect(),
            of: values
                .iter()
                .map(|value| (!value.is_nan()).then(|| ends.partition_point(|end| end < value)))
                .collect(),
        })
    }
}
