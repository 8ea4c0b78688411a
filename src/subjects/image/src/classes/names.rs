//! How the names of classes are compared and listed.

/// How many names a message lists before it counts the rest.
pub(super) const MAX_LISTED: usize = 5;

/// The first of a class's names, which have commas between them.
pub(super) fn first_name(names: &str) -> &str {
    names.split(',').next().unwrap_or_default().trim()
}

/// A name in lower case, without spaces and punctuation. A name that has nothing else is kept as it is.
pub(super) fn normalised(name: &str) -> String {
    let letters: String = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if letters.is_empty() { name.trim().into() } else { letters }
}

/// The [`normalised`] name without a plural's ending.
pub(super) fn singular(name: &str) -> String {
    let name = normalised(name);
    name.strip_suffix('s').unwrap_or(&name).into()
}

/// The [`singular`], with one spelling for the broad classes that go by several names.
pub(super) fn canonical(label: &str) -> String {
    match singular(label).as_str() {
        "plane" | "aeroplane" => "airplane".into(),
        "automobile" => "car".into(),
        other => other.into(),
    }
}

/// Such as `a, b or c`. A long list ends with a count of the rest.
pub(super) fn alternatives(mut names: Vec<String>) -> String {
    if names.len() > MAX_LISTED {
        let more = names.split_off(MAX_LISTED).len();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
}
