//! Names the columns that a mapping leaves out.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::Mapping;
use brittle_base::format::quote;

use crate::guess::{self, SAMPLE, is_mostly, is_prose};
use crate::headings::{Rank, Role};
use crate::layout::{column, columns};
use crate::table::Table;
use crate::{ReadError, list};

/// Columns with these words in their names tell of the answer or of the row's origin, so no model needs them.
const REMARKS: [&str; 13] = [
    "answer",
    "comment",
    "exp",
    "fact",
    "feedback",
    "justif",
    "note",
    "parse",
    "rationale",
    "reason",
    "solution",
    "source",
    "support",
];

/// The columns that a mapping names.
fn taken(table: &Table, mapping: &Mapping) -> Result<Vec<usize>, ReadError> {
    let given = [&mapping.question, &mapping.pair, &mapping.answer, &mapping.id];
    let given = given.into_iter().flatten().chain(&mapping.options);
    let mut taken = columns(table, mapping.passage.as_deref())?;
    for name in given {
        taken.extend(column(table, Some(name))?);
    }
    Ok(taken)
}

/// Names the question, the answer, the id and the options.
pub(crate) fn parts(table: &Table, mapping: &mut Mapping) -> Result<(), ReadError> {
    let name = |column: usize| table.columns[column].name.clone();
    let mut taken = taken(table, mapping)?;
    let wants_options = mapping.options.is_empty() && mapping.form.is_none_or(|form| form.is_choice());

    if table.has_header == Some(false) {
        let found = match guess::positions(table) {
            Err(_) if mapping.question.is_some() && mapping.answer.is_some() => return Ok(()),
            found => found?,
        };
        let free = |column: &usize| !taken.contains(column);
        if mapping.question.is_none() {
            mapping.passage = mapping.passage.take().or(found.title.filter(free).map(name));
            mapping.pair = mapping.pair.take().or(found.pair.filter(free).map(name));
        }
        mapping.question.get_or_insert(name(found.question));
        mapping.answer.get_or_insert(name(found.answer));
        if wants_options {
            mapping.options = found.options.into_iter().filter(free).map(name).collect();
        }
        return Ok(());
    }
    let mut fill = |part: &mut Option<String>, rank: Rank| {
        if part.is_none() {
            let is_free = |role| taken.iter().all(|&column| table.columns[column].any_role() != Some(role));
            let best = table.best(|role| rank(role).filter(|_| is_free(role)))?;
            taken.extend(best);
            *part = best.map(name);
        }
        Ok::<_, ReadError>(())
    };
    fill(&mut mapping.question, Role::as_question)?;
    fill(&mut mapping.answer, Role::as_answer)?;
    fill(&mut mapping.id, Role::as_id)?;
    let role_of = |name: &Option<String>| {
        Ok::<_, ReadError>(
            column(table, name.as_deref())?.and_then(|column| table.columns[column].any_role()),
        )
    };
    // A question's category is its subject, but a text's is its class.
    if mapping.answer.is_none() && !matches!(role_of(&mapping.question)?, Some(Role::Question(_))) {
        mapping.answer = category(table)?.map(name);
    }
    if mapping.form == Some(Form::Unlabelled) || role_of(&mapping.answer)?.is_some_and(Role::is_class) {
        fill(&mut mapping.question, Role::as_passage)?;
    }
    if wants_options {
        mapping.options = option_columns(table)?.into_iter().map(name).collect();
    }
    if wants_options && mapping.options.is_empty() {
        mapping.options = table.run(Role::Distractor)?.into_iter().map(name).collect();
        if mapping.options.is_empty() {
            mapping.options.extend(table.ranked(Role::as_distractors).first().copied().map(name));
        }
        mapping.options.extend(mapping.answer.clone().filter(|_| !mapping.options.is_empty()));
    }
    Ok(())
}

fn category(table: &Table) -> Result<Option<usize>, ReadError> {
    match table.ranked(|role| (role == Role::Category).then_some(0))[..] {
        [a, b, ..] => {
            let [a, b] = [a, b].map(|column| quote(&table.columns[column].name));
            Err(table.error(format!("the class could be in {a} or in {b}; map the answer to one of them")))
        }
        ref columns => Ok(columns.first().copied()),
    }
}

fn option_columns(table: &Table) -> Result<Vec<usize>, ReadError> {
    let run = table.run(Role::Option)?;
    let is_usual = |&column: &usize| table.columns[column].role.is_some();
    match table.ranked(Role::as_list).first() {
        Some(&column) if run.first().is_none_or(|first| !is_usual(first) && is_usual(&column)) => {
            let cells = &table.columns[column];
            if cells.cells.filled().any(|cell| list::parse(cell).is_some())
                || list::separator(cells).is_some()
            {
                Ok(vec![column])
            } else if is_usual(&column) {
                Err(no_options(table))
            } else {
                Ok(Vec::new())
            }
        }
        _ => Ok(run),
    }
}

pub(crate) fn no_options(table: &Table) -> ReadError {
    table.error(match table.has_header {
        Some(true) => {
            "the header has no option columns; name them A, B, C… or option 1, option 2…, or map them"
        }
        Some(false) => "no columns are mapped to the options",
        None => "it has no list of “choices”; map the options",
    })
}

/// Names the other texts that the model needs: a pair's second, and those that stand before the question.
/// Returns whether they are anything but one passage under its usual name.
pub(crate) fn texts(
    table: &Table,
    mapping: &mut Mapping,
    form: Form,
    question: &[usize],
    answer: usize,
) -> Result<bool, ReadError> {
    let (asked, taken) = (&table.columns[question[0]], taken(table, mapping)?);
    let spare = |rank: Rank| {
        let mut columns = table.ranked(rank);
        columns.retain(|column| !taken.contains(column) && !question.contains(column));
        columns
    };
    let is_usual = |column: &usize| table.columns[*column].role.is_some();
    let has_prose = |column: &usize| is_mostly(&table.columns[*column], is_prose);
    let is_new = |column: &usize| !repeats(table, *column, question[0], answer);
    let is_filled = |column: &usize| 2 * table.columns[*column].cells.filled().count() > table.places.len();
    let has_options = mapping.options.iter().any(|name| name != Mapping::NONE);
    let passages = spare(Role::as_passage);
    let usual_passage = passages.first().copied().filter(is_usual);
    let text = spare(Role::as_text).into_iter().find(is_usual).filter(|_| usual_passage.is_none());

    let mut pair = None;
    if mapping.pair.is_none() {
        // QNLI's question and sentence.
        let is_pair = form.has_classes() && matches!(asked.role, Some(Role::Question(_)));
        let second = text.filter(|_| is_pair && mapping.passage.is_none()).filter(is_new);
        pair = spare(Role::as_pair).into_iter().chain(second).find(is_filled);
        mapping.pair = pair.map(|column| table.columns[column].name.clone());
    }
    if mapping.passage.is_some() {
        return Ok(pair.is_some());
    }
    let mut before = spare(|role| (role == Role::Instruction).then_some(0));
    if matches!(asked.hint, Some(Role::Text(_))) {
        before.extend(spare(|role| (role == Role::Title).then_some(0)));
    }
    before.extend(passages.into_iter().filter(|column| is_usual(column) || has_prose(column)));
    before.extend(spare(Role::as_first).into_iter().filter(is_new));
    before.extend(spare(Role::as_input).into_iter().filter(is_new));
    before
        .extend(text.filter(|text| Some(*text) != pair && is_new(text) && (!has_options || has_prose(text))));
    // A name with a comma would be taken for two.
    let name = |&column: &usize| match &table.columns[column].name {
        name if name.contains(',') && before.len() > 1 => (column + 1).to_string(),
        name => name.clone(),
    };
    mapping.passage = (!before.is_empty()).then(|| Vec::from_iter(before.iter().map(name)).join(","));
    Ok(pair.is_some() || before != Vec::from_iter(usual_passage.or(text.filter(|_| !has_options))))
}

/// Whether a column says the question over again, as Alpaca's `text` does, with the answer.
fn repeats(table: &Table, column: usize, question: usize, answer: usize) -> bool {
    in_most_rows(table, question, |row, asked| {
        let (cell, answer) = (table.cell(row, column), table.cell(row, answer));
        cell.contains(asked) && (is_prose(asked) || answer.len() > 1 && cell.ends_with(answer))
    })
}

/// Whether most of the top cells that are filled in `column` pass a test, which also gets their row.
fn in_most_rows(table: &Table, column: usize, test: impl Fn(usize, &str) -> bool) -> bool {
    let cells = (0..table.places.len()).map(|row| (row, table.cell(row, column)));
    let sample = cells.filter(|(_, cell)| !cell.is_empty()).take(SAMPLE);
    2 * sample.clone().filter(|&(row, cell)| test(row, cell)).count() > sample.count()
}

/// The names of the columns that hold running text which is in no item, and that a model might need.
pub(crate) fn unseen(table: &Table, question: usize, is_used: impl Fn(usize) -> bool) -> Vec<String> {
    let is_unseen = |&index: &usize| {
        let column = &table.columns[index];
        let name = column.name.to_lowercase();
        let is_sentence = |cell: &str| !list::is_list(cell) && cell.split_whitespace().nth(5).is_some();
        !is_used(index)
            && !REMARKS.iter().any(|word| name.contains(word))
            && is_mostly(column, is_sentence)
            && !in_most_rows(table, index, |row, cell| table.cell(row, question).contains(cell))
    };
    (0..table.columns.len())
        .filter(is_unseen)
        .take(5)
        .map(|index| table.columns[index].name.clone())
        .collect()
}
