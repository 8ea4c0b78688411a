//! Scores one question of the user's own, under the experiment's perturbations.

use brittle_base::data::form::MAX_OPTIONS;
use brittle_base::format::capitalize;
use brittle_eval::condition::BASELINE;
use brittle_text::TextExperiment;
use brittle_text::item::letter;
use brittle_text::plan::TextPlan;
use brittle_text::result::ItemResult;
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::html::Scope;
use yew::prelude::*;

use super::card::Card;
use super::{probes, status};
use crate::app::{App, Msg};
use crate::state::Draft;

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let Draft { item, perturb } = &app.draft;
    let experiment = app.shown();
    let mismatch = || app.model(&experiment)?.card.check(&experiment, std::slice::from_ref(item)).err();
    let problem = item.validate().err().map(|error| capitalize(&format!("{error}.")));
    let problem = problem.or_else(|| mismatch().map(|why| why.to_string()));
    let has_model = app.usable_model(&experiment, &[]).is_some();
    let onsubmit = link.callback(|event: SubmitEvent| {
        event.prevent_default();
        Msg::ScoreDraft
    });
    let oninput = change(app, link, |draft, event: InputEvent| {
        draft.item.question = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        draft.item.worked = None;
    });
    let write_pair = change(app, link, |draft, event: InputEvent| {
        draft.item.pair = Some(event.target_unchecked_into::<HtmlTextAreaElement>().value());
    });
    let add = change(app, link, |Draft { item, .. }, _| {
        item.options.push(String::new());
        if !item.long.is_empty() {
            item.long.push(String::new());
        }
    });
    let result = app.draft_result.as_ref().and_then(|result| scored(&experiment, result));
    let (weighs, words) = (app.weighs_words, app.words.panels().into_iter().flatten().flatten());
    html! {
        <section class="panel" data-control="Your own question">
            <h2>{ "Try your own question" }</h2>
            <p class="help">{ "Write a question, give its correct answer, and see what the model makes of it." }</p>
            <form class="editor" {onsubmit}>
                <textarea ref={&app.draft_field} aria-label="Question" rows="2" value={item.question.clone()} {oninput} />
                if let Some(pair) = item.pair.clone() {
                    <textarea aria-label="Second text" rows="2" value={pair} oninput={write_pair} />
                }
                for index in 0..item.options.len() { { option(app, link, index) } }
                <label class="check">
                    <input type="checkbox" checked={*perturb} onchange={change(app, link, |draft, _| draft.perturb ^= true)} />
                    { "Also score it under the changes that I picked" }
                </label>
                if !item.form.is_written() {
                    <label class="check">
                        <input type="checkbox" checked={weighs} onchange={link.callback(move |_| Msg::WeighWords(!weighs))} />
                        { "Also find the words that mattered" }
                    </label>
                }
                <div class="actions">
                    // Only marked as disabled while it scores, so that it keeps the keyboard's focus.
                    <button class="primary" disabled={!has_model || problem.is_some()} aria-disabled={app.runner.is_asking().then_some("true")}>{ "Score it" }</button>
                    if !item.form.is_written() {
                        <button type="button" disabled={item.options.len() >= MAX_OPTIONS} onclick={add}>{ "Add an option" }</button>
                    }
                    <span class="help">{ problem.unwrap_or_else(|| status::of_question(app)) }</span>
                </div>
            </form>
            <div class="own" aria-live="polite">{ result.unwrap_or_default() }</div>
            for panel in words { { probes::panel(&app.words, panel, &Html::default()) } }
        </section>
    }
}

fn option(app: &App, link: &Scope<App>, index: usize) -> Html {
    let item = &app.draft.item;
    let name = format!("Option {}", letter(index));
    let typed = |event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value();
    let mark = change(app, link, move |draft, _| draft.item.gold = index);
    let write = change(app, link, move |draft, event| draft.item.options[index] = typed(event));
    let write_long = change(app, link, move |draft, event| draft.item.long[index] = typed(event));
    let remove = change(app, link, move |Draft { item, .. }, _| {
        item.options.remove(index);
        if !item.long.is_empty() {
            item.long.remove(index);
        }
        item.gold -= usize::from(item.gold > index);
    });
    if item.form.is_written() {
        return html! { <label class="field"><span>{ "Correct answer" }</span><input value={item.options[index].clone()} oninput={write} /></label> };
    }
    let must_stay = item.options.len() <= 2 || item.gold == index;
    html! {
        <div class="option">
            <input type="radio" name="gold" aria-label={format!("{name} is correct")} checked={item.gold == index} onchange={mark} />
            <span class="letter" aria-hidden="true">{ letter(index) }</span>
            <div class="forms">
                <input aria-label={name.clone()} value={item.options[index].clone()} oninput={write} />
                if let Some(long) = item.long.get(index) {
                    <input aria-label={format!("{name}, paraphrased")} placeholder="its paraphrase" value={long.clone()} oninput={write_long} />
                }
            </div>
            <button type="button" class="quiet" aria-label={format!("Remove {name}")} disabled={must_stay} onclick={remove}>{ "×" }</button>
        </div>
    }
}

/// A handler that changes the draft.
fn change<E: 'static>(app: &App, link: &Scope<App>, edit: impl Fn(&mut Draft, E) + 'static) -> Callback<E> {
    let draft = app.draft.clone();
    link.callback(move |event| {
        let mut draft = draft.clone();
        edit(&mut draft, event);
        Msg::Draft(draft)
    })
}

fn scored(experiment: &TextExperiment, result: &ItemResult) -> Option<Html> {
    let plan = TextPlan::new(experiment.clone()).ok()?;
    let original = result.answers(BASELINE).map(|answers| &answers[0].query);
    let (mut cards, mut notes) = (Vec::new(), Vec::new());
    for (label, trial) in ["As written".into()].into_iter().chain(plan.labels().skip(1)).zip(&result.trials) {
        match &trial.outcome {
            Ok(answers) => {
                let original = original.unwrap_or(&answers[0].query);
                cards
                    .push(Card { title: label, item: &result.item, original, on_edit: None }.scored(answers));
            }
            Err(why) => notes.push(
                html! { <p class="note">{ format!("“{label}” is left out, because {}.", why.reason()) }</p> },
            ),
        }
    }
    Some(html! { <><div class="cards">{ for cards }</div>{ for notes }</> })
}
