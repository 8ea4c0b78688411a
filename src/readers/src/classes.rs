//! The classes of labelled texts.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;

use brittle_base::data::form::MAX_OPTIONS;
use brittle_base::data::mapping::MAX_NAME_CHARS;
use brittle_base::format::quote;
use brittle_transfer_spec::column::MinusOne;

use crate::ReadError;
use crate::left_out::Cause;
use crate::spelling::{HIDDEN, fold, is_missing, is_number, whole_number, yes_or_no};
use crate::table::{Column, Table};

/// The classes of a column of labels.
pub(crate) struct Classes {
    /// What a model is told that each class is called.
    pub names: Vec<String>,
    /// How the file writes each class.
    pub labels: Vec<String>,
    /// Whether the names were given as `label:name`.
    pub is_matched: bool,
    /// Whether the file spells a class in several ways, or a name went to a label out of order.
    pub is_corrected: bool,
    /// Each label [folded](fold), to match its other spellings.
    folded: Vec<String>,
    /// Whether most labels are whole numbers.
    is_numbered: bool,
}

/// One of a column's labels, in all of its spellings.
struct Label {
    /// Its commonest spelling.
    text: String,
    folded: String,
    /// How many rows have it.
    count: usize,
    /// In how many ways the column spells it.
    spellings: usize,
}

impl Classes {
    /// The classes in these rows of `column`, under the names `given`, or else the file's,
    /// or else their labels.
    pub fn find(table: &Table, column: &Column, rows: &[usize], given: &[String]) -> Result<Self, ReadError> {
        let column_name = quote(&column.name);
        let cells = rows.iter().map(|&row| column.cells.get(row)).filter(|cell| !cell.is_empty());
        let Some(tallied) = tally(cells.clone()).filter(|_| column.classes.len() <= MAX_OPTIONS) else {
            return Err(table.error(format!(
        "the column {column_name} has more than {MAX_OPTIONS} classes, or very long ones; map another \
         column, or set the form to text"
    )));
        };
        if matches!(&tallied[..], [only] if only.folded == HIDDEN) {
            return Err(ReadError::HiddenLabels);
        }
        let is_numbered = column.is_mostly(|cell| fold(cell).parse::<i32>().is_ok());
        let proper = without_strays(&tallied, is_numbered, cells.clone().next_back());
        let matched = matched_names(given, &tallied);
        let is_matched = matched.is_some();

        let Naming { labels, names, is_reordered } = if let Some(naming) = matched {
            naming
        } else if given.is_empty() && column.classes.is_empty() {
            let labels =
                if hides_labels(table, &proper)? { texts(&without_hidden(&proper)) } else { texts(&proper) };
            Naming { names: labels.clone(), labels, is_reordered: false }
        } else {
            labels_for_names(given, &column.classes, &tallied, &proper)
        };
        if names.len() < 2 {
            let cause =
                format!("the column {column_name} has fewer than two classes; name them all in the mapping");
            return Err(table.error(cause));
        } else if let Some(index) = (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
            return Err(ReadError::Mapping(format!("Two classes are both named {}.", quote(&names[index]))));
        }
        let is_corrected = is_reordered || tallied.iter().any(|label| label.spellings > 1);
        let folded = labels.iter().map(|label| fold(label)).collect();
        Ok(Self { names, labels, is_matched, is_corrected, folded, is_numbered })
    }

    /// The class of a row with this label, or why the row is left out.
    pub fn index(&self, label: &str) -> Result<usize, Cause> {
        if let Some(index) = self.labels.iter().position(|class| class == label) {
            return Ok(index);
        }
        let folded = fold(label);
        if let Some(index) = self.folded.iter().position(|class| *class == folded) {
            return Ok(index);
        }
        let shown = quote(label);
        // R writes `NA` for a missing number, but among words it may be a class.
        if folded == HIDDEN || is_missing(label) || self.is_numbered && label == "NA" {
            Err(Cause::Placeholder(format!(
                "the label {shown} means that there is none; if it is a class, name all the classes in the \
                 mapping"
            )))
        } else {
            Err(Cause::Fault(format!(
                "the label {shown} is not among the classes {}; correct the row, or name all the classes in \
                 the mapping",
                quote(&self.labels.join(", "))
            )))
        }
    }
}

/// Each class's label in the file, and its name.
struct Naming {
    labels: Vec<String>,
    names: Vec<String>,
    /// Whether a name went to a label out of order, because it starts with that label.
    is_reordered: bool,
}

fn texts(labels: &[&Label]) -> Vec<String> {
    labels.iter().map(|label| label.text.clone()).collect()
}

fn without_hidden<'a>(labels: &[&'a Label]) -> Vec<&'a Label> {
    labels.iter().copied().filter(|label| label.folded != HIDDEN).collect()
}

/// Finds how the file writes the classes that the user has `given` names, or else that it has `declared`: by
/// those names, by their numbers from 0, or by other labels. The way that explains the most labels wins.
fn labels_for_names(given: &[String], declared: &[String], tallied: &[Label], proper: &[&Label]) -> Naming {
    let names = if given.is_empty() { declared } else { given }.to_vec();
    let numbers: Vec<String> = (0..names.len()).map(|index| index.to_string()).collect();
    let unexplained = |scheme: &[String]| {
        tallied.iter().filter(|label| scheme.iter().all(|text| fold(text) != label.folded)).count()
    };
    // Other labels, such as 1 to 5 or neg and pos, take the user's names one for one.
    let candidates = [tallied.iter().collect(), proper.to_vec(), without_hidden(proper)];
    let sorted = candidates.iter().find(|labels| labels.len() == given.len()).map(|labels| texts(labels));
    let paired = sorted.as_ref().map(|sorted| pair_up(sorted, given));
    // The first wins a tie. A file that declares its classes writes their numbers.
    let schemes = if declared.is_empty() { [&names, &numbers] } else { [&numbers, &names] };
    let labels =
        schemes.into_iter().chain(&paired).min_by_key(|scheme| unexplained(scheme)).unwrap_or(&names);
    let is_reordered = unexplained(&names) > 0 && Some(labels) == paired.as_ref() && paired != sorted;
    Naming { labels: labels.clone(), names, is_reordered }
}

/// The different labels among `cells`, sorted, unless they are too many or too long for classes.
fn tally<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Vec<Label>> {
    const MAX_SPELLINGS: usize = 20 * MAX_OPTIONS;
    struct Spelling {
        count: usize,
        /// How many other spellings came before its first row.
        order: usize,
    }
    let mut spellings: HashMap<Cow<str>, Spelling> = HashMap::new();
    for text in cells.map(whole_number) {
        if spellings.len() > MAX_SPELLINGS || text.chars().count() > MAX_NAME_CHARS {
            return None;
        }
        let order = spellings.len();
        spellings.entry(text).or_insert(Spelling { count: 0, order }).count += 1;
    }
    // A label is shown in its commonest spelling, and of equally common ones in the plainest.
    let mut spellings: Vec<_> = spellings.into_iter().collect();
    let is_odd = |text: &str| text.ends_with('.') || fold(text) != text.to_lowercase();
    spellings.sort_by_cached_key(|(text, spelling)| (Reverse(spelling.count), is_odd(text), spelling.order));
    let mut labels: Vec<Label> = Vec::new();
    for (text, Spelling { count, .. }) in spellings {
        let folded = fold(&text);
        if let Some(label) = labels.iter_mut().find(|label| label.folded == folded) {
            label.count += count;
            label.spellings += 1;
        } else {
            labels.push(Label { text: text.into(), folded, count, spellings: 1 });
        }
    }
    labels.sort_by_cached_key(|label| (label.text.parse::<i64>().ok(), label.text.to_lowercase()));
    (labels.len() <= MAX_OPTIONS).then_some(labels)
}

/// How many different values a column has, unless they are too many or too long for classes.
pub(crate) fn count(column: &Column) -> Option<usize> {
    tally(column.cells.filled()).map(|labels| labels.len())
}

/// Whether nothing but yes and no occurs more than once in a column.
pub(crate) fn is_binary(column: &Column) -> bool {
    column.cells.filled().filter(|cell| yes_or_no(cell).is_none() && !is_missing(cell)).nth(1).is_none()
}

/// The labels that are classes. `n/a` must not become one more class, nor must a word or a total in the
/// `last` row among numbered ones.
fn without_strays<'a>(tallied: &'a [Label], is_numbered: bool, last: Option<&str>) -> Vec<&'a Label> {
    // Beside `+`, a dash is a class.
    let has_signs = tallied.iter().any(|label| label.text == "+");
    let is_stray = |label: &Label| {
        if is_numbered { !is_number(&label.folded) } else { is_missing(&label.text) && !has_signs }
    };
    let mut proper: Vec<_> = tallied.iter().filter(|label| !is_stray(label)).collect();
    let number = |label: &Label| label.folded.parse::<i64>().ok();
    // A total stands alone in the last row, well above the other numbers.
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
fn hides_labels(table: &Table, labels: &[&Label]) -> Result<bool, ReadError> {
    let [hidden, classes @ ..] = labels else { return Ok(false) };
    if hidden.folded != HIDDEN || classes.len() < 2 || classes[0].folded != "0" {
        return Ok(false);
    }
    // GLUE's tables, which hide labels so, have this column.
    let is_glue = table.columns.iter().any(|column| column.name == "idx");
    match MinusOne::judge(hidden.count, classes.iter().map(|class| class.count)) {
        MinusOne::Class => Ok(false),
        MinusOne::NoLabel => Ok(true),
        MinusOne::Unclear if is_glue => Ok(true),
        MinusOne::Unclear => {
            let labels = texts(classes).join(",");
            Err(ReadError::Mapping(format!(
                "The label -1 could be a class, or mean that a row has none. Name the classes in the \
                 mapping: classes={labels} leaves those rows out, and classes=-1,{labels} keeps them."
            )))
        }
    }
}

/// The labels and their names, where each is given as `label:name`.
fn matched_names(given: &[String], tallied: &[Label]) -> Option<Naming> {
    let is_in_file = |text: &String| tallied.iter().any(|label| label.folded == fold(text));
    let split = |entry: &String| {
        let (label, name) = entry.split_once(':').filter(|(_, name)| !name.trim().is_empty())?;
        Some((label.trim().to_owned(), name.trim().to_owned()))
    };
    let (labels, names): (Vec<_>, Vec<_>) = given.iter().map(split).collect::<Option<_>>()?;
    // The file's labels may hold a colon themselves.
    let is_meant = labels.iter().any(is_in_file) && !given.iter().any(is_in_file);
    is_meant.then_some(Naming { labels, names, is_reordered: false })
}

/// The label of each name: the word that it starts with, as `positive` does with `pos`, or else the next
/// of the `sorted` labels that are left.
fn pair_up(sorted: &[String], names: &[String]) -> Vec<String> {
    let starts = |name: &String, label: &String| {
        label.len() > 2 && !is_number(label) && fold(name).starts_with(&fold(label))
    };
    let mut unpaired = sorted.to_vec();
    let mut take = |name: &String| {
        let is_unique = |label: &String| names.iter().filter(|name| starts(name, label)).count() == 1;
        let index = unpaired.iter().position(|label| starts(name, label) && is_unique(label))?;
        Some(unpaired.remove(index))
    };
    let taken: Vec<_> = names.iter().map(&mut take).collect();
    let mut unpaired = unpaired.into_iter();
    taken.into_iter().filter_map(|label| label.or_else(|| unpaired.next())).collect()
}
