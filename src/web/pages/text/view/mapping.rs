//! The top of the last data file, where the user corrects how its columns are read.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::{AnswerStyle, Mapping, Preview};
use brittle_base::format::quote;
use web_sys::HtmlInputElement;
use yew::html::Scope;
use yew::prelude::*;

use super::controls::{Offer, select};
use crate::app::{App, FileMsg, Msg};
use crate::state::Intake;

/// A field of a mapping that names one column.
type Role = fn(&mut Mapping) -> &mut Option<String>;

/// Each with its label, and whether a file can do without it.
const ROLES: [(&str, Role, bool); 5] = [
    ("Question column", |mapping| &mut mapping.question, false),
    ("Answer column", |mapping| &mut mapping.answer, false),
    ("Passage column", |mapping| &mut mapping.passage, true),
    ("Pair’s second text", |mapping| &mut mapping.pair, true),
    ("Id column", |mapping| &mut mapping.id, true),
];

pub fn view(app: &App, link: &Scope<App>, is_wanted: bool) -> Html {
    let is_in_use = |intake: &&Intake| intake.error.is_some() || intake.gave(&app.setup.experiment.data);
    let Some(Intake { mapping, preview: Some((name, preview)), error, .. }) =
        app.intake.as_ref().filter(is_in_use)
    else {
        return Html::default();
    };
    let panel = Panel { given: mapping, preview, link };
    html! {
        <section class="panel beside">
            <details open={is_wanted || error.is_some()}>
                <summary><h2>{ format!("How {name} is read") }</h2></summary>
                // While the file is read again it is only busy: disabling a control takes the keyboard's focus from it.
                <fieldset class="mapping" aria-label="Column mapping" disabled={app.runner.is_running()} aria-busy={app.desk.errand.is_some().to_string()}>
                    <div class="roles">
                        { panel.shape() }
                        { for ROLES.map(|role| panel.role(role)) }
                        { panel.answers(error.is_some()) }
                        { panel.classes() }
                    </div>
                    if let Some(error) = error.as_ref().filter(|_| app.desk.notice.is_none()) { <p class="note warning">{ error }</p> }
                    { panel.rows() }
                    <div class="actions">
                        <button onclick={panel.read(Mapping::default()).reform(drop)}>{ "Detect again" }</button>
                        <span class="help">{ "A link keeps your corrections." }</span>
                    </div>
                </fieldset>
            </details>
        </section>
    }
}

struct Panel<'a> {
    /// What the user has set; the preview also has what was detected.
    given: &'a Mapping,
    preview: &'a Preview,
    link: &'a Scope<App>,
}

impl Panel<'_> {
    fn read(&self, mapping: Mapping) -> Callback<()> {
        self.link.callback(move |()| Msg::File(FileMsg::Map(mapping.clone())))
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
                (mapping.classes, mapping.answers) = (Vec::new(), None);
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

    fn role(&self, (label, role, is_optional): (&'static str, Role, bool)) -> Html {
        let used = role(&mut self.preview.mapping.clone()).take().unwrap_or(Mapping::NONE.into());
        // A passage may be made of several columns.
        let several =
            Some(&used).filter(|used| *used != Mapping::NONE && !self.preview.columns.contains(used));
        let columns = self.preview.columns.iter().chain(several).map(|name| (&name[..], &name[..]));
        let offers = is_optional.then_some(("none", Mapping::NONE)).into_iter().chain(columns);
        select(
            label,
            offers.map(|(text, name)| {
                self.offer(text, used == name, |mapping| *role(mapping) = Some(name.into()))
            }),
        )
    }

    /// How the answers name their options, where that was worked out or could not be.
    fn answers(&self, has_error: bool) -> Html {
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
        let given = self.given.clone();
        let on_names =
            self.link.callback(move |classes| Msg::File(FileMsg::Map(Mapping { classes, ..given.clone() })));
        let reversed = Vec::from_iter(used.classes.iter().rev().cloned());
        let matches = labels.iter().zip(&used.classes).map(|(label, entry)| {
            let name = entry.strip_prefix(&format!("{label}:")).unwrap_or(entry);
            format!("{} as {}", quote(label), quote(name))
        });
        let help = if labels.is_empty() || *labels == used.classes {
            "Put commas between the names, or write each as label:name.".into()
        } else {
            format!("The file’s labels are read so: {}.", Vec::from_iter(matches).join(", "))
        };
        html! {
            if used.form.is_some_and(Form::has_classes) {
                <div class="wide classes">
                    <ClassNames names={used.classes.join(", ")} on_names={on_names.clone()} />
                    <button disabled={reversed.is_empty()} onclick={on_names.reform(move |_| reversed.clone())}>{ "Reverse" }</button>
                    <p class="help">{ help }</p>
                </div>
            }
        }
    }

    fn rows(&self) -> Html {
        let Preview { columns, rows, mapping: used, .. } = self.preview;
        // The preview lags behind a tick until the file has been read again.
        let ticked = if self.given.options.is_empty() { &used.options } else { &self.given.options };
        let heading = |name: &String| {
            let is_option = |column: &&String| ticked.contains(column) != (*column == name);
            let mut options: Vec<_> = columns.iter().filter(is_option).cloned().collect();
            options.extend(options.is_empty().then(|| Mapping::NONE.into()));
            let onchange = self.read(Mapping { options, ..self.given.clone() }).reform(drop);
            html! {
                <th scope="col">
                    { name }
                    if used.form.is_none_or(|form| form.is_choice()) {
                        <label class="check">
                            <input type="checkbox" aria-label={format!("{name} holds options")} checked={ticked.contains(name)} {onchange} />
                            { "option" }
                        </label>
                    }
                </th>
            }
        };
        html! {
            <div class="rows" tabindex="0">
                <table>
                    <thead><tr>{ for columns.iter().map(heading) }</tr></thead>
                    <tbody>for row in rows { <tr>for cell in row { <td>{ cell }</td> }</tr> }</tbody>
                </table>
            </div>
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
