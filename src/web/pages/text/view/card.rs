//! One item under one condition: its text with the edit marked, and the model's preferences.

use brittle_base::data::form::Form;
use brittle_base::format::{count, percent, quote};
use brittle_text::item::{Item, letter};
use brittle_text::query::{Mode, PromptFrame, Query, Scoring};
use brittle_text::result::{Answer, all_right};
use brittle_text::written;
use yew::prelude::*;

use super::highlight;
use crate::state::Draft;

pub struct Card<'a> {
    pub title: String,
    /// The id of the item.
    pub item: &'a str,
    /// The unchanged query, against which edits are marked.
    pub original: &'a Query,
    /// Offers to put the question in the editor.
    pub on_edit: Option<&'a Callback<Draft>>,
}

impl Card<'_> {
    /// The card before the model has answered.
    pub fn unscored(&self, queries: &[Query]) -> Html {
        self.frame(
            queries.first(),
            Html::default(),
            queries.iter().map(|query| self.query(query, None)).collect(),
        )
    }

    pub fn scored(&self, answers: &[Answer]) -> Html {
        let (class, text) =
            if all_right(answers) { ("verdict right", "✓ right") } else { ("verdict wrong", "✗ wrong") };
        let body = answers.iter().map(|answer| self.query(&answer.query, Some(answer))).collect();
        let verdict = html! { if self.original.form.has_answer() { <span {class}>{ text }</span> } };
        self.frame(answers.first().map(|answer| &answer.query), verdict, body)
    }

    fn frame(&self, first: Option<&Query>, verdict: Html, body: Html) -> Html {
        // The editor holds only a question and its options, so for any other form it gets the original.
        let fits = |query: &&Query| {
            query.form == self.original.form && query.layout.is_plain() && !query.question.is_empty()
        };
        let query = first.filter(fits).unwrap_or(self.original);
        let edit = self.on_edit.filter(|_| query.form.has_answer()).map(|on_edit| {
            let Query { question, pair, options, gold, form, shots, max_tokens, .. } = query.clone();
            let item = Item { id: self.item.into(), question, pair, options, gold, form, shots, max_tokens, ..Item::default() };
            let draft = Draft { item, perturb: query == self.original };
            html! { <button class="quiet" data-control="Your own question" onclick={on_edit.reform(move |_| draft.clone())}>{ "Edit" }</button> }
        });
        html! {
            <article class="card">
                <header><h3>{ &self.title }</h3>{ verdict }{ edit.unwrap_or_default() }</header>
                { body }
            </article>
        }
    }

    fn query(&self, query: &Query, answer: Option<&Answer>) -> Html {
        let option = |(index, text): (usize, &String)| {
            let before = self.original.options.get(index).filter(|_| query.form == Form::Choice);
            let has_moved =
                before.is_some_and(|before| before != text) && self.original.options.contains(text);
            let (label, before) = (query.layout.label(index), before.filter(|_| !has_moved));
            let label = if has_moved || label != letter(index) {
                html! { <mark>{ label }</mark> }
            } else {
                html! { { label } }
            };
            let chosen = answer.is_some_and(|answer| answer.predicted == index);
            html! {
                <li class={classes!(chosen.then_some("chosen"))}>
                    if query.form == Form::Choice { <span class="letter">{ label }</span> }
                    <span class="text">
                        { highlight::changes(text, before.unwrap_or(text)) }
                        if index == query.gold && query.form.has_answer() { <span class="gold">{ "correct" }</span> }
                        if chosen { <span class="hidden">{ ", the model’s answer" }</span> }
                    </span>
                    if let Some(&probability) = answer.and_then(|answer| answer.probabilities.get(index)) {
                        <svg aria-hidden="true"><rect width={percent(probability)} height="100%" /></svg>
                        <span class="probability">{ percent(probability) }</span>
                    }
                </li>
            }
        };
        let added =
            |lines: &[String]| html! { for line in lines { <p class="question"><mark>{ line }</mark></p> } };
        html! {
            <>
                if !query.shots.is_empty() && answer.is_none() {
                    <details>
                        <summary>{ format!("After {}", count(query.shots.len(), "solved example")) }</summary>
                        for shot in &query.shots { <pre>{ format!("{} {}", shot.prompt, shot.answer) }</pre> }
                    </details>
                }
                { added(&query.layout.before) }
                <p class="question">{ highlight::changes(&query.question, &self.original.question) }</p>
                if let Some(pair) = &query.pair {
                    <p class="question pair">{ highlight::changes(pair, self.original.pair.as_deref().unwrap_or_default()) }</p>
                }
                <ol class="options">{ for query.options.iter().enumerate().map(option) }</ol>
                { added(&query.layout.after) }
                if query.layout.frame != PromptFrame::Lines { <pre>{ query.request(Scoring::Letter).prompt }</pre> }
                if let Some(text) = answer.and_then(|answer| answer.written.as_ref()) { { writing(query.form, text) } }
                if let Some(answer) = answer { { exact(answer) } }
            </>
        }
    }
}

fn writing(form: Form, text: &str) -> Html {
    let read = written::extract(form, text).map_or("no answer".into(), |found| quote(&found));
    html! {
        <>
            <p class="help">{ format!("The model wrote this, which is read as {read}:") }</p>
            <pre class="written" tabindex="0">{ text.trim() }</pre>
        </>
    }
}

fn exact(answer: &Answer) -> Html {
    let step = |Answer { request, loglikelihoods, written, .. }: &Answer| {
        let scores = request
            .continuations
            .iter()
            .zip(loglikelihoods)
            .map(|(text, score)| format!("\n{score:9.3}  \"{text}\""));
        let reply = written.clone().unwrap_or_else(|| format!("\n{}", scores.collect::<String>()));
        let pair = request.pair.as_ref().map(|second| format!("\n{second}"));
        html! { <pre>{ &request.prompt }{ pair }{ reply }</pre> }
    };
    let title = match answer.own()[0].request.mode {
        Mode::Score => "Exact prompt and log-likelihoods",
        Mode::Classify => "Exact text and logits",
        Mode::Write { .. } => "Exact prompt and reply",
    };
    html! { <details><summary>{ title }</summary>{ for answer.own().iter().map(step) }</details> }
}
