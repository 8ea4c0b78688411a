//! The words in the name of a label, a folder or a file.

/// The words of a name, in lower case. For example, `redLight_2` has "red" and "light".
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, next) in name.chars().zip(name.chars().skip(1).chain([' '])) {
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        if letter.is_lowercase() && next.is_uppercase() {
            spaced.push(' ');
        }
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
