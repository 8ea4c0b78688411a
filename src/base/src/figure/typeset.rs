//! Fits text without a font at hand, by the widths of DejaVu Sans, the widest font that draws it.

use super::printable;

/// The distance between lines, in font sizes.
pub(super) const LEADING: f64 = 1.25;

/// About the width of `text` at `size`, and seldom less.
pub(super) fn width(text: &str, size: f64) -> f64 {
    let em = |c: char| match c {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '’' | '/' => 0.32,
        'f' | 'r' | 't' | '(' | ')' | '-' => 0.41,
        'c' | 's' | 'z' | '“' | '”' => 0.54,
        'm' | 'M' | 'W' | '%' | '@' | '…' | '—' | '\u{1100}'.. => 1.0,
        'a'..='v' | 'x' | 'y' | '0'..='9' => 0.635,
        'A'..='Z' => 0.74,
        _ => 0.83,
    };
    text.chars().map(em).sum::<f64>() * size
}

/// `text` in at most `max_lines` lines of `max_width` pixels, broken between words where it can be. What does
/// not fit becomes an ellipsis.
pub(super) fn wrap(text: &str, size: f64, max_width: f64, max_lines: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in printable(text).split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line, size) + width(" ", size) + width(word, size) <= max_width => {
                line.push(' ')
            }
            _ => lines.push(String::new()),
        }
        for c in word.chars() {
            let last = lines.len() - 1;
            lines[last].push(c);
            if width(&lines[last], size) > max_width + 0.01 && lines[last].len() > c.len_utf8() {
                lines[last].pop();
                lines.push(c.into());
            }
            if lines.len() > max_lines {
                lines.truncate(max_lines);
                let line = &mut lines[max_lines - 1];
                while width(line, size) + size > max_width && line.pop().is_some() {}
                line.push('…');
                return lines;
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_between_words_then_inside_them_then_end() {
        assert_eq!(wrap("one two\nthree", 10.0, 45.0, 3), ["one two", "three"]);
        assert_eq!(wrap("東京東京東", 10.0, 30.0, 3), ["東京東", "京東"]);
        assert_eq!(wrap(&"東".repeat(99), 10.0, 30.0, 2), ["東東東", "東東…"]);
    }
}
