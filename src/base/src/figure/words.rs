//! Texts whose words are shaded by a weight.

use serde::Serialize;

use super::draw::{SMALL, Sheet};
use super::node::{INK, Node, SERIES, SOFT};
use super::text::{width, wrap};
use crate::format::percent;

const SIZE: f64 = 13.0;
const LINE: f64 = 23.0;

/// Texts, one under another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Words {
    /// What it shows.
    pub title: String,
    /// What a positive weight means, and a negative one.
    pub keys: [String; 2],
    /// Each with its heading.
    pub texts: Vec<(String, Vec<Word>)>,
}

/// One word of [`Words`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Word {
    /// It has no spaces.
    pub text: String,
    /// Whether it starts a line.
    pub starts_line: bool,
    /// The largest in size is shaded most.
    pub weight: f64,
}

impl Words {
    pub(super) fn draw(&self, sheet: &mut Sheet) {
        let mut x = 0.0;
        for (key, paint) in self.keys.iter().zip(SERIES) {
            let [x, y] = sheet.key(key, &mut x);
            sheet.nodes.push(Node::bar([x - 9.0, y - 6.0], 18.0, 12.0, paint).with("opacity", "70%"));
        }
        // A floor, so that a text in which no word matters stays pale.
        let weights = self.texts.iter().flat_map(|(_, words)| words).map(|word| word.weight.abs());
        let largest = weights.fold(0.05, f64::max);
        for (heading, words) in &self.texts {
            sheet.y += 14.0;
            sheet.paragraph(heading, SMALL, SOFT);
            let mut x = 0.0;
            for Word { text, starts_line, weight } in words {
                let text = wrap(text, SIZE, sheet.width - 6.0, 1).concat();
                let wide = width(&text, SIZE) + 5.0;
                if x > 0.0 && (*starts_line || x + wide > sheet.width) {
                    (x, sheet.y) = (0.0, sheet.y + LINE);
                }
                let shade =
                    Node::bar([x, sheet.y + 3.0], wide, LINE - 3.0, SERIES[usize::from(*weight < 0.0)]);
                sheet.nodes.push(shade.with("opacity", &percent(0.7 * weight.abs() / largest)));
                sheet.nodes.push(Node::label(&text, [x + wide / 2.0, sheet.y + 13.0], SIZE, "middle", INK));
                x += wide + 1.5;
            }
            sheet.y += LINE;
        }
    }
}
