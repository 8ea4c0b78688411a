//! Makes a lesson of any experiment.

use brittle_lessons::lesson::{Lesson, LessonSetup, experiment};
use brittle_lessons::link::{LessonSource, Shared};
use brittle_ui::view::controls::button;
use brittle_ui::{browser, save};
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::fields::{area, change, line};
use crate::frame::{Frame, Seen};
use crate::share::Ways;
use crate::{EDIT, NEW, kept};

const BEFORE: &str = "# Your question\n\nWhat the class needs to know.\n\n## Predict first\n\n- [ ] Accuracy rises\n- [ ] It stays\n- [x] It falls\n\n## Run it";
const AFTER: &str = "## What happened, and why\n\n";

/// A lesson that is being written.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Its link is as typed.
    setup: LessonSetup,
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

    /// What was last written at `address`, or else this. An experiment that comes from its own page gets the text
    /// that was written while it was still to be chosen.
    fn or_kept(&self, address: &str) -> Self {
        let awaiting = || kept::load::<Self>(&key(NEW)).filter(|_| experiment(address).is_ok());
        let joined = || Some(Self { texts: awaiting()?.texts, ..self.clone() });
        kept::load(&key(address)).or_else(joined).unwrap_or_else(|| self.clone())
    }

    /// Its Markdown and its fragment, with the experiment as that is set in the frame.
    fn finish(&self, seen: &Seen) -> Result<(String, String), String> {
        let (_, typed) = experiment(&self.setup.link)?;
        let mut setup = LessonSetup {
            link: experiment(&seen.link).map_or(typed, |own| own.1).into(),
            ..self.setup.clone()
        };
        if setup.link != self.setup.link {
            (setup.claim, setup.checks) = Default::default();
        }
        let markdown = setup.between(&self.texts);
        Lesson::parse(&markdown)?;
        Ok((markdown.clone(), Shared::from(LessonSource::Text(markdown)).fragment()?))
    }
}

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
    let (draft, seen) = (use_state(|| props.draft.or_kept(&props.address)), use_state_eq(Seen::default));
    let (link, finished) = (experiment(&draft.setup.link).map(|own| own.1.to_owned()), draft.finish(&seen));
    // The address holds a draft that is a whole lesson. Any other is kept under the address that the page has.
    let (address, untouched) = (use_mut_ref(|| props.address.clone()), props.draft.clone());
    use_effect_with(((*draft).clone(), finished.clone()), move |(draft, finished)| {
        let mut address = address.borrow_mut();
        let whole = finished.as_ref().ok().map(|(_, fragment)| format!("{EDIT}{fragment}"));
        whole.iter().for_each(|whole| browser::set_fragment(whole, false));
        kept::save(&key(&address), None::<&Draft>);
        *address = browser::fragment();
        if whole.as_ref() != Some(&*address) && *draft != untouched {
            kept::save(&key(&address), Some(draft));
        }
    });
    let control = |name: &String| {
        let (own, all) = (name.clone(), seen.controls.clone());
        let onchange = change(&draft, move |draft, _| {
            let show = draft.setup.show.get_or_insert_with(|| all.clone());
            match show.iter().position(|other| *other == own) {
                Some(place) => drop(show.remove(place)),
                None => show.push(own.clone()),
            }
        });
        let checked = draft.setup.show.as_ref().is_none_or(|show| show.contains(name));
        html! { <label class="check"><input type="checkbox" {checked} {onchange} />{ name }</label> }
    };
    let on_link = change(&draft, |own, link| {
        own.setup = LessonSetup { link, show: own.setup.show.take(), ..LessonSetup::default() }
    });
    html! {
        <>
            <div class="prose">
                <p class="caption"><a href="#">{ "All lessons" }</a></p>
                <h2>{ "Make a lesson" }</h2>
                <p>{ "A lesson is a link that holds your text and an experiment. Nothing is uploaded, and nobody needs an account. This browser keeps what you write while you look for an experiment." }</p>
            </div>
            <section class="panel">
                <h3>{ "1. The experiment" }</h3>
                { line("Its link, from “Copy link” on any page", &draft.setup.link, on_link) }
                { match &link {
                    Ok(_) => html! { <p class="help">{ "It is at the foot of this page. What you change there goes into the lesson." }</p> },
                    Err(_) if draft.setup.link.is_empty() => Html::default(),
                    Err(why) => html! { <p class="note warning" role="status">{ why }</p> },
                } }
            </section>
            <section class="panel">
                <h3>{ "2. Your text" }</h3>
                <div class="texts">
                    { area("Before the run", 12, &draft.texts[0], change(&draft, |own, text| own.texts[0] = text)) }
                    { area("After the run", 12, &draft.texts[1], change(&draft, |own, text| own.texts[1] = text)) }
                </div>
                <p class="help">{ "In Markdown. “# ” starts the title. Each “- [ ]” is a prediction to choose from, and “- [x]” the one that you expect. Pictures and HTML are not shown." }</p>
            </section>
            if let Ok(link) = link {
                <section class="panel">
                    <h3>{ "3. The controls that students get" }</h3>
                    <div class="offered">{ for seen.controls.iter().map(control) }</div>
                    <p class="help">{ "The others are hidden, not locked: students can still open the whole experiment. Some controls are listed only once you have run it below." }</p>
                </section>
                <section class="panel">
                    <h3>{ "Your lesson" }</h3>
                    { finished.map_or_else(|why| html! { <p class="note" role="status">{ why }</p> }, ready) }
                </section>
                <Frame {link} show={None::<Vec<String>>} on_seen={seen.setter()} />
            }
        </>
    }
}

fn ready((markdown, fragment): (String, String)) -> Html {
    html! {
        <>
            <div class="actions">
                <a class="button primary" href={format!("#{fragment}")}>{ "Open it as a student" }</a>
                { button("Save as Markdown", Callback::from(move |()| save::file("brittle-lesson.md", &*markdown))) }
            </div>
            <Ways {fragment} />
        </>
    }
}
