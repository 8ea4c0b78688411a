//! Sample items of every form, and shortcuts for perturbing them.

use std::sync::LazyLock;

use brittle_base::data::form::Form;
use brittle_text::data::Builtin;
use brittle_text::item::{Item, Shot};
use brittle_text::query::{Query, Scoring};
use brittle_text::result::LeftOut;

use crate::support::{formed, plan};

/// The built-in stories, generated once.
pub static STORIES: LazyLock<Vec<Item>> = LazyLock::new(|| Builtin::STORIES.items());

/// The first query under the first condition.
pub fn first_query(perturbation: &str, item: &Item) -> Result<Query, LeftOut> {
    let plan = plan(&[perturbation]);
    let step = plan.steps().next().unwrap();
    Ok(step.queries(item, plan.experiment().seed, Scoring::Letter)?.remove(0))
}

/// Copies of an item that draw different choices.
pub fn redrawn(item: &Item) -> impl Iterator<Item = Item> {
    (0..30).map(|id| Item { id: id.to_string(), ..item.clone() })
}

/// A word problem with a worked solution.
pub fn problem(question: &str, working: &str, answer: &str) -> Item {
    Item { worked: Some(format!("{working}\n#### {answer}")), ..formed(Form::Number, question, &[answer]) }
}

/// The whole numbers in a text.
pub fn numbers_in(text: &str) -> Vec<i64> {
    text.replace(',', "").split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok()).collect()
}

/// A word problem whose answer is `(a * b - c) / 2` for its three numbers.
pub fn crates() -> Item {
    problem(
        "Maria bought 14 crates of 30 apples. She sells 100 apples and gives half of the rest to Tom. How \
         many apples does Tom get?",
        "She has 14*30=<<14*30=420>>420.\nThen <<420-100=320>>320 remain.\nTom gets <<320/2=160>>160.",
        "160",
    )
}

pub fn review() -> Item {
    formed(Form::Label, "a famous cast , but the story is difficult to love .", &["negative", "positive"])
}

pub fn command() -> Item {
    formed(Form::Text, "jump around left twice after walk", &["WALK LTURN JUMP"])
}

pub fn list_task() -> Item {
    let shot = Shot { prompt: "Question: What is the largest of 4, 9?\nAnswer:".into(), answer: "9".into() };
    Item { shots: vec![shot], ..formed(Form::Number, "What is the largest of 7, 2?", &["7"]) }
}

/// Items of every form but multiple choice.
pub fn other_forms() -> Vec<Item> {
    vec![
        crates(),
        review(),
        command(),
        list_task(),
        formed(Form::Number, "If 2x + 1 = 9, what is x?", &["4"]),
        formed(Form::Text, "Which animal usually chases those mice, the cat or the hen?", &["the cat"]),
        formed(
            Form::Reply,
            "Owls usually hunt at night.\nDo owls hunt in the dark? Say yes or no.",
            &["yes", "no"],
        ),
        formed(
            Form::Pick,
            "Choose one of these colours at random: red, tan or blue.",
            &["red", "tan", "blue"],
        ),
    ]
}
