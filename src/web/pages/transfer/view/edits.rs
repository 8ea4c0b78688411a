//! Controls that edit the study, and the callbacks that they need.

use std::rc::Rc;

use brittle_transfer_spec::study::TransferStudy;
use brittle_ui::view::controls::{Number, Offer};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::Msg;

/// What a control does to the study with its value. An error is a sentence for the user.
type Change<T> = Rc<dyn Fn(&mut TransferStudy, T) -> Result<(), String>>;

/// It is generic only in the control's value, so that the page has few copies of it.
fn callback<T: Clone + 'static>(send: &Callback<Msg>, change: Change<T>) -> Callback<T> {
    send.reform(move |value: T| {
        let change = Rc::clone(&change);
        Msg::Edit(Rc::new(move |study| change(study, value.clone())))
    })
}

/// The callback of a control that makes a `change` with its value, which cannot fail.
pub fn edit<T: Clone + 'static>(
    send: &Callback<Msg>,
    change: impl Fn(&mut TransferStudy, T) + 'static,
) -> Callback<T> {
    let infallible = move |study: &mut TransferStudy, value| {
        change(study, value);
        Ok(())
    };
    callback(send, Rc::new(infallible))
}

/// One value of a list or a bar, which makes a `change` when it is chosen.
pub fn offer(
    send: &Callback<Msg>,
    label: &str,
    chosen: bool,
    change: impl Fn(&mut TransferStudy) + 'static,
) -> Offer {
    Offer { label: label.into(), chosen, choose: edit(send, move |study, ()| change(study)) }
}

/// A field for a whole number. Left empty, it keeps its value.
pub fn number_field(label: &'static str, value: u32, [min, max]: [u32; 2], on_number: Callback<u32>) -> Html {
    let on_change = on_number.reform(move |typed: Option<u32>| typed.unwrap_or(value));
    html! { <Number {label} value={Some(value)} {min} {max} placeholder="" {on_change} /> }
}

/// A line of text, which takes effect when it is left.
pub struct TextField {
    pub label: &'static str,
    pub placeholder: &'static str,
    pub value: String,
    /// Reads the text into the study.
    pub apply: fn(&mut TransferStudy, String) -> Result<(), String>,
}

impl TextField {
    pub fn view(self, send: &Callback<Msg>) -> Html {
        let Self { label, placeholder, value, apply } = self;
        html! { <Line {label} {placeholder} {value} on_text={callback(send, Rc::new(apply))} /> }
    }
}

#[derive(PartialEq, Properties)]
struct LineProps {
    label: &'static str,
    placeholder: &'static str,
    value: String,
    on_text: Callback<String>,
}

#[component]
fn Line(LineProps { label, placeholder, value, on_text }: &LineProps) -> Html {
    let node = use_node_ref();
    // Written only when it changes: a `value` attribute would undo typing at every render.
    use_effect_with((value.clone(), node.clone()), |(value, node)| {
        if let Some(input) = node.cast::<HtmlInputElement>() {
            input.set_value(value);
        }
    });
    let onchange = on_text.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <label class="field" data-control={*label}>
            <span>{ *label }</span>
            <input ref={node} spellcheck="false" placeholder={*placeholder} {onchange} />
        </label>
    }
}

/// Parses each entry of a list with semicolons between them.
pub fn parse_each<T>(text: &str, parse: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    text.split(';').filter(|entry| !entry.trim().is_empty()).map(parse).collect()
}

/// Removes an entry that the list has, or adds one that it lacks.
pub fn toggle(list: &mut Vec<String>, entry: &str) {
    match list.iter().position(|listed| listed == entry) {
        Some(index) => drop(list.remove(index)),
        None => list.push(entry.into()),
    }
}
