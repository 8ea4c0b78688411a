//! Texts whose words are shaded by a weight.

use serde::{Deserialize, Serialize};

use super::canvas::{Canvas, SMALL_FONT};
use super::node::{INK, Node, SERIES, SOFT};
use super::typeset::{width, wrap};
use crate::format::percent;

const WORD_FONT: f64 = 13.0;
const LINE_HEIGHT: f64 = 23.0;

/// Texts, one under another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Words {
    pub title: String,
    /// What a positive weight means, and a negative one.
    pub keys: [String; 2],
    /// Each text's heading and its words.
    pub texts: Vec<(String, Vec<Word>)>,
}

/// One word of [`Words`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    /// It has no spaces.
    pub text: String,
    /// Whether it starts a line.
    pub starts_line: bool,
    /// Its sign picks the colour, and its size the depth of the shade.
    pub weight: f64,
}

impl Words {
    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let mut x = 0.0;
        for (key, paint) in self.keys.iter().zip(SERIES) {
            let [x, y] = canvas.legend_entry(key, &mut x);
            canvas.nodes.push(Node::bar([x - 9.0, y - 6.0], 18.0, 12.0, paint).with("opacity", "70%"));
        }
        // A floor, so that a text in which no word matters stays pale.
        let weights = self.texts.iter().flat_map(|(_, words)| words).map(|word| word.weight.abs());
        let largest = weights.fold(0.05, f64::max);
        for (heading, words) in &self.texts {
            canvas.y += 14.0;
            canvas.paragraph(heading, SMALL_FONT, SOFT);
            let mut x = 0.0;
            for Word { text, starts_line, weight } in words {
                let text = wrap(text, WORD_FONT, canvas.width - 6.0, 1).concat();
                let word_width = width(&text, WORD_FONT) + 5.0;
                if x > 0.0 && (*starts_line || x + word_width > canvas.width) {
                    x = 0.0;
                    canvas.y += LINE_HEIGHT;
                }
                let shade = Node::bar(
                    [x, canvas.y + 3.0],
                    word_width,
                    LINE_HEIGHT - 3.0,
                    SERIES[usize::from(*weight < 0.0)],
                );
                canvas.nodes.push(shade.with("opacity", &percent(0.7 * weight.abs() / largest)));
                canvas.nodes.push(Node::label(
                    &text,
                    [x + word_width / 2.0, canvas.y + 13.0],
                    WORD_FONT,
                    "middle",
                    INK,
                ));
                x += word_width + 1.5;
            }
            canvas.y += LINE_HEIGHT;
        }
    }
}
