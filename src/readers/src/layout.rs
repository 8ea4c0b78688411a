//! Completes a mapping, and finds its columns in a table.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::{AnswerStyle, Mapping};
use brittle_base::format::quote;

use crate::classes::Classes;
use crate::headings::{Label, Rank, Role};
use crate::spelling::fold;
use crate::table::{BYTES, Table};
use crate::{ReadError, detect, guess, list};

/// A column, and those that stand in for it in rows that leave it empty. None if it is absent.
pub(crate) type Field = Vec<usize>;

pub(crate) enum Options {
    None,
    Columns(Vec<usize>),
    List(Field),
    /// Wrong options. The answer's column holds the right one.
    Distractors(Vec<usize>),
    Classes(Classes),
    /// The classes of texts that have no labels.
    Names(Vec<String>),
}

/// The indices of the columns that make an item.
pub(crate) struct Layout {
    pub form: Form,
    pub id: Field,
    pub passages: Vec<Field>,
    pub question: Field,
    pub pair: Field,
    pub answer: Field,
    pub options: Options,
    /// A column for each option, or one column of lists, or none.
    pub long: Vec<usize>,
    /// How the header numbers the options, if it does.
    pub headed: Option<AnswerStyle>,
    /// What stands between options that share a cell of text.
    pub separator: Option<char>,
    /// The row that adds up the others.
    pub total: Option<usize>,
    /// The names of columns with text that the model may need, and does not get.
    pub unseen: Vec<String>,
    /// As in [`ReadNotes`](brittle_base::data::notes::ReadNotes).
    pub is_corrected: bool,
}

impl Layout {
    /// Fills in `mapping` as far as it can, even if it then fails.
    pub fn find(table: &Table, mapping: &mut Mapping) -> Result<Self, ReadError> {
        if table.places.is_empty() {
            return Err(ReadError::Empty);
        }
        let has_images = table.columns.iter().any(|c| c.name.ends_with(".bytes") && c.cells.get(0) == BYTES);
        if has_images && mapping.question.is_none() {
            return Err(ReadError::Images);
        }
        let is_unlabelled = mapping.form == Some(Form::Unlabelled);
        if is_unlabelled {
            (mapping.answer, mapping.options) = (Some(Mapping::NONE.into()), Vec::new());
        }
        detect::parts(table, mapping)?;
        let field = |name: &Option<String>, rank| {
            Ok(column(table, name.as_deref())?
                .map(|column| with_stand_ins(table, column, rank))
                .unwrap_or_default())
        };
        let (question, answer) =
            (field(&mapping.question, Role::as_question)?, field(&mapping.answer, Role::as_answer)?);
        let missing = |what| match table.has_header {
            Some(_) => format!("the header has no column called “{what}”; rename one, or map the columns"),
            None if what == "answer" => "it has no “answerKey”, “answer” or “label”; map the answer".into(),
            None => "it has no “question” or “text”; map the question".into(),
        };
        let &asked = question.first().ok_or_else(|| guess::unknown(table, &missing("question")))?;
        let key = answer.first().copied().or(is_unlabelled.then_some(asked));
        let key = key.ok_or_else(|| table.error(missing("answer") + ", or set the form to unlabelled"))?;
        if asked == key && !is_unlabelled {
            return Err(ReadError::Mapping("The question and the answer need different columns.".into()));
        }
        let total = Some(table.places.len() - 1).filter(|&row| is_total(table, row, asked, key));

        let columns = mapping.options.iter().filter_map(|name| column(table, Some(name)).transpose());
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let form = mapping.form.unwrap_or_else(|| match columns[..] {
            [] => guess::form(table, &table.columns[asked], &table.columns[key], mapping),
            _ => Form::Choice,
        });
        // Brittle's own items each have their form.
        if table.extras.bytes() == 0 {
            mapping.form = Some(form);
        }
        let has_passage = mapping.passage.is_some();
        let has_more_texts = detect::texts(table, mapping, form, &question, key)?;
        let headed = match columns.first().and_then(|&first| table.columns[first].any_role()) {
            Some(Role::Option(Label::Number(0))) => Some(AnswerStyle::FromZero),
            Some(Role::Option(Label::Number(1))) => Some(AnswerStyle::FromOne),
            _ => None,
        };
        let options = match columns[..] {
            [] if form == Form::Choice => return Err(detect::no_options(table)),
            [] if form == Form::Label => {
                // A row that is left out must add no class.
                let has_text = |row| question.iter().any(|&column| !table.cell(row, column).is_empty());
                let is_sound =
                    |&row: &usize| has_text(row) && !table.misfits.contains_key(&row) && Some(row) != total;
                let rows: Vec<_> = (0..table.places.len()).filter(is_sound).collect();
                let classes = Classes::find(table, &table.columns[key], &rows, &mapping.classes)?;
                if !classes.is_matched {
                    mapping.classes.clone_from(&classes.names);
                }
                Options::Classes(classes)
            }
            [] if is_unlabelled && mapping.classes.len() < 2 => {
                return Err(
                    table.error("it has no labels to find the classes in; name them all in the mapping")
                );
            }
            [] if is_unlabelled => Options::Names(mapping.classes.clone()),
            [] => Options::None,
            _ if columns.contains(&key) => {
                Options::Distractors(columns.into_iter().filter(|&c| c != key).collect())
            }
            [list] => Options::List(with_stand_ins(table, list, Role::as_list)),
            _ => Options::Columns(columns),
        };
        let long = match &options {
            Options::List(_) => {
                table.best(|role| (role == Role::LongList).then_some(0))?.into_iter().collect()
            }
            Options::Columns(columns) => {
                let long = |&option: &usize| match table.columns[option].role? {
                    Role::Option(label) => {
                        table.best(|role| (role == Role::Long(label)).then_some(0)).transpose()
                    }
                    _ => None,
                };
                columns.iter().filter_map(long).collect::<Result<_, _>>()?
            }
            _ => Vec::new(),
        };
        let separator = match &options {
            Options::List(list) => list::separator(&table.columns[list[0]]),
            // One wrong option may well hold a comma.
            Options::Distractors(wrong)
                if wrong.len() == 1 && table.columns[wrong[0]].name.ends_with(['s', 'S']) =>
            {
                list::separator(&table.columns[wrong[0]])
            }
            _ => None,
        };
        let passages = match self::columns(table, mapping.passage.as_deref())?[..] {
            [passage] => vec![with_stand_ins(table, passage, Role::as_passage)],
            ref several => several.iter().map(|&passage| vec![passage]).collect(),
        };
        let (id, pair) = (field(&mapping.id, Role::as_id)?, field(&mapping.pair, Role::as_pair)?);
        let is_respelt =
            |cell: &str| !cell.chars().all(|c| c.is_ascii_alphabetic()) && guess::yes_or_no(cell).is_some();
        let is_corrected = has_more_texts
            || form == Form::Reply && table.columns[key].cells.filled().any(is_respelt)
            || matches!(&options, Options::Classes(classes) if classes.is_corrected);
        let unseen = Vec::new();
        let mut layout = Self {
            form,
            id,
            passages,
            question,
            pair,
            answer,
            options,
            long,
            headed,
            separator,
            total,
            unseen,
            is_corrected,
        };
        let mut used =
            (0..table.columns.len()).filter(|&index| layout.uses(index)).map(|index| &table.columns[index]);
        layout.is_corrected = is_corrected || used.any(|column| column.is_altered || column.hint.is_some());
        if !has_passage {
            layout.unseen = detect::unseen(table, asked, |column| layout.uses(column));
        }
        Ok(layout)
    }

    /// Whether a column is part of the items.
    pub fn uses(&self, column: usize) -> bool {
        let options = match &self.options {
            Options::Columns(columns) | Options::List(columns) | Options::Distractors(columns) => {
                &columns[..]
            }
            Options::None | Options::Classes(_) | Options::Names(_) => &[],
        };
        let fields = [&self.id, &self.question, &self.pair, &self.answer, &self.long];
        options.contains(&column)
            || fields.into_iter().chain(&self.passages).any(|field| field.contains(&column))
    }
}

/// Whether a row adds up those above it.
fn is_total(table: &Table, row: usize, question: usize, answer: usize) -> bool {
    let is_last = row + 1 == table.places.len();
    is_last
        && ["total", "totals", "grand total", "sum"]
            .contains(&fold(table.cell(row, question)).trim_end_matches(':'))
        && guess::is_number(table.cell(row, answer))
}

/// The columns with these names or numbers, which have commas between them.
pub(crate) fn columns(table: &Table, names: Option<&str>) -> Result<Vec<usize>, ReadError> {
    column(table, names).map(Vec::from_iter).or_else(|_| {
        let names = names.unwrap_or_default().split(',');
        names.filter_map(|name| column(table, Some(name.trim())).transpose()).collect()
    })
}

/// The column with a name or number from a mapping.
pub(crate) fn column(table: &Table, name: Option<&str>) -> Result<Option<usize>, ReadError> {
    let Some(name) = name.filter(|&name| name != Mapping::NONE) else { return Ok(None) };
    let names = || table.columns.iter().map(|column| &column.name);
    let found = (names().position(|known| known == name))
        .or_else(|| names().position(|known| known.to_lowercase() == name.to_lowercase()))
        .or_else(|| name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < table.columns.len()));
    found.map(Some).ok_or_else(|| {
        const SHOWN: usize = 12;
        let shown: Vec<_> = names().take(SHOWN).map(|name| quote(name)).collect();
        let end = if table.columns.len() > SHOWN { "…" } else { "." };
        ReadError::Mapping(format!(
            "The file has no column {}. It has {}{end}",
            quote(name),
            shown.join(", ")
        ))
    })
}

/// JSON's rows may differ in layout, so a field with a like name that shares no row with `column`
/// stands in for it.
fn with_stand_ins(table: &Table, column: usize, rank: Rank) -> Field {
    let is_apart = |&other: &usize| {
        (0..table.places.len())
            .all(|row| table.cell(row, column).is_empty() || table.cell(row, other).is_empty())
    };
    let others = if table.has_header.is_none() { table.ranked(rank) } else { Vec::new() };
    [column].into_iter().chain(others.into_iter().filter(|&other| other != column).filter(is_apart)).collect()
}
