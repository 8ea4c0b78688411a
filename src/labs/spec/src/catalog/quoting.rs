//! The figures of a verdict, written so that a reader who checks them against the claim gets the same answer.

/// The most digits that are added to settle a close call.
const MOST_ADDED: usize = 6;

/// Whether a sum or a multiple of figures reaches `level`, give or take the error of its arithmetic.
pub fn at_least(value: f64, level: f64) -> bool {
    value >= level - 1e-9 * level.abs()
}

/// Which of a claim's `clauses` some shares meet, and the shares as percentages: whole ones, unless those
/// would meet other clauses.
pub fn quote_shares<const N: usize, const C: usize>(
    shares: [f64; N],
    clauses: impl Fn([f64; N]) -> [bool; C],
) -> ([bool; C], [String; N]) {
    let (met, written) = quote(shares, clauses, |share, added| (format!("{:.added$}", 100.0 * share), 100.0));
    (met, written.map(|number| number + "%"))
}

/// Which of a claim's `clauses` some numbers meet, and the numbers with `digits` significant digits, or with
/// more if so few would meet other clauses.
pub fn quote_numbers<const N: usize, const C: usize>(
    numbers: [f64; N],
    digits: usize,
    clauses: impl Fn([f64; N]) -> [bool; C],
) -> ([bool; C], [String; N]) {
    quote(numbers, clauses, |number, added| {
        let power = if number == 0.0 { 0 } else { number.abs().log10().floor() as isize };
        let decimals = (digits + added - 1).saturating_add_signed(-power);
        (format!("{number:.decimals$}"), 1.0)
    })
}

/// Adds digits until the figures as written meet the same clauses as the exact ones.
///
/// `write` takes a figure and the number of digits to add. It returns the text, and the factor by which that
/// is scaled: 100 for a percentage.
fn quote<const N: usize, const C: usize>(
    figures: [f64; N],
    clauses: impl Fn([f64; N]) -> [bool; C],
    write: impl Fn(f64, usize) -> (String, f64),
) -> ([bool; C], [String; N]) {
    // Figures are measured in single precision, in which 90 of 100 is a little under 0.9.
    let figures = figures.map(|figure| format!("{figure:.5e}").parse().unwrap_or(figure));
    let as_read = |figure: f64, added: usize| {
        let (written, unit) = write(figure, added);
        written.parse().map_or(figure, |number: f64| number / unit)
    };
    let met = clauses(figures);
    let agrees = |&added: &usize| clauses(figures.map(|figure| as_read(figure, added))) == met;
    let added = (0..MOST_ADDED).find(agrees).unwrap_or(MOST_ADDED);
    (met, figures.map(|figure| write(figure, added).0))
}
