//! Options that carry their own letter, such as `A)42`. A prompt adds letters of its own, and a
//! perturbation that moves the options would show both.

use brittle_base::data::form::MAX_OPTIONS;
use brittle_text::item::{Item, letter};

/// `text` less its mark as the option at `index`: `B)`, `(b)`, `[B]`, `B.`, `B:`, `B -` or `2)`.
pub(crate) fn strip(text: &str, index: usize) -> Option<&str> {
    let letter = (index < MAX_OPTIONS).then(|| letter(index))?;
    let in_bracket = text.strip_prefix(['(', '[']);
    let start = in_bracket.unwrap_or(text);
    let by_letter = start.strip_prefix([letter, letter.to_ascii_lowercase()]);
    let after_mark = by_letter.or_else(|| start.strip_prefix(&(index + 1).to_string()))?;
    let after_mark = match (in_bracket, by_letter) {
        (Some(_), Some(_)) => after_mark.strip_prefix([')', ']']),
        (None, Some(_)) => {
            after_mark.strip_prefix([')', '.', ':', '）', '．', '、']).or(after_mark.strip_prefix(" - "))
        }
        // A space must follow, or 1.5 and (1)(2) would count as marked.
        (_, None) => after_mark.strip_prefix([')', '.']).filter(|after_mark| after_mark.starts_with(' ')),
    };
    after_mark.map(str::trim_start).filter(|after_mark| !after_mark.is_empty())
}

/// The options less their marks, if each has its own.
fn strip_all(options: &[String]) -> Option<Vec<String>> {
    let stripped = options.iter().enumerate().map(|(index, option)| strip(option, index).map(String::from));
    stripped.collect::<Option<Vec<_>>>().filter(|options| options.len() > 1)
}

/// Removes the marks, and returns whether there were any. `A. Lincoln` and `B. Franklin` are names, and
/// `A - B` is a formula, so marks without a bracket count only where they are the file's habit.
pub(crate) fn remove<'a>(items: impl Iterator<Item = &'a mut Item>) -> bool {
    let mut item_count = 0;
    let mut marked = Vec::new();
    for item in items {
        item_count += 1;
        if strip_all(&item.options).is_some() {
            marked.push(item);
        }
    }
    // A habit is a fifth of the items, and at least two of them.
    let is_habit = 5 * marked.len() >= item_count && marked.len() >= item_count.min(2);
    let has_bracket = |option: &String| option.chars().take(3).any(|c| c == ')');
    marked.retain(|item| is_habit || item.options.iter().all(has_bracket));
    for item in &mut marked {
        // AQuA has some letters twice.
        while let Some(options) = strip_all(&item.options) {
            item.options = options;
        }
    }
    !marked.is_empty()
}
