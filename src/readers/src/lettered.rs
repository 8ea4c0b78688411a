//! Options that carry their own letter, such as `A)42`. A prompt adds letters of its own, and a
//! perturbation that moves the options would show both.

use brittle_base::data::form::MAX_OPTIONS;
use brittle_text::item::{Item, letter};

/// `text` less its mark as the option at `index`: `B)`, `(b)`, `[B]`, `B.`, `B:`, `B -` or `2)`.
pub(crate) fn strip(text: &str, index: usize) -> Option<&str> {
    let letter = (index < MAX_OPTIONS).then(|| letter(index))?;
    let inner = text.strip_prefix(['(', '[']);
    let start = inner.unwrap_or(text);
    let by_letter = start.strip_prefix([letter, letter.to_ascii_lowercase()]);
    let rest = by_letter.or_else(|| start.strip_prefix(&(index + 1).to_string()))?;
    let rest = match (inner, by_letter) {
        (Some(_), Some(_)) => rest.strip_prefix([')', ']']),
        (None, Some(_)) => rest.strip_prefix([')', '.', ':', '）', '．', '、']).or(rest.strip_prefix(" - ")),
        // Without the space these are 1.5 and (1)(2).
        (_, None) => rest.strip_prefix([')', '.']).filter(|rest| rest.starts_with(' ')),
    };
    rest.map(str::trim_start).filter(|rest| !rest.is_empty())
}

/// The options less their marks, if each has its own.
fn strip_all(options: &[String]) -> Option<Vec<String>> {
    let stripped = options.iter().enumerate().map(|(index, option)| strip(option, index).map(String::from));
    stripped.collect::<Option<Vec<_>>>().filter(|options| options.len() > 1)
}

/// Removes the marks, and returns whether there were any. `A. Lincoln` and `B. Franklin` are names, and
/// `A - B` is a formula, so marks without a bracket count only where they are the file's habit.
pub(crate) fn remove<'a>(items: impl Iterator<Item = &'a mut Item>) -> bool {
    let (mut all, mut marked) = (0, Vec::new());
    for item in items {
        all += 1;
        marked.extend(strip_all(&item.options).is_some().then_some(item));
    }
    let is_habit = 5 * marked.len() >= all && marked.len() >= all.min(2);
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
