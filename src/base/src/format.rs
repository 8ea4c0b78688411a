//! Numbers as the page and the terminal write them.

use crate::stats::{ALPHA, is_clear};

/// A share as a whole percentage: `43%`.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// A share as a percentage that is whole only if the share is, so that it never seems to meet a threshold
/// that it misses: `60%`, `89.6%`, `89.96%`.
pub fn exact_percent(share: f64) -> String {
    let is_whole = |number: &str| number.parse::<f64>().is_ok_and(|number| number.fract() == 0.0);
    let mut written = (1..=3).map(|decimals| format!("{:.decimals$}", share * 100.0));
    written.find(|number| !is_whole(number)).map_or_else(|| percent(share), |number| number + "%")
}

/// A difference of shares in percentage points, with its sign: `+10.5`.
pub fn points(difference: f64) -> String {
    match format!("{:.1}", difference.abs() * 100.0) {
        size if size == "0.0" => size,
        size if difference < 0.0 => format!("−{size}"),
        size => format!("+{size}"),
    }
}

/// An interval whose ends are written by `end`: `38% to 52%`.
pub fn range([low, high]: [f64; 2], end: fn(f64) -> String) -> String {
    format!("{} to {}", end(low), end(high))
}

/// A number to at least three digits: `0.0123`, `4.56`, `7891`, `1.23e−7`.
pub fn significant(value: f64) -> String {
    let power = if value == 0.0 { 2.0 } else { libm::floor(libm::log10(value.abs())) };
    let decimals = (2.0 - power).max(0.0) as usize;
    let text =
        if (-3.0..6.0).contains(&power) { format!("{value:.decimals$}") } else { format!("{value:.2e}") };
    text.replace('-', "−")
}

/// A p-value to three decimals. One that is clear is never rounded up to 0.050.
pub fn p_value(p: f64) -> String {
    let p = if is_clear(p) { p.min(ALPHA - 0.001) } else { p };
    if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") }
}

/// A size in decimal megabytes.
pub fn megabytes(bytes: u64) -> String {
    let size = bytes as f64 / 1e6;
    if size < 10.0 { format!("{size:.1} MB") } else { format!("{size:.0} MB") }
}

/// A rough length of time: `40 s`, `3 min`.
pub fn duration(seconds: f64) -> String {
    if seconds < 90.0 { format!("{:.0} s", seconds.ceil()) } else { format!("{:.0} min", seconds / 60.0) }
}

/// A count with its noun: `1 question`, `2 questions`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Untrusted text, made short and free of control characters, for use inside a message.
pub fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    let start: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("“{start}{}”", if text.chars().count() > SHOWN { "…" } else { "" })
}

/// `text` with its first letter in upper case.
pub fn capitalize(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
