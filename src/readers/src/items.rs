//! Turns a table's rows into items.

use std::collections::{BTreeMap, HashSet};

use brittle_base::data::form::Form;
use brittle_base::data::mapping::Preview;
use brittle_base::data::notes::ReadNotes;
use brittle_base::draw::Draws;
use brittle_base::format::quote;
use brittle_text::item::{Item, ItemError};
use brittle_text::written::{self, MARK};

use crate::answer_key::{self, Unkeyed};
use crate::formats::Extras;
use crate::headings::Role;
use crate::layout::{Field, Layout, Options};
use crate::left_out::{self, Cause};
use crate::table::{MAX_UNPACKED_BYTES, Table};
use crate::{ReadError, classes, guess, lettered, list, spelling, tags};

/// About what a text costs in memory beside its characters.
const TEXT_OVERHEAD: usize = 32;

/// An item, with its answer as written if only the whole file can tell what that means.
type Draft<'a> = (Item, Option<&'a str>);

/// The items. What else is learnt of the file goes into `preview`.
pub(crate) fn build(table: &Table, layout: &Layout, preview: &mut Preview) -> Result<Vec<Item>, ReadError> {
    let (mut drafts, mut left_out, mut bytes) = (Vec::new(), BTreeMap::new(), 0);
    for row in
        (0..table.places.len()).map(|index| Row { table, layout, index }).filter(|row| !row.is_unused())
    {
        match row.draft() {
            Ok((item, key)) => {
                // Every item has its own copy of the classes, so a small table can make large items.
                bytes += item
                    .options
                    .iter()
                    .chain(&item.long)
                    .map(|text| text.len() + TEXT_OVERHEAD)
                    .sum::<usize>();
                drafts.push((row.index, item, key));
            }
            Err(cause) => drop(left_out.insert(row.index, cause)),
        }
        if bytes > MAX_UNPACKED_BYTES {
            return Err(ReadError::UnpacksTooLarge);
        }
    }
    let is_listed = matches!(layout.options, Options::Columns(_) | Options::List(_));
    let is_choice = |row: usize| !table.extras.get(row).contains("\"form\"");
    let listed = drafts.iter_mut().filter(|(row, ..)| is_listed && is_choice(*row));
    let had_letters = lettered::remove(listed.map(|(_, item, _)| item));
    if let Options::Classes(classes) = &layout.options {
        preview.labels.clone_from(&classes.labels);
    }
    let unkeyed = drafts
        .iter()
        .filter_map(|(row, item, key)| Some(Unkeyed { row: *row, key: (*key)?, options: &item.options }));
    let unkeyed: Vec<_> = unkeyed.collect();
    if preview.mapping.answers.is_none() && !unkeyed.is_empty() {
        preview.mapping.answers = Some(answer_key::style(table, &unkeyed, layout.headed)?);
    }

    let (mut rows, mut items) = (Vec::new(), Vec::with_capacity(drafts.len()));
    for (index, item, key) in drafts {
        let gold = match key.zip(preview.mapping.answers) {
            Some((key, style)) => Unkeyed { row: index, key, options: &item.options }.gold(style),
            None => Ok(item.gold),
        };
        match gold.and_then(|gold| Row { table, layout, index }.finish(Item { gold, ..item })) {
            Ok(item) => {
                rows.push(index);
                items.push(item);
            }
            Err(cause) => drop(left_out.insert(index, cause)),
        }
    }
    let notes = left_out::judge(table, &left_out, &rows)?;
    let is_corrected = notes.is_corrected || layout.is_corrected || had_letters;
    preview.notes = ReadNotes { unseen: layout.unseen.clone(), is_corrected, ..notes };
    make_ids_unique(&rows, &mut items);
    tags::attach(table, layout, &rows, &mut items);
    Ok(items)
}

/// A repeated id gets the number of its row after it.
fn make_ids_unique(rows: &[usize], items: &mut [Item]) {
    let mut seen = HashSet::with_capacity(items.len());
    for (row, item) in rows.iter().zip(items) {
        while !seen.insert(item.id.clone()) {
            item.id = format!("{}-{}", item.id, row + 1);
        }
    }
}

struct Row<'a> {
    table: &'a Table,
    layout: &'a Layout,
    index: usize,
}

impl<'a> Row<'a> {
    /// Whether it is a template's row that has only its number and other defaults.
    fn is_unused(&self) -> bool {
        let is_default = |column| match self.cell(column) {
            "" => true,
            cell => guess::is_number(cell) && (self.layout.id.contains(&column) || !self.layout.uses(column)),
        };
        self.table.has_header == Some(true) && (0..self.table.columns.len()).all(is_default)
    }

    fn draft(&self) -> Result<Draft<'a>, Cause> {
        let Self { table, layout, index } = *self;
        if let Some(cause) = table.misfits.get(&index) {
            return Err(cause.clone().into());
        } else if layout.total == Some(index) {
            return Err(Cause::Placeholder("it is a total of the rows above it".into()));
        }
        let (question, pair) = self.question()?;
        if question.is_empty() {
            return Err(ItemError::EmptyQuestion.to_string().into());
        }
        let mut item = Item { id: self.field(&layout.id)?.into(), question, pair, ..Item::default() };
        let answer = match layout.options {
            Options::Names(_) => layout.question[0],
            _ => self.pick(&layout.answer).ok_or_else(|| self.no_answer())?,
        };
        if let (Options::List(field), true) = (&layout.options, list::is_list(self.cell(answer))) {
            return Ok((self.with_marks(item, self.pick(field).unwrap_or(field[0]), answer)?, None));
        }
        let key = self.text(answer)?;
        let mut is_index = !table.columns[answer].classes.is_empty();
        match &layout.options {
            Options::Columns(columns) => {
                (item.options, item.long) = (self.texts(columns)?, self.texts(&layout.long)?)
            }
            Options::List(field) => {
                let column = self.pick(field).unwrap_or(field[0]);
                item.options = self.list(column)?;
                item.long =
                    self.pick(&layout.long).map(|long| self.list(long)).transpose()?.unwrap_or_default();
                if let Some(labels) = self.labels(column) {
                    let gold = answer_key::look_up(key, &self.list(labels)?, item.options.len())?;
                    return Ok((Item { gold, ..item }, None));
                }
                is_index |= table.columns[answer].role == Some(Role::Gold) && key.parse::<usize>().is_ok();
            }
            Options::Distractors(columns) => {
                item.options = match columns[..] {
                    [column] => self.list(column).or_else(|_| self.texts(columns))?,
                    _ => self.texts(columns)?,
                };
                return Ok((with_answer(item, key), None));
            }
            Options::Classes(classes) => {
                (item.options, item.gold) = (classes.names.clone(), classes.index(key)?);
                return Ok((Item { has_numbered_classes: is_index, ..item }, None));
            }
            Options::Names(names) => return Ok((Item { options: names.clone(), ..item }, None)),
            Options::None if layout.form != Form::Text && spelling::is_missing(key) => {
                return Err(Cause::Placeholder(format!(
                    "the answer {} means that there is none",
                    quote(key)
                )));
            }
            Options::None if layout.form == Form::Reply => {
                let digit = ["0", "1"].iter().position(|&digit| digit == classes::plain(key));
                let gold = guess::yes_or_no(key).map(usize::from).or(digit);
                let gold = gold.ok_or_else(|| format!("the answer {} is neither yes nor no", quote(key)))?;
                return Ok((Item { options: vec!["no".into(), "yes".into()], gold, ..item }, None));
            }
            Options::None => {
                let answer = guess::final_answer(key);
                if layout.form == Form::Number && !written::is_number(answer) {
                    let answer = quote(answer);
                    return Err(format!(
                        "the answer {answer} is not a number such as -1200.5; correct it, or set the form to text"
                    ).into());
                }
                let worked = key.contains(MARK).then(|| key.into());
                return Ok((Item { options: vec![answer.into()], worked, ..item }, None));
            }
        }
        if is_index && key == classes::HIDDEN {
            return Err(answer_key::hidden(key));
        }
        Ok(if is_index {
            (Item { gold: key.parse().unwrap_or(usize::MAX), ..item }, None)
        } else {
            (item, Some(key))
        })
    }

    /// The item whose options are each marked 0 or 1, as TruthfulQA's are. Its right one always stands first.
    fn with_marks(&self, mut item: Item, options: usize, marks: usize) -> Result<Item, String> {
        item.options = self.list(options)?;
        let all = self.list(marks)?;
        let is_marked = all.len() == item.options.len() && all.iter().all(|mark| mark == "0" || mark == "1");
        match Vec::from_iter((0..all.len()).filter(|&index| all[index] == "1"))[..] {
            [right] if is_marked => {
                let answer = item.options.remove(right);
                Ok(with_answer(item, &answer))
            }
            _ => Err(format!("{} does not mark one option as right", self.name(marks))),
        }
    }

    /// Gives a draft, whose right option is known, the rest of its fields.
    fn finish(&self, mut item: Item) -> Result<Item, Cause> {
        let form = self.layout.form;
        if form.is_written() && item.gold < item.options.len() {
            (item.options, item.long) = (vec![item.options.swap_remove(item.gold)], Vec::new());
            item.gold = 0;
        }
        if item.id.is_empty() {
            item.id = (self.index + 1).to_string();
        }
        Extras::restore(self.table.extras.get(self.index), &mut item)?;
        item.form = if form.is_choice() { item.form } else { form };
        item.validate().map_err(|error| error.to_string())?;
        Ok(item)
    }

    /// The question after its passages, and the second text of a pair that is classified. A yes-or-no
    /// question is laid out as the harness's BoolQ is.
    fn question(&self) -> Result<(String, Option<String>), String> {
        let Self { table, layout, .. } = *self;
        let mut lines =
            layout.passages.iter().map(|field| self.field(field)).collect::<Result<Vec<_>, _>>()?;
        lines.retain(|line| !line.is_empty());
        let (passage, second) = (lines.join("\n"), self.field(&layout.pair)?);
        let is_instruction = |field: &Field| {
            table.columns[field[0]].hint == Some(Role::Instruction) && self.pick(field).is_some()
        };
        let question = match self.field(&layout.question)? {
            // Many of Alpaca's instructions need no input.
            "" if layout.passages.iter().any(is_instruction) => passage,
            question if passage.is_empty() || question.is_empty() => question.into(),
            // COPA's one word stands for these.
            "cause" if layout.form.is_choice() => format!("{passage}\nWhat was the cause of this?"),
            "effect" if layout.form.is_choice() => format!("{passage}\nWhat happened as a result?"),
            question if layout.form == Form::Reply => {
                let mark = if question.ends_with(['?', '.']) { "" } else { "?" };
                format!("{passage}\nQuestion: {question}{mark}")
            }
            question => format!("{passage}\n{question}"),
        };
        Ok(if layout.pair.is_empty() {
            (question, None)
        } else if second.is_empty() {
            return Err(format!("the second text, in {}, is empty", self.name(layout.pair[0])));
        } else if layout.form.has_classes() || question.is_empty() {
            (question, Some(second.into()))
        } else {
            (format!("{question}\n{second}"), None)
        })
    }

    fn no_answer(&self) -> Cause {
        let column = self.layout.answer[0];
        match self.table.has_header {
            // Its answer may be there, with a cell too few before it.
            Some(false) if self.layout.form.is_choice() => Cause::Fault(format!(
                "the answer, in column {}, is missing; look for an absent cell",
                column + 1
            )),
            _ => Cause::Blank(format!("it has no answer in {}", self.name(column))),
        }
    }

    /// The column of labels beside one of texts, as `choices.label` is beside `choices.text`.
    fn labels(&self, texts: usize) -> Option<usize> {
        let (parent, _) = self.table.columns[texts].name.rsplit_once('.')?;
        let is_label =
            |name: &str| name.strip_prefix(parent).is_some_and(|end| end.eq_ignore_ascii_case(".label"));
        self.table
            .columns
            .iter()
            .position(|column| is_label(&column.name) && !column.cells.get(self.index).is_empty())
    }

    fn cell(&self, column: usize) -> &'a str {
        self.table.cell(self.index, column)
    }

    fn name(&self, column: usize) -> String {
        quote(&self.table.columns[column].name)
    }

    fn pick(&self, field: &Field) -> Option<usize> {
        field.iter().copied().find(|&column| !self.cell(column).is_empty())
    }

    fn field(&self, field: &Field) -> Result<&'a str, String> {
        self.pick(field).map_or(Ok(""), |column| self.text(column))
    }

    fn text(&self, column: usize) -> Result<&'a str, String> {
        let text = Some(self.cell(column)).filter(|cell| !list::is_list(cell));
        text.ok_or_else(|| format!("{} is not text", self.name(column)))
    }

    fn list(&self, column: usize) -> Result<Vec<String>, String> {
        let cell = self.cell(column);
        let split = || self.layout.separator.map(|separator| list::split(cell, separator));
        list::parse(cell).or_else(split).ok_or_else(|| format!("{} is not a list", self.name(column)))
    }

    /// A question may have fewer options than the table has columns for.
    fn texts(&self, columns: &[usize]) -> Result<Vec<String>, String> {
        let used =
            columns.iter().rposition(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1);
        columns[..used].iter().map(|&column| self.text(column).map(String::from)).collect()
    }
}

/// Puts the right `answer` among an item's wrong options, at a place that depends on the item alone.
fn with_answer(mut item: Item, answer: &str) -> Item {
    item.gold = Draws::new(0, &item.question, answer).below(item.options.len() + 1);
    item.options.insert(item.gold, answer.into());
    item
}
