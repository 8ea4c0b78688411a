//! Scores one question of the user's own, under the experiment's perturbations.

use std::rc::Rc;

use brittle_core::experiment::Experiment;
use brittle_core::format::capitalize;
use brittle_core::item::{Item, MAX_OPTIONS, letter};
use brittle_core::plan::Plan;
use brittle_core::result::{BASELINE, ItemResult};
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::card::Card;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// A question to start from. It replaces the draft whenever `generation` changes.
    pub start: Option<Item>,
    pub generation: u32,
    pub experiment: Experiment,
    pub result: Option<Rc<ItemResult>>,
    pub enabled: bool,
    pub status: String,
    pub on_score: Callback<Item>,
}

fn example() -> Item {
    let options = ["a spoon", "an umbrella", "a pillow", "a candle"].map(String::from).into();
    Item {
        id: "own".into(),
        question: "What keeps you dry in the rain?".into(),
        options,
        gold: 1,
        ..Item::default()
    }
}

#[component]
pub fn Editor(props: &Props) -> Html {
    let draft = use_state(example);
    let question = use_node_ref();
    use_effect_with(props.generation, {
        let (draft, start, question) = (draft.setter(), props.start.clone(), question.clone());
        move |_| {
            if let (Some(start), Some(field)) = (start, question.cast::<HtmlTextAreaElement>()) {
                draft.set(start);
                field.focus().expect("a text area takes focus");
            }
        }
    });

    let option = |(index, text): (usize, &String)| {
        let name = format!("Option {}", letter(index));
        let oninput = change(&draft, move |item, event: InputEvent| {
            item.options[index] = event.target_unchecked_into::<HtmlInputElement>().value()
        });
        let remove = change(&draft, move |item, _| {
            item.options.remove(index);
            item.gold -= usize::from(item.gold >= index && item.gold > 0);
        });
        html! {
            <div class="option">
                <input type="radio" name="gold" aria-label={format!("{name} is correct")} checked={draft.gold == index} onchange={change(&draft, move |item, _| item.gold = index)} />
                <span class="letter" aria-hidden="true">{ letter(index) }</span>
                <input aria-label={name.clone()} value={text.clone()} {oninput} />
                <button type="button" class="quiet" aria-label={format!("Remove {name}")} disabled={draft.options.len() <= 2} onclick={remove}>{ "×" }</button>
            </div>
        }
    };
    let problem = draft.validate().err().map(|error| capitalize(&format!("{error}.")));
    let onsubmit = props.on_score.reform({
        let mut item = Item::clone(&draft);
        item.options.iter_mut().chain([&mut item.question]).for_each(|text| *text = text.trim().into());
        move |event: SubmitEvent| {
            event.prevent_default();
            item.clone()
        }
    });
    let oninput = change(&draft, |item, event: InputEvent| {
        item.question = event.target_unchecked_into::<HtmlTextAreaElement>().value()
    });
    html! {
        <section class="panel">
            <h2>{ "Try your own question" }</h2>
            <p class="help">{ "Mark the correct option. The question is scored as you wrote it, and under each change that you picked." }</p>
            <form class="editor" {onsubmit}>
                <textarea ref={question} aria-label="Question" rows="2" value={draft.question.clone()} {oninput} />
                { for draft.options.iter().enumerate().map(option) }
                <div class="actions">
                    <button class="primary" disabled={!props.enabled || problem.is_some()}>{ "Score it" }</button>
                    <button type="button" disabled={draft.options.len() >= MAX_OPTIONS} onclick={change(&draft, |item, _| item.options.push(String::new()))}>{ "Add an option" }</button>
                    <span class="help">{ problem.unwrap_or_else(|| props.status.clone()) }</span>
                </div>
            </form>
            <div class="own" aria-live="polite">
                { props.result.as_ref().and_then(|result| scored(&props.experiment, result)).unwrap_or_default() }
            </div>
        </section>
    }
}

/// A handler that changes the draft.
fn change<E: 'static>(draft: &UseStateHandle<Item>, edit: impl Fn(&mut Item, E) + 'static) -> Callback<E> {
    let draft = draft.clone();
    Callback::from(move |event| {
        let mut item = Item::clone(&draft);
        edit(&mut item, event);
        draft.set(item);
    })
}

fn scored(experiment: &Experiment, result: &ItemResult) -> Option<Html> {
    let plan = Plan::new(experiment.clone()).ok()?;
    let original = result.answers(BASELINE).map(|answers| &answers[0].query);
    let (mut cards, mut notes) = (Vec::new(), Vec::new());
    for (label, trial) in plan.labels().zip(&result.trials) {
        match &trial.outcome {
            Ok(answers) => {
                let original = original.unwrap_or(&answers[0].query);
                cards.push(
                    Card { title: label.into(), item: &result.item, original, on_edit: None }.scored(answers),
                );
            }
            Err(why) => notes.push(
                html! { <p class="note">{ format!("“{label}” is left out, because {}.", why.reason()) }</p> },
            ),
        }
    }
    Some(html! { <><div class="cards">{ for cards }</div>{ for notes }</> })
}
