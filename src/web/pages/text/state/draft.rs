//! The question in the editor.

use brittle_text::item::Item;

#[derive(Clone, PartialEq)]
pub struct Draft {
    pub item: Item,
    /// Whether it is also scored under the experiment's perturbations.
    pub perturb: bool,
}

impl Default for Draft {
    fn default() -> Self {
        let options = ["a spoon", "an umbrella", "a pillow", "a candle"].map(String::from).into();
        let question = "What keeps you dry in the rain?".into();
        Self { item: Item { id: "own".into(), question, options, gold: 1, ..Item::default() }, perturb: true }
    }
}

impl Draft {
    /// One to start from, of the form that `items` have.
    pub fn like(items: &[Item]) -> Self {
        let item = items.first().filter(|item| !item.form.is_choice() && item.form.has_answer());
        item.map_or_else(Self::default, |item| Self { item: item.clone(), perturb: true })
    }

    /// The item to score: trimmed, and with its noun slots only while the text is still theirs.
    pub fn finished(&self) -> Item {
        let mut item = self.item.clone();
        for text in
            item.options.iter_mut().chain(&mut item.long).chain(&mut item.pair).chain([&mut item.question])
        {
            *text = text.trim().into();
        }
        item.story.take_if(|story| story.render() != (item.question.clone(), item.options.clone()));
        item
    }
}
