//! The first rows of the last data file, where the user corrects how its columns are read.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::{AnswerStyle, Mapping, Preview};
use brittle_base::format::quote;
use brittle_ui::view::controls::{Offer, button, select};
use brittle_ui::view::manual::manual_link;
use brittle_ui::view::notes::{help, warning};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{DataMessage, Intake, Page};

/// A field of a mapping that names one column.
struct Role {
    label: &'static str,
    field: fn(&mut Mapping) -> &mut Option<String>,
    /// Whether a file can do without such a column.
    is_optional: bool,
}

const ROLES: [Role; 5] = [
    Role { label: "Question column", field: |mapping| &mut mapping.question, is_optional: false },
    Role { label: "Answer column", field: |mapping| &mut mapping.answer, is_optional: false },
    Role { label: "Passage column", field: |mapping| &mut mapping.passage, is_optional: true },
    Role { label: "Pair’s second text", field: |mapping| &mut mapping.pair, is_optional: true },
    Role { label: "Id column", field: |mapping| &mut mapping.id, is_optional: true },
];

pub fn view(page: &Page) -> Html {
    let is_in_use = |intake: &&Intake| intake.error.is_some() || intake.gave(&page.experiment.data);
    let intake = page.subject.intakes.last.as_ref().filter(is_in_use);
    let Some(Intake { mapping, preview: Some((name, preview)), error, .. }) = intake else {
        return Html::default();
    };
    let controls = Controls { given: mapping, preview, on_data: &page.subject.on_data };
    // While the file is read again it is only busy, since disabling a control takes the focus from it.
    let busy = page.services.task.is_some().to_string();
    let unnoticed_error = error.as_deref().filter(|_| page.services.notice.is_none());
    let disabled = page.runner.is_running();
    html! {
        <section class="panel beside">
            <details open={page.shown_run().is_none() || error.is_some()}>
                <summary><h2>{ format!("How {name} is read") }</h2></summary>
                <fieldset class="mapping" aria-label="Column mapping" {disabled} aria-busy={busy}>
                    <div class="roles">
                        { controls.shape() }
                        { for ROLES.iter().map(|role| controls.role(role)) }
                        { controls.answer_style(error.is_some()) }
                        { controls.classes() }
                    </div>
                    { unnoticed_error.map(warning).unwrap_or_default() }
                    { controls.rows() }
                    <div class="actions">
                        { button("Detect again", controls.read(Mapping::default())) }
                        <span class="help">
                            { "A link keeps your corrections." }
                            { manual_link("reference/data#mapping") }
                        </span>
                    </div>
                </fieldset>
            </details>
        </section>
    }
}

struct Controls<'a> {
    /// What the user has set. The preview's mapping also has what was detected.
    given: &'a Mapping,
    preview: &'a Preview,
    on_data: &'a Callback<DataMessage>,
}

impl Controls<'_> {
    /// Reads the file again with this mapping, whenever it is called.
    fn read(&self, mapping: Mapping) -> Callback<()> {
        self.on_data.reform(move |()| DataMessage::Map(mapping.clone()))
    }

    fn offer(&self, label: &str, chosen: bool, change: impl FnOnce(&mut Mapping)) -> Offer {
        let mut mapping = self.given.clone();
        change(&mut mapping);
        Offer { label: label.into(), chosen, choose: self.read(mapping) }
    }

    /// The sheet, the header and the form. The first two rename the columns, so they start afresh.
    fn shape(&self) -> Html {
        let Preview { sheets, mapping: used, .. } = self.preview;
        let by_sheet = sheets.iter().map(|name| {
            let fresh = Mapping { sheet: Some(name.clone()), ..Mapping::default() };
            self.offer(name, used.sheet.as_ref() == Some(name), |mapping| *mapping = fresh)
        });
        let headers = [(true, "is a header"), (false, "is data")].map(|(header, label)| {
            let fresh =
                Mapping { header: Some(header), sheet: self.given.sheet.clone(), ..Mapping::default() };
            self.offer(label, used.header == Some(header), |mapping| *mapping = fresh)
        });
        let forms = Mapping::FORMS.map(|(form, _, label)| {
            self.offer(label, used.form == Some(form), |mapping| {
                mapping.form = Some(form);
                mapping.classes.clear();
                mapping.answers = None;
            })
        });
        html! {
            <>
                if sheets.len() > 1 { { select("Sheet", by_sheet) } }
                if used.header.is_some() { { select("The first row", headers) } }
                { select("Asked as", forms) }
            </>
        }
    }

    fn role(&self, role: &Role) -> Html {
        let Preview { mapping, columns, .. } = self.preview;
        let used = (role.field)(&mut mapping.clone()).take().unwrap_or(Mapping::NONE.into());
        let offer = |label: &str, column: &str| {
            self.offer(label, used == column, |mapping| *(role.field)(mapping) = Some(column.into()))
        };
        let mut offers = Vec::new();
        if role.is_optional {
            offers.push(offer("none", Mapping::NONE));
        }
        offers.extend(columns.iter().map(|column| offer(column, column)));
        // A passage may be made of several columns.
        if used != Mapping::NONE && !columns.contains(&used) {
            offers.push(offer(&used, &used));
        }
        select(role.label, offers)
    }

    /// How the answers name their options, where that was worked out or could not be.
    fn answer_style(&self, has_error: bool) -> Html {
        let used = &self.preview.mapping;
        let styles = AnswerStyle::ALL.map(|style| {
            self.offer(style.label(), used.answers == Some(style), |mapping| mapping.answers = Some(style))
        });
        html! {
            if used.answers.is_some() || has_error && !used.options.is_empty() {
                <div class="wide">{ select("An answer is", styles) }</div>
            }
        }
    }

    fn classes(&self) -> Html {
        let Preview { mapping: used, labels, .. } = self.preview;
        if !used.form.is_some_and(Form::has_classes) {
            return Html::default();
        }
        let given = self.given.clone();
        let on_names =
            self.on_data.reform(move |classes| DataMessage::Map(Mapping { classes, ..given.clone() }));
        let reversed =
            Mapping { classes: used.classes.iter().rev().cloned().collect(), ..self.given.clone() };
        let on_reverse = self.read(reversed).reform(drop);
        let reading = |(label, entry): (&String, &String)| {
            let name = entry.strip_prefix(&format!("{label}:")).unwrap_or(entry);
            format!("{} as {}", quote(label), quote(name))
        };
        let advice = if labels.is_empty() || *labels == used.classes {
            "Put commas between the names, or write each as label:name.".into()
        } else {
            let readings: Vec<_> = labels.iter().zip(&used.classes).map(reading).collect();
            format!("The file’s labels are read so: {}.", readings.join(", "))
        };
        html! {
            <div class="wide classes">
                <ClassNames names={used.classes.join(", ")} {on_names} />
                <button disabled={used.classes.is_empty()} onclick={on_reverse}>{ "Reverse" }</button>
                { help(&advice) }
            </div>
        }
    }

    fn rows(&self) -> Html {
        let Preview { columns, rows, .. } = self.preview;
        html! {
            <div class="rows" tabindex="0">
                <table>
                    <thead><tr>for name in columns { { self.heading(name) } }</tr></thead>
                    <tbody>for row in rows { <tr>for cell in row { <td>{ cell }</td> }</tr> }</tbody>
                </table>
            </div>
        }
    }

    /// A column's name, with a checkbox that says whether it holds options.
    fn heading(&self, name: &String) -> Html {
        let Preview { columns, mapping: used, .. } = self.preview;
        // The preview lags behind a tick until the file has been read again.
        let ticked = if self.given.options.is_empty() { &used.options } else { &self.given.options };
        let is_ticked_after_toggle = |column: &&String| ticked.contains(column) != (*column == name);
        let mut options: Vec<_> = columns.iter().filter(is_ticked_after_toggle).cloned().collect();
        // An empty list would have the options detected again.
        if options.is_empty() {
            options.push(Mapping::NONE.into());
        }
        let onchange = self.read(Mapping { options, ..self.given.clone() }).reform(drop);
        let checked = ticked.contains(name);
        let spoken = format!("{name} holds options");
        html! {
            <th scope="col">
                { name }
                if used.form.is_none_or(|form| form.is_choice()) {
                    <label class="check">
                        <input type="checkbox" aria-label={spoken} {checked} {onchange} />
                        { "option" }
                    </label>
                }
            </th>
        }
    }
}

#[derive(PartialEq, Properties)]
struct ClassNamesProps {
    names: String,
    on_names: Callback<Vec<String>>,
}

#[component]
fn ClassNames(props: &ClassNamesProps) -> Html {
    let node = use_node_ref();
    // Written only when they change: a `value` attribute would undo typing at every render.
    use_effect_with((props.names.clone(), node.clone()), |(names, node)| {
        if let Some(input) = node.cast::<HtmlInputElement>() {
            input.set_value(names);
        }
    });
    let onchange = props.on_names.reform(|event: Event| {
        let text = event.target_unchecked_into::<HtmlInputElement>().value();
        text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
    });
    html! {
        <label class="field">
            <span>{ "Class names, in the labels’ order" }</span>
            <input ref={node} placeholder="negative, positive" {onchange} />
        </label>
    }
}
