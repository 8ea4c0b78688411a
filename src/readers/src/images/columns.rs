//! Which columns of a table label and tag its images.

use std::collections::{HashMap, HashSet};

use brittle_base::data::mapping::Mapping;
use brittle_base::format::quote;
use brittle_image::split::{self, Split};

use super::earlier;
use super::gather::Found;
use crate::classes::{HIDDEN, is_common, plain};
use crate::guess::is_mostly;
use crate::spelling::{fold, is_missing};
use crate::table::{BYTES, Column, Table};
use crate::tags::{MAX_TAG_COLUMNS, cost};
use crate::{ReadError, layout, list};

/// The first listed wins, unless another spells the same classes in a surer way.
const LABELS: [&str; 19] = [
    "wnid",
    "synset",
    "classname",
    "labelname",
    "label",
    "labels",
    "class",
    "finelabel",
    "category",
    "categoryname",
    "breed",
    "species",
    "target",
    "classindex",
    "classidx",
    "classid",
    "labelindex",
    "labelid",
    "categoryid",
];

/// The words of headings that are about an image, or about a model's answer, and are not its class.
const NO_LABELS: [&str; 25] = [
    "author",
    "photographer",
    "credit",
    "creator",
    "license",
    "licence",
    "copyright",
    "url",
    "note",
    "comment",
    "caption",
    "date",
    "datetime",
    "width",
    "height",
    "byte",
    "filesize",
    "pred",
    "predict",
    "predicted",
    "prediction",
    "confidence",
    "prob",
    "probability",
    "probabilities",
];

/// The same, unless the table has nothing else to say: a car's `model` may be its class.
const SELDOM_LABELS: [&str; 5] = ["source", "description", "size", "score", "model"];

pub(super) struct Columns<'a> {
    table: &'a Table,
    pub label: Option<usize>,
    /// Whether that column was taken only for being the one left.
    pub is_guess: bool,
    /// In place of a column of labels, one for each class, with a 1 for each of its images.
    one_hot: Vec<usize>,
    split: Option<usize>,
    rival: Option<usize>,
    tags: Vec<usize>,
    /// The first spelling of each label, by what its spellings share.
    spellings: HashMap<String, String>,
    marks_as_classes: Vec<&'static str>,
    /// See [`Gather::is_for_old_pin`](super::gather::Gather::is_for_old_pin).
    pub is_for_old_pin: bool,
}

impl<'a> Columns<'a> {
    /// `used` are the columns of the images themselves.
    pub fn find(table: &'a Table, used: &[usize], mapping: &Mapping) -> Result<Self, ReadError> {
        let column = |index: usize| &table.columns[index];
        // Under a header, a column without a heading is an exporter's row number.
        let is_spare = |index: &usize| {
            let Column { is_named, cells, .. } = column(*index);
            !used.contains(index)
                && (*is_named || table.has_header == Some(false))
                && cells.filled().next().is_some()
        };
        let mut spare = Vec::from_iter((0..table.columns.len()).filter(is_spare));
        let split = spare.iter().copied().find(|&index| holds_splits(column(index)));
        spare.retain(|&index| Some(index) != split);
        let called = |name: &str| spare.iter().copied().find(|&index| heading(&column(index).name) == name);
        let rank = |index: usize| {
            let place = LABELS.iter().position(|&name| name == heading(&column(index).name));
            let kind = kind(column(index));
            (place.is_some() || kind == Kind::Id || !column(index).classes.is_empty()).then_some((
                kind,
                place.unwrap_or(LABELS.len()),
                index,
            ))
        };
        let cues = called("shape").zip(called("texture"));
        let ranks = Vec::from_iter(spare.iter().filter_map(|&index| rank(index)));
        let first = ranks.iter().min_by_key(|(kind, place, _)| (place, kind)).map(|&(.., index)| index);
        let is_same = |index| first.is_some_and(|first| are_one_to_one(table, first, index));
        let spellings = Vec::from_iter(ranks.iter().filter(|&&(.., index)| is_same(index)));
        let best = spellings.iter().min().map(|&&(.., index)| index);
        let is_open = mapping.answer.is_none() && best.is_none() && cues.is_none();
        let one_hot = if is_open { one_hot(table, &spare) } else { Vec::new() };
        let is_guess = is_open && one_hot.is_empty();
        let label = match (&mapping.answer, best.or(cues.map(|(shape, _)| shape))) {
            (Some(name), _) => layout::column(table, Some(name))?,
            (None, None) if is_guess && table.has_header.is_some() => only(table, &spare)?,
            (None, found) => found,
        };
        let is_label = |&(shape, _): &(usize, usize)| {
            label.is_some_and(|label| column(label).cells.filled().eq(column(shape).cells.filled()))
        };
        let cues = cues.filter(is_label);
        let is_tag = |&index: &usize| {
            Some(index) != label
                && !one_hot.contains(&index)
                && cues.is_none_or(|(shape, texture)| index != shape && index != texture)
                && (mapping.answer.is_some() || spellings.iter().all(|&&(.., own)| own != index))
                && column(index).cells.get(0) != BYTES
                && cost(column(index))
                    .is_some_and(|(is_numeric, values)| !is_numeric || values < table.places.len())
        };
        let tags = spare.iter().copied().filter(is_tag).take(MAX_TAG_COLUMNS).collect();
        Ok(Self {
            table,
            label,
            is_guess,
            one_hot,
            split: split.filter(|_| split != label),
            rival: cues.map(|(_, texture)| texture),
            tags,
            spellings: HashMap::new(),
            marks_as_classes: label.map_or(Vec::new(), |label| marks_as_classes(column(label), mapping)),
            is_for_old_pin: false,
        })
    }

    pub fn row(&mut self, row: usize, id: String) -> Result<Found, ReadError> {
        let tag = |&index: &usize| {
            (self.table.columns[index].name.clone(), self.table.cell(row, index).to_string())
        };
        let split =
            self.split.map(|index| (split::TAG.into(), split_name(&self.table.columns[index], row).into()));
        let tags = self.tags.iter().map(tag).chain(split).filter(|(_, value)| !value.is_empty()).collect();
        let label =
            self.class(row, self.label)?.or_else(|| self.marked(row).first().map(|&name| name.into()));
        Ok(Found { id, tags, label, rival: self.class(row, self.rival)? })
    }

    pub fn has_labels(&self) -> bool {
        self.label.is_some() || !self.one_hot.is_empty()
    }

    /// The classes whose one-hot columns mark a row. Roboflow has a column for the images that lack one.
    pub fn marked(&self, row: usize) -> Vec<&'a str> {
        let columns = self.one_hot.iter().map(|&index| &self.table.columns[index]);
        let marking = columns.filter(|column| truth(column.cells.get(row)) == Some(true));
        marking.map(|column| column.name.as_str()).filter(|&name| name != "Unlabeled").collect()
    }

    fn class(&mut self, row: usize, column: Option<usize>) -> Result<Option<String>, ReadError> {
        let cell = plain(column.map_or("", |column| self.table.cell(row, column)));
        if list::parse(&cell).is_some() {
            return Err(self.table.places[row].error("its label is a list, but an image needs one class"));
        }
        // The Hub hides labels as -1, and pandas, R and Excel have words for none.
        let is_mark = ["", HIDDEN, "NA"].contains(&&*cell) || is_missing(&cell);
        let key = if self.is_for_old_pin {
            earlier::class_key(&cell)
        } else if is_mark && !self.marks_as_classes.contains(&&*cell) {
            None
        } else {
            // “A” and “a” may well be two classes.
            Some(if cell.chars().count() > 1 { fold(&cell) } else { cell.to_string() })
        };
        Ok(key.map(|key| self.spellings.entry(key).or_insert_with(|| cell.into()).clone()))
    }
}

fn truth(cell: &str) -> Option<bool> {
    match &*cell.to_lowercase() {
        "1" | "1.0" | "true" => Some(true),
        "0" | "0.0" | "false" => Some(false),
        _ => None,
    }
}

/// The columns of ones and zeros, if nearly every row has a one in exactly one of them.
fn one_hot(table: &Table, spare: &[usize]) -> Vec<usize> {
    let is_binary = |&index: &usize| {
        table.columns[index].is_named && table.columns[index].cells.filled().all(|cell| truth(cell).is_some())
    };
    let binary = Vec::from_iter(spare.iter().copied().filter(is_binary));
    let ones = |row| binary.iter().filter(|&&index| truth(table.cell(row, index)) == Some(true)).count();
    let single = (0..table.places.len()).filter(|&row| ones(row) == 1).count();
    if binary.len() > 1 && 4 * single >= 3 * table.places.len() { binary } else { Vec::new() }
}

/// The split that a column such as `is_valid` marks with a yes.
fn marked_split(column: &Column) -> Option<Split> {
    Split::within(&column.name).filter(|_| heading(&column.name).starts_with("is"))
}

/// By its heading, or because its cells name several splits and nothing else.
fn holds_splits(column: &Column) -> bool {
    let kinds = || column.cells.filled().map(Split::within).collect::<Option<HashSet<_>>>();
    ["split", "partition"].contains(&heading(&column.name).as_str())
        || marked_split(column).is_some() && column.cells.filled().all(|cell| truth(cell).is_some())
        || !LABELS.contains(&heading(&column.name).as_str()) && kinds().is_some_and(|kinds| kinds.len() > 1)
}

fn split_name(column: &Column, row: usize) -> &str {
    match (marked_split(column), truth(column.cells.get(row))) {
        (Some(Split::Train), Some(false)) | (Some(Split::Test), Some(true)) => "test",
        (Some(Split::Validation), Some(true)) => "val",
        (Some(_), Some(_)) => "train",
        _ => column.cells.get(row),
    }
}

/// The columns but that of the `files` that might hold classes, going by their headings and their repeats.
pub(super) fn possible_labels(table: &Table, files: usize) -> Vec<&Column> {
    const FEW_ROWS: usize = 12;
    let values = |column: &Column| HashSet::<_>::from_iter(column.cells.filled()).len();
    let others = table.columns.iter().enumerate().filter(|&(index, _)| index != files);
    let mut spare = Vec::from_iter(others.map(|(_, column)| column).filter(|column| {
        (column.is_named || table.has_header == Some(false)) && !holds_splits(column) && values(column) > 0
    }));
    let (is_sole, rows) = (spare.len() == 1, table.places.len());
    spare.retain(|column| match has_word(&column.name, &SELDOM_LABELS) {
        _ if has_word(&column.name, &NO_LABELS) => false,
        true => is_sole && (2..rows).contains(&values(column)),
        false => values(column) < rows || rows < FEW_ROWS,
    });
    spare
}

/// Whether a heading has one of the `words`, or its plural: `imageWidth` and `image_widths` have “width”.
fn has_word(name: &str, words: &[&str]) -> bool {
    let mut spaced = String::new();
    for (letter, next) in name.chars().zip(name.chars().skip(1).chain([' '])) {
        spaced.push(letter);
        spaced.extend((letter.is_lowercase() && next.is_uppercase()).then_some(' '));
    }
    let is_listed =
        |word: &str| words.contains(&word.strip_suffix('s').unwrap_or(word)) || words.contains(&word);
    spaced.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_listed)
}

/// The cells that look like no label but are classes in this column: -1 as the negative class, and a dash
/// or a question mark among other signs.
fn marks_as_classes(column: &Column, mapping: &Mapping) -> Vec<&'static str> {
    let mut counts = HashMap::<_, usize>::new();
    for cell in column.cells.filled().filter(|cell| !is_missing(cell) && *cell != "NA") {
        *counts.entry(fold(cell)).or_default() += 1;
    }
    let mut marks = if counts.contains_key("+") { vec!["-", "–", "—", "?", "."] } else { Vec::new() };
    let is_class = counts.remove(HIDDEN).is_some_and(|count| match mapping.classes.len() {
        0 => counts.keys().eq(["1"]) || is_common(count, counts.values().copied()),
        named => named == counts.len() + 1,
    });
    if is_class && column.classes.is_empty() && counts.keys().all(|label| label.parse::<i64>().is_ok()) {
        marks.push(HIDDEN);
    }
    marks
}

/// What labels are, from the surest to match a model's classes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Id,
    Name,
    Number,
}

fn kind(column: &Column) -> Kind {
    let is_id = |cell: &str| {
        cell.len() == 9 && cell.strip_prefix(['n', 'N']).is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    if is_mostly(column, is_id) {
        Kind::Id
    } else if column.classes.is_empty() && is_mostly(column, |cell| cell.parse::<f64>().is_ok()) {
        Kind::Number
    } else {
        Kind::Name
    }
}

/// Whether two columns put the rows into the same groups.
fn are_one_to_one(table: &Table, a: usize, b: usize) -> bool {
    let decides = |a, b| {
        let (key, mut seen) = (|row, column| plain(table.cell(row, column)).to_lowercase(), HashMap::new());
        (0..table.places.len())
            .all(|row| *seen.entry(key(row, a)).or_insert_with(|| key(row, b)) == key(row, b))
    };
    a == b || decides(a, b) && decides(b, a)
}

/// The label's column where no heading tells: the only one, or without a header the only one of words.
fn only(table: &Table, spare: &[usize]) -> Result<Option<usize>, ReadError> {
    let words = Vec::from_iter(spare.iter().filter(|&&index| kind(&table.columns[index]) == Kind::Name));
    match (spare, &words[..]) {
        ([] | [_], _) => Ok(spare.first().copied()),
        (_, [only]) if table.has_header == Some(false) => Ok(Some(**only)),
        _ => {
            let names = Vec::from_iter(spare.iter().map(|&index| table.columns[index].name.as_str()));
            Err(table.error(format!(
                "it is not clear which of {} holds the labels; call it “label”, map it, or ignore the labels",
                quote(&names.join(", "))
            )))
        }
    }
}

/// A heading without its case, spaces and punctuation.
pub(super) fn heading(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
