//! JSON Lines: ARC in AI2's layout and the Hub's, the Hub's MMLU, and what `brittle data` prints.

use brittle_core::data::MAX_ITEMS;
use brittle_core::format::quote;
use brittle_core::item::Item;
use serde_json::Value;

use super::{Place, ReadError};

pub(super) fn read(text: &str) -> Result<Vec<(Place, Item)>, ReadError> {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    if lines.clone().nth(MAX_ITEMS).is_some() {
        return Err(ReadError::TooMany);
    }
    let row = |(line, number)| {
        let place = Place { row: number, line: number };
        parse(line).map(|item| (place, item)).map_err(|cause| place.error(cause))
    };
    lines.map(row).collect()
}

fn parse(line: &str) -> Result<Item, String> {
    const ONE_A_LINE: &str = "the file must hold one JSON object on each line";
    let row: Value = serde_json::from_str(line).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        format!("it is not valid JSON ({cause}, at character {}); {ONE_A_LINE}", error.column())
    })?;
    if !row.is_object() {
        return Err(ONE_A_LINE.into());
    }
    // AI2 nests the stem and the choices in `question`.
    let holder = field(&row, &["question"]).filter(|question| question.is_object()).unwrap_or(&row);
    let question = text(field(holder, &["stem", "question", "question_stem"]), "question")?;
    let choices = field(holder, &["choices", "options"]).ok_or("it has no “choices”")?;
    let (options, labels) = match choices.as_array() {
        Some(list) if list.iter().all(Value::is_object) => {
            let each = |name| {
                list.iter()
                    .map(|choice| text(field(choice, &[name]), &format!("choices.{name}")))
                    .collect::<Result<Vec<_>, _>>()
            };
            (each("text")?, each("label")?)
        }
        Some(list) => {
            (texts(Some(choices), "choices")?, ('A'..='Z').take(list.len()).map(String::from).collect())
        }
        None => (
            texts(field(choices, &["text"]), "choices.text")?,
            texts(field(choices, &["label"]), "choices.label")?,
        ),
    };

    let key = field(&row, &["answerKey", "answer", "gold"]);
    let is_plain_list = choices.get(0).is_some_and(|choice| !choice.is_object());
    let gold = match key.and_then(Value::as_u64) {
        Some(index) if is_plain_list => usize::try_from(index).unwrap_or(usize::MAX),
        _ => look_up(&text(key, "answerKey")?, &labels, options.len())?,
    };
    Ok(Item {
        id: field(&row, &["id"]).map(|id| text(Some(id), "id")).transpose()?.unwrap_or_default(),
        long: field(&row, &["long"]).map(|long| texts(Some(long), "long")).transpose()?.unwrap_or_default(),
        question,
        options,
        gold,
        story: None,
    })
}

/// ARC labels some items 1 to 4 and others A to D, so a key only has meaning within its item.
fn look_up(key: &str, labels: &[String], options: usize) -> Result<usize, String> {
    if labels.len() != options {
        return Err(format!("it has {options} options but {} labels", labels.len()));
    }
    let mut matches = (0..labels.len()).filter(|&index| labels[index].eq_ignore_ascii_case(key));
    match (matches.next(), matches.next()) {
        (Some(index), None) => Ok(index),
        (Some(_), Some(_)) => Err(format!("two options have the label {}", quote(key))),
        (None, _) => {
            Err(format!("the answer {} is not among the labels {}", quote(key), quote(&labels.join(", "))))
        }
    }
}

/// The first of `names` that an object has, in any letter case. A null counts as absent.
fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let fields = object.as_object()?;
    let named = |name: &&str| {
        fields.iter().find(|(key, value)| key.trim().eq_ignore_ascii_case(name) && !value.is_null())
    };
    names.iter().find_map(named).map(|(_, value)| value)
}

fn text(value: Option<&Value>, name: &str) -> Result<String, String> {
    match value {
        Some(Value::String(text)) => Ok(text.trim().into()),
        Some(scalar @ (Value::Number(_) | Value::Bool(_))) => Ok(scalar.to_string()),
        Some(_) => Err(format!("“{name}” is not text")),
        None => Err(format!("it has no “{name}”")),
    }
}

fn texts(list: Option<&Value>, name: &str) -> Result<Vec<String>, String> {
    let list = list.and_then(Value::as_array).ok_or_else(|| format!("“{name}” is not a list"))?;
    list.iter().map(|value| text(Some(value), name)).collect()
}
