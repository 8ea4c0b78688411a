//! A study's findings as CSV.

use brittle_base::csv::CsvWriter;
use brittle_base::figure::Table;

/// A row for each finding's sentence, and for each cell of its tables. A finding is its id, sentence and tables.
pub fn results_csv<'a>(findings: impl IntoIterator<Item = (&'a str, &'a str, &'a [Table])>) -> String {
    let mut sheet = CsvWriter::new("analysis,table,row,column,shown,number");
    sheet.end_row();
    let mut add = |texts: [&str; 5], number: Option<f64>| {
        texts.into_iter().for_each(|text| sheet.text(text));
        sheet.number(number);
        sheet.end_row();
    };
    for (id, statement, tables) in findings {
        add([id, "", "", "Finding", statement], None);
        for table in tables {
            for row in &table.rows {
                for (column, cell) in
                    table.columns.iter().zip(row).skip(1).filter(|(_, cell)| !cell.is_empty())
                {
                    add([id, &table.title, &row[0], column, cell], leading_number(cell));
                }
            }
        }
    }
    sheet.finish()
}

/// The figure that a cell starts with, unless that is one end of a range. A percentage runs from 0 to 1.
fn leading_number(cell: &str) -> Option<f64> {
    let (first, rest) = cell.split_once(' ').unwrap_or((cell, ""));
    let figure = first.trim_end_matches(',').replace('−', "-").replace('%', "e-2");
    figure.parse().ok().filter(|figure: &f64| figure.is_finite() && !rest.starts_with("to "))
}
