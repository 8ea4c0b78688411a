//! The classes of labelled texts.

use std::borrow::Cow;
use std::collections::HashMap;

use brittle_base::data::form::MAX_OPTIONS;
use brittle_base::data::mapping::MAX_NAME_CHARS;
use brittle_base::format::quote;

use crate::ReadError;
use crate::guess::{is_mostly, is_number, yes_or_no};
use crate::left_out::Cause;
use crate::spelling::{fold, is_missing};
use crate::table::{Column, Table};

/// What the Hub's data sets have in place of a label.
pub(crate) const HIDDEN: &str = "-1";

pub(crate) struct Classes {
    pub names: Vec<String>,
    /// How the file writes each class.
    pub labels: Vec<String>,
    /// Whether the names were given as `label:name`.
    pub is_matched: bool,
    /// Whether the file spells a class in several ways, or a name went to a label out of order.
    pub is_corrected: bool,
    folded: Vec<String>,
    is_numbered: bool,
}

/// One of a column's values.
struct Value {
    /// Its commonest spelling.
    label: String,
    folded: String,
    count: usize,
    spellings: usize,
}

impl Classes {
    /// The classes in these rows of `column`, under the names `given`, or else the file's, or else their labels.
    pub fn find(table: &Table, column: &Column, rows: &[usize], given: &[String]) -> Result<Self, ReadError> {
        let name = quote(&column.name);
        let cells = rows.iter().map(|&row| column.cells.get(row)).filter(|cell| !cell.is_empty());
        let found = tally(cells.clone()).filter(|_| column.classes.len() <= MAX_OPTIONS).ok_or_else(|| {
            table.error(format!(
                "the column {name} has more than {MAX_OPTIONS} classes, or very long ones; map another column, or set the form to text"
            ))
        })?;
        if matches!(&found[..], [only] if only.folded == HIDDEN) {
            return Err(ReadError::HiddenLabels);
        }
        let is_numbered = is_mostly(column, |cell| fold(cell).parse::<i32>().is_ok());
        let proper = without_strays(&found, is_numbered, cells.clone().next_back());
        let shown: Vec<_> = proper.iter().copied().filter(|value| value.folded != HIDDEN).collect();
        let labels_of = |values: &[&Value]| Vec::from_iter(values.iter().map(|value| value.label.clone()));
        let matched = matched_names(given, &found);
        let mut is_corrected = found.iter().any(|value| value.spellings > 1);

        let (labels, names) = if let Some(matched) = &matched {
            matched.clone()
        } else if given.is_empty() && column.classes.is_empty() {
            let labels = labels_of(if hides_labels(table, &proper)? { &shown } else { &proper });
            (labels.clone(), labels)
        } else {
            let names = if given.is_empty() { &column.classes } else { given }.to_vec();
            let numbers: Vec<String> = (0..names.len()).map(|index| index.to_string()).collect();
            let misses = |labels: &Vec<String>| {
                found.iter().filter(|value| labels.iter().all(|label| fold(label) != value.folded)).count()
            };
            // Other labels, such as 1 to 5 or neg and pos, take the user's names one for one.
            let sorted =
                [found.iter().collect(), proper, shown].into_iter().find(|all| all.len() == given.len());
            let sorted = sorted.as_deref().map(labels_of);
            let paired = sorted.as_ref().map(|sorted| pair_up(sorted, given));
            let schemes = if column.classes.is_empty() { [&names, &numbers] } else { [&numbers, &names] };
            let labels =
                schemes.into_iter().chain(&paired).min_by_key(|labels| misses(labels)).unwrap_or(&names);
            is_corrected |= misses(&names) > 0 && Some(labels) == paired.as_ref() && paired != sorted;
            (labels.clone(), names.clone())
        };
        if names.len() < 2 {
            let cause = format!("the column {name} has fewer than two classes; name them all in the mapping");
            return Err(table.error(cause));
        } else if let Some(index) = (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
            return Err(ReadError::Mapping(format!("Two classes are both named {}.", quote(&names[index]))));
        }
        let folded = labels.iter().map(|label| fold(label)).collect();
        Ok(Self { names, labels, is_matched: matched.is_some(), is_corrected, folded, is_numbered })
    }

    pub fn index(&self, label: &str) -> Result<usize, Cause> {
        let exact = self.labels.iter().position(|known| known == label);
        exact.or_else(|| Some(fold(label)).and_then(|label| self.folded.iter().position(|known| *known == label))).ok_or_else(|| {
            let shown = quote(label);
            if fold(label) == HIDDEN || is_missing(label) || self.is_numbered && label == "NA" {
                Cause::Placeholder(format!(
                    "the label {shown} means that there is none; if it is a class, name all the classes in the mapping"
                ))
            } else {
                Cause::Fault(format!(
                    "the label {shown} is not among the classes {}; correct the row, or name all the classes in the mapping",
                    quote(&self.labels.join(", "))
                ))
            }
        })
    }
}

/// The different values among `cells`, sorted, unless they are too many or too long for classes.
fn tally<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Vec<Value>> {
    const MAX_SPELLINGS: usize = 20 * MAX_OPTIONS;
    // Each spelling's count, and its place among the spellings.
    let mut seen: HashMap<Cow<str>, (usize, usize)> = HashMap::new();
    for label in cells.map(plain) {
        if seen.len() > MAX_SPELLINGS || label.chars().count() > MAX_NAME_CHARS {
            return None;
        }
        let next = seen.len();
        seen.entry(label).or_insert((0, next)).0 += 1;
    }
    let mut seen: Vec<_> = seen.into_iter().collect();
    let is_odd = |label: &str| label.ends_with('.') || fold(label) != label.to_lowercase();
    seen.sort_by_cached_key(|(label, (count, place))| (usize::MAX - count, is_odd(label), *place));
    let mut values: Vec<Value> = Vec::new();
    for (label, (count, _)) in seen {
        let folded = fold(&label);
        match values.iter_mut().find(|value| value.folded == folded) {
            Some(value) => (value.count, value.spellings) = (value.count + count, value.spellings + 1),
            None => values.push(Value { label: label.into(), folded, count, spellings: 1 }),
        }
    }
    values.sort_by_cached_key(|value| (value.label.parse::<i64>().ok(), value.label.to_lowercase()));
    (values.len() <= MAX_OPTIONS).then_some(values)
}

/// How many different values a column has, unless they are too many or too long for classes.
pub(crate) fn count(column: &Column) -> Option<usize> {
    tally(column.cells.filled()).map(|values| values.len())
}

/// Whether nothing but yes and no occurs more than once in a column.
pub(crate) fn is_binary(column: &Column) -> bool {
    column.cells.filled().filter(|cell| yes_or_no(cell).is_none() && !is_missing(cell)).nth(1).is_none()
}

/// `n/a` must not become one more class, nor must a word or a total in the `last` row among numbered ones.
fn without_strays<'a>(found: &'a [Value], is_numbered: bool, last: Option<&str>) -> Vec<&'a Value> {
    // Beside `+`, a dash is a class.
    let has_signs = found.iter().any(|value| value.label == "+");
    let is_stray = |value: &Value| {
        if is_numbered { !is_number(&value.folded) } else { is_missing(&value.label) && !has_signs }
    };
    let mut proper: Vec<_> = found.iter().filter(|value| !is_stray(value)).collect();
    let number = |value: &Value| value.folded.parse::<i64>().ok();
    if let [_, .., below, highest] = proper[..]
        && highest.count == 1
        && last.is_some_and(|last| fold(last) == highest.folded)
        && number(highest).zip(number(below)).is_some_and(|(highest, below)| highest.abs_diff(below) > 1)
    {
        proper.pop();
    }
    proper
}

/// Whether -1 beside 0, 1… marks rows without a label. It is as often the negative class, which is then
/// about as common as the others.
fn hides_labels(table: &Table, values: &[&Value]) -> Result<bool, ReadError> {
    let [hidden, classes @ ..] = values else { return Ok(false) };
    if hidden.folded != HIDDEN || classes.len() < 2 || classes[0].folded != "0" {
        return Ok(false);
    }
    let counts = || classes.iter().map(|value| value.count);
    // GLUE's tables, which hide labels so, have this column.
    let is_glue = table.columns.iter().any(|column| column.name == "idx");
    if is_common(hidden.count, counts()) {
        Ok(false)
    } else if is_glue || hidden.count == 1 || 50 * hidden.count < counts().sum() {
        Ok(true)
    } else {
        let labels = Vec::from_iter(classes.iter().map(|value| &value.label[..])).join(",");
        Err(ReadError::Mapping(format!(
            "The label -1 could be a class, or mean that a row has none. Name the classes in the mapping: classes={labels} leaves those rows out, and classes=-1,{labels} keeps them."
        )))
    }
}

/// Whether -1, in `count` rows, is common enough among the `others` to be a class.
pub(crate) fn is_common(count: usize, mut others: impl Iterator<Item = usize>) -> bool {
    others.any(|other| 2 * count >= other)
}

/// The labels and their names, where each is given as `label:name`.
fn matched_names(given: &[String], found: &[Value]) -> Option<(Vec<String>, Vec<String>)> {
    let is_found = |label: &String| found.iter().any(|value| value.folded == fold(label));
    let split = |entry: &String| {
        let (label, name) = entry.split_once(':').filter(|(_, name)| !name.trim().is_empty())?;
        Some((label.trim().to_owned(), name.trim().to_owned()))
    };
    let (labels, names): (Vec<_>, Vec<_>) = given.iter().map(split).collect::<Option<_>>()?;
    (labels.iter().any(is_found) && !given.iter().any(is_found)).then_some((labels, names))
}

/// The label of each name: the word that it starts with, as `positive` does with `pos`, or else the next
/// of the `sorted` labels that are left.
fn pair_up(sorted: &[String], names: &[String]) -> Vec<String> {
    let starts = |name: &String, label: &String| {
        label.len() > 2 && !is_number(label) && fold(name).starts_with(&fold(label))
    };
    let mut left = sorted.to_vec();
    let mut take = |name: &String| {
        let is_unique = |label: &String| names.iter().filter(|name| starts(name, label)).count() == 1;
        let index = left.iter().position(|label| starts(name, label) && is_unique(label))?;
        Some(left.remove(index))
    };
    let taken: Vec<_> = names.iter().map(&mut take).collect();
    let mut left = left.into_iter();
    taken.into_iter().filter_map(|label| label.or_else(|| left.next())).collect()
}

/// Spreadsheets, pandas and NumPy may write a whole number as `2.0` or `2.0e+00`.
pub(crate) fn plain(label: &str) -> Cow<'_, str> {
    match label.parse::<f64>() {
        Ok(number) if label.contains(['.', '+']) && number.fract() == 0.0 => number.to_string().into(),
        _ => label.into(),
    }
}
