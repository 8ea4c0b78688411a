//! CSV that is safe to open in a spreadsheet.

/// Writes CSV according to RFC 4180, after the byte-order mark by which Excel knows UTF-8.
pub struct CsvWriter(String);

impl CsvWriter {
    /// A file whose first row starts with these headings, which have commas between them.
    pub fn new(headings: &str) -> Self {
        Self(format!("\u{feff}{headings},"))
    }

    /// Adds text, after an apostrophe if a spreadsheet could take it for a formula.
    pub fn text(&mut self, text: &str) {
        let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
        let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
        let is_formula =
            !is_number && text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        self.0 += &format!("\"{}{}\",", if is_formula { "'" } else { "" }, text.replace('"', "\"\""));
    }

    /// Adds a number, or an empty cell.
    pub fn number(&mut self, number: Option<f64>) {
        match number {
            Some(tiny) if tiny != 0.0 && tiny.abs() < 1e-6 => self.0 += &format!("{tiny:e},"),
            Some(number) => self.0 += &format!("{number},"),
            None => self.0.push(','),
        }
    }

    /// Starts the next row.
    pub fn end_row(&mut self) {
        // Every cell is followed by a comma, which the last one must not have.
        self.0.pop();
        self.0 += "\r\n";
    }

    /// The file's text.
    pub fn finish(self) -> String {
        self.0
    }
}
