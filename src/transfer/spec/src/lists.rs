//! Lists as users type them.

/// The entries of a list with commas between them, trimmed and without the empty ones.
pub fn list(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(String::from).collect()
}
