//! Makes a lesson of any experiment.

use brittle_lessons::lesson::{Lesson, LessonSetup, experiment};
use brittle_lessons::link::{LessonLink, LessonSource};
use brittle_ui::view::controls::button;
use brittle_ui::view::manual::manual_link;
use brittle_ui::{browser, save};
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::fields::{area, change, line};
use crate::frame::{Frame, FrameState};
use crate::share::Sharing;
use crate::{EDIT, NEW, storage};

/// The texts that a new lesson starts with.
const BEFORE: &str = "# Your question\n\nWhat the class needs to know.\n\n## Predict first\n\n\
                      - [ ] Accuracy rises\n- [ ] It stays\n- [x] It falls\n\n## Run it";
const AFTER: &str = "## What happened, and why\n\n";

/// A lesson that is being written.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Its link is as it was typed, and may be no link yet.
    setup: LessonSetup,
    /// The Markdown before the experiment, and after it.
    texts: [String; 2],
}

impl Draft {
    pub fn of_experiment(link: &str) -> Self {
        Self {
            setup: LessonSetup { link: link.into(), show: Some(Vec::new()), ..LessonSetup::default() },
            texts: [BEFORE, AFTER].map(String::from),
        }
    }

    pub fn of_lesson(Lesson { setup, source, .. }: Lesson) -> Self {
        Self { setup, texts: source }
    }

    /// What was last written at `address`, or else this. An experiment that comes from its own page gets the
    /// text that was written while it was still to be chosen.
    fn or_stored(&self, address: &str) -> Self {
        let written_earlier = || storage::load::<Self>(&key(NEW)).filter(|_| experiment(address).is_ok());
        let joined = || Some(Self { texts: written_earlier()?.texts, ..self.clone() });
        storage::load(&key(address)).or_else(joined).unwrap_or_else(|| self.clone())
    }

    /// Its Markdown and its fragment, with the experiment as that is set in the frame.
    fn finish(&self, seen: &FrameState) -> Result<(String, String), String> {
        let (_, typed) = experiment(&self.setup.link)?;
        let mut setup = LessonSetup {
            link: experiment(&seen.link).map_or(typed, |(_, fragment)| fragment).into(),
            ..self.setup.clone()
        };
        if setup.link != self.setup.link {
            // The claim was about another experiment.
            setup.claim.clear();
            setup.checks.clear();
        }
        let markdown = setup.between(&self.texts);
        Lesson::parse(&markdown)?;
        Ok((markdown.clone(), LessonLink::from(LessonSource::Text(markdown)).fragment()?))
    }
}

/// The key that a draft is stored under.
fn key(address: &str) -> String {
    format!("draft {address}")
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub draft: Draft,
    /// The fragment that opened it.
    pub address: String,
}

#[component]
pub fn Compose(props: &Props) -> Html {
    let draft = use_state(|| props.draft.or_stored(&props.address));
    let seen = use_state_eq(FrameState::default);
    let link = experiment(&draft.setup.link).map(|(_, fragment)| fragment.to_owned());
    let finished = draft.finish(&seen);

    // A draft that is a whole lesson is kept in the address itself. Any other draft is kept in the browser's
    // storage, under the page's present address.
    let address = use_mut_ref(|| props.address.clone());
    let untouched = props.draft.clone();
    use_effect_with(((*draft).clone(), finished.clone()), move |(draft, finished)| {
        let mut address = address.borrow_mut();
        let editing_address = finished.as_ref().ok().map(|(_, fragment)| format!("{EDIT}{fragment}"));
        if let Some(fragment) = &editing_address {
            browser::set_fragment(fragment, false);
        }
        storage::remove(&key(&address));
        *address = browser::fragment();
        if editing_address.as_ref() != Some(&*address) && *draft != untouched {
            storage::save(&key(&address), draft);
        }
    });

    let introduction = "A lesson is a link that holds your text and an experiment. Nothing is uploaded, and \
                        nobody needs an account. This browser keeps what you write while you look for an \
                        experiment.";
    let outcome = match finished {
        Ok((markdown, fragment)) => ready(markdown, fragment),
        Err(why) => html! { <p class="note" role="status">{ why }</p> },
    };
    html! {
        <>
            <div class="prose">
                <p class="caption"><a href="#">{ "All lessons" }</a></p>
                <h2>{ "Make a lesson" }</h2>
                <p>{ introduction }</p>
            </div>
            { experiment_panel(&draft, &link) }
            { text_panel(&draft) }
            if let Ok(link) = link {
                { controls_panel(&draft, &seen.controls) }
                <section class="panel">
                    <h3>{ "Your lesson" }</h3>
                    { outcome }
                </section>
                <Frame {link} show={None::<Vec<String>>} on_seen={seen.setter()} />
            }
        </>
    }
}

/// `link` is the fragment of the draft's link, or why that is none.
fn experiment_panel(draft: &UseStateHandle<Draft>, link: &Result<String, String>) -> Html {
    let on_link = change(draft, |draft, link| {
        draft.setup = LessonSetup { link, show: draft.setup.show.take(), ..LessonSetup::default() }
    });
    let help = "It is at the foot of this page. What you change there goes into the lesson.";
    let status = match link {
        Ok(_) => html! { <p class="help">{ help }</p> },
        Err(_) if draft.setup.link.is_empty() => Html::default(),
        Err(why) => html! { <p class="note warning" role="status">{ why }</p> },
    };
    html! {
        <section class="panel">
            <h3>{ "1. The experiment" }</h3>
            { line("Its link, from “Copy link” on any page", &draft.setup.link, on_link) }
            { status }
        </section>
    }
}

fn text_panel(draft: &UseStateHandle<Draft>) -> Html {
    let field = |label, index: usize| {
        let on_text = change(draft, move |draft, text| draft.texts[index] = text);
        area(label, 12, &draft.texts[index], on_text)
    };
    let help = "In Markdown. “# ” starts the title. Each “- [ ]” is a prediction to choose from, and “- [x]” \
                the one that you expect. Pictures and HTML are not shown.";
    html! {
        <section class="panel">
            <h3>{ "2. Your text" }</h3>
            <div class="texts">{ field("Before the run", 0) }{ field("After the run", 1) }</div>
            <p class="help">{ help }{ manual_link("reference/lessons#the-format-of-a-lesson") }</p>
        </section>
    }
}

/// A checkbox for each of the `controls` that the experiment's page has.
fn controls_panel(draft: &UseStateHandle<Draft>, controls: &[String]) -> Html {
    let checkbox = |name: &String| {
        let toggled = name.clone();
        let every_control = controls.to_vec();
        let onchange = change(draft, move |draft, _| {
            let shown = draft.setup.show.get_or_insert_with(|| every_control.clone());
            match shown.iter().position(|name| *name == toggled) {
                Some(index) => _ = shown.remove(index),
                None => shown.push(toggled.clone()),
            }
        });
        let checked = draft.setup.show.as_ref().is_none_or(|shown| shown.contains(name));
        html! { <label class="check"><input type="checkbox" {checked} {onchange} />{ name }</label> }
    };
    let help = "The others are hidden, not locked: students can still open the whole experiment. Some \
                controls are listed only once you have run it below.";
    html! {
        <section class="panel">
            <h3>{ "3. The controls that students get" }</h3>
            <div class="offered">{ for controls.iter().map(checkbox) }</div>
            <p class="help">{ help }</p>
        </section>
    }
}

/// What can be done with a finished lesson.
fn ready(markdown: String, fragment: String) -> Html {
    let on_save = Callback::from(move |()| save::file("brittle-lesson.md", &*markdown));
    html! {
        <>
            <div class="actions">
                <a class="button primary" href={format!("#{fragment}")}>{ "Open it as a student" }</a>
                { button("Save as Markdown", on_save) }
            </div>
            <Sharing {fragment} />
        </>
    }
}
