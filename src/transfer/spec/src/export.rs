//! A study's findings as CSV.

use brittle_base::csv::CsvWriter;
use brittle_base::figure::Table;

/// A row for each finding's sentence, and one for each filled cell of its tables. A finding is given as its
/// id, its sentence and its tables.
pub fn results_csv<'a>(findings: impl IntoIterator<Item = (&'a str, &'a str, &'a [Table])>) -> String {
    let mut csv = CsvWriter::new("analysis,table,row,column,shown,number");
    csv.end_row();
    let mut add_row = |texts: [&str; 5], number: Option<f64>| {
        for text in texts {
            csv.text(text);
        }
        csv.number(number);
        csv.end_row();
    };
    for (id, statement, tables) in findings {
        add_row([id, "", "", "Finding", statement], None);
        for table in tables {
            for row in &table.rows {
                // The first cell names the row.
                let cells = table.columns.iter().zip(row).skip(1);
                for (column, cell) in cells.filter(|(_, cell)| !cell.is_empty()) {
                    add_row([id, &table.title, &row[0], column, cell], leading_number(cell));
                }
            }
        }
    }
    csv.finish()
}

/// The figure that a cell starts with, unless that is one end of a range. A percentage runs from 0 to 1.
fn leading_number(cell: &str) -> Option<f64> {
    let (first, rest) = cell.split_once(' ').unwrap_or((cell, ""));
    let figure = first.trim_end_matches(',').replace('−', "-").replace('%', "e-2");
    figure.parse().ok().filter(|figure: &f64| figure.is_finite() && !rest.starts_with("to "))
}
