//! The likeness of texts by the words that they share.

use std::collections::BTreeMap;

use crate::lexicon::spaced_words;

/// Texts as unit vectors, in which a word weighs its count times `1 + ln((1 + n) / (1 + df))`,
/// where `df` of the `n` texts have it.
pub(crate) struct TfIdfIndex {
    /// For each word, the texts that have it and how often.
    words: BTreeMap<String, Vec<(usize, f64)>>,
    /// The length of each text's vector before scaling.
    norms: Vec<f64>,
}

impl TfIdfIndex {
    pub fn new<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let mut index = Self { words: BTreeMap::new(), norms: vec![0.0; texts.len()] };
        for (text_index, text) in texts.enumerate() {
            for (word, count) in counts(text) {
                index.words.entry(word).or_default().push((text_index, count));
            }
        }
        for postings in index.words.values() {
            let idf = index.idf(postings.len());
            for &(text_index, count) in postings {
                index.norms[text_index] += (count * idf) * (count * idf);
            }
        }
        index.norms.iter_mut().for_each(|norm| *norm = norm.sqrt());
        index
    }

    /// The cosine of `text` with each indexed text. Words that none of those has are ignored.
    pub fn cosines(&self, text: &str) -> Vec<f64> {
        let mut dots = vec![0.0; self.norms.len()];
        let mut squared_norm = 0.0;
        for (word, count) in counts(text) {
            let Some(postings) = self.words.get(&word) else { continue };
            let idf = self.idf(postings.len());
            squared_norm += (count * idf) * (count * idf);
            for &(text_index, count_in_text) in postings {
                dots[text_index] += (count * idf) * (count_in_text * idf);
            }
        }
        let cosine =
            |(dot, norm): (f64, &f64)| if dot > 0.0 { dot / (norm * squared_norm.sqrt()) } else { 0.0 };
        dots.into_iter().zip(&self.norms).map(cosine).collect()
    }

    fn idf(&self, texts_with_word: usize) -> f64 {
        1.0 + libm::log((1 + self.norms.len()) as f64 / (1 + texts_with_word) as f64)
    }
}

fn counts(text: &str) -> BTreeMap<String, f64> {
    let mut counts = BTreeMap::new();
    for word in spaced_words(text).split_whitespace() {
        *counts.entry(word.into()).or_default() += 1.0;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cosines_have_their_closed_form() {
        let index = TfIdfIndex::new(["red red fox", "Red hen.", "owl", "?"].into_iter());
        let red = 1.0 + (5.0_f64 / 3.0).ln();
        let rare = 1.0 + 2.5_f64.ln();
        let asked = red.hypot(rare);
        let expected = [
            (2.0 * red * red + rare * rare) / (asked * (2.0 * red).hypot(rare)),
            red * red / (asked * asked),
            0.0,
            0.0,
        ];
        let cosines = index.cosines("A red fox?");
        assert!((0..4).all(|i| (cosines[i] - expected[i]).abs() < 1e-12), "{cosines:?}");
        assert_eq!(index.cosines("unknown"), [0.0; 4]);
    }
}
