//! Finds where values lie in JSON without parsing them, which would take many times their size.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::Deserializer;

/// The span of the value that starts at `start`.
pub(super) fn value_at(text: &str, start: usize) -> serde_json::Result<Range<usize>> {
    let mut values = Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
    values.next().transpose()?;
    Ok(start..start + values.byte_offset())
}

/// The spans of a valid array's elements, or of a valid object's keys and values in turn.
pub(super) fn children(text: &str, parent: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut end = parent.start + 1;
    std::iter::from_fn(move || {
        let start = end
            + text.get(end..parent.end - 1)?.find(|c: char| !c.is_whitespace() && c != ',' && c != ':')?;
        value_at(text, start).ok().inspect(|span| end = span.end)
    })
}
