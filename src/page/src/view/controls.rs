//! Form controls that the settings and the editor share.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

/// One value that a control offers.
pub struct Offer {
    pub label: String,
    pub chosen: bool,
    pub choose: Callback<()>,
}

#[derive(PartialEq, Properties)]
struct SelectProps {
    label: &'static str,
    options: Vec<String>,
    chosen: Option<usize>,
    on_choose: Callback<usize>,
}

#[component]
fn Select(props: &SelectProps) -> Html {
    let node = use_node_ref();
    // Once a user has touched a select, its options' `selected` attributes no longer move it.
    use_effect({
        let (node, index) = (node.clone(), props.chosen.map_or(-1, |index| index as i32));
        move || {
            node.cast::<HtmlSelectElement>().into_iter().for_each(|select| select.set_selected_index(index))
        }
    });
    let onchange = props
        .on_choose
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize);
    html! {
        <label class="field">
            <span>{ props.label }</span>
            <select ref={node} aria-label={props.label} {onchange}>
                for option in &props.options { <option>{ option }</option> }
            </select>
        </label>
    }
}

pub fn select(label: &'static str, offers: impl IntoIterator<Item = Offer>) -> Html {
    let offers: Vec<Offer> = offers.into_iter().collect();
    let options: Vec<_> = offers.iter().map(|offer| offer.label.clone()).collect();
    let chosen = offers.iter().position(|offer| offer.chosen);
    let on_choose = Callback::from(move |index: usize| offers[index].choose.emit(()));
    html! { <Select {label} {options} {chosen} {on_choose} /> }
}

/// Radio buttons drawn as one bar.
pub fn segments(label: &'static str, offers: impl IntoIterator<Item = Offer>) -> Html {
    html! {
        <div class="segments" role="radiogroup" aria-label={label}>
            for offer in offers {
                <label class="overlaid">
                    <input type="radio" name={label} checked={offer.chosen} onchange={offer.choose.reform(drop)} />
                    <span>{ offer.label }</span>
                </label>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct NumberProps {
    pub label: &'static str,
    pub value: Option<u32>,
    pub min: u32,
    pub placeholder: &'static str,
    pub on_change: Callback<Option<u32>>,
}

/// A whole number of at least `min`, or nothing. Any other entry becomes the nearest such number.
#[component]
pub fn Number(props: &NumberProps) -> Html {
    let NumberProps { label, value, min, placeholder, .. } = *props;
    let written = |number: Option<u32>| number.map(|number| number.to_string()).unwrap_or_default();
    let node = use_node_ref();
    // Written only when it changes: a `value` attribute would undo typing at every render.
    use_effect_with((value, node.clone()), move |(value, node)| {
        if let Some(input) = node.cast::<HtmlInputElement>() {
            input.set_value(&written(*value));
        }
    });
    let onchange = props.on_change.reform(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let number = Some(input.value_as_number())
            .filter(|number| !number.is_nan())
            .map(|number| min.max(number.round() as u32));
        input.set_value(&written(number));
        number
    });
    html! {
        <label class="field">
            <span>{ label }</span>
            <input ref={node} type="number" min={min.to_string()} max={u32::MAX.to_string()} {placeholder} {onchange} />
        </label>
    }
}

pub fn button(label: &str, on_press: Callback<()>) -> Html {
    html! { <button onclick={on_press.reform(drop)}>{ label }</button> }
}

/// A button that chooses a data file.
pub fn file_button(label: &'static str, on_file: Callback<gloo::file::File>) -> Html {
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            on_file.emit(file.into());
        }
        // So that the same file can be chosen again once it is mended.
        input.set_value("");
    };
    html! {
        <label class="button overlaid">
            { label }
            <input type="file" accept=".csv,.tsv,.txt,.jsonl,.ndjson,.json" {onchange} />
        </label>
    }
}
