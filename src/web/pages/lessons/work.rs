//! A student's result: handing it in, and opening it to run it again.

use std::rc::Rc;

use brittle_lessons::lesson::{Lesson, experiment};
use brittle_lessons::link::{LessonLink, LessonSource, StudentWork};
use brittle_lessons::review::{Review, have_same_settings};
use brittle_ui::browser;
use brittle_ui::view::share::CopyLink;
use yew::prelude::*;

use crate::fields::{area, line};
use crate::frame::{Frame, FrameState};

#[derive(PartialEq, Properties)]
pub struct HandInProps {
    pub source: LessonSource,
    pub work: StudentWork,
    pub on_name: Callback<String>,
    pub on_note: Callback<String>,
}

#[component]
pub fn HandIn(HandInProps { source, work, on_name, on_note }: &HandInProps) -> Html {
    let fragment = if work.finding.is_empty() {
        Err("Run the experiment to its end, and your link appears here.".into())
    } else {
        LessonLink { lesson: source.clone(), work: Some(work.clone()) }.fragment()
    };
    let help = "Send it to your lecturer. It holds what you typed here, your prediction, and the \
                settings and the result of your last run.";
    let action = match fragment {
        Ok(fragment) => html! { <CopyLink link={format!("{}#{fragment}", browser::site())} {help} /> },
        Err(why) => html! { <p class="note">{ why }</p> },
    };
    html! {
        <>
            { line("Your name", &work.name, on_name.clone()) }
            { area("What you found", 3, &work.note, on_note.clone()) }
            <div class="actions">{ action }</div>
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct HandedInProps {
    pub source: LessonSource,
    pub lesson: Rc<Lesson>,
    pub work: StudentWork,
}

#[component]
pub fn HandedIn(HandedInProps { source, lesson, work }: &HandedInProps) -> Html {
    let seen = use_state_eq(FrameState::default);
    let (_, link) = experiment(&work.link).expect("the link was checked");
    let settings = if have_same_settings(link, &lesson.setup.link) {
        "The lesson’s own"
    } else {
        "Changed from the lesson’s; see below"
    };
    let facts = [
        ("Name", &*work.name),
        ("Prediction", &work.prediction),
        ("Settings", settings),
        ("Reported result", &work.finding),
        ("Note", &work.note),
    ]
    .map(|(name, text)| (name, if text.trim().is_empty() { "None given" } else { text }));
    let review = work.review(&lesson.setup, &seen.link, &seen.findings);
    let verdict = match review {
        Review::NotRun => {
            "Anyone can write a link like this one. Run it below, and this line says whether the result \
             agrees."
        }
        Review::OtherSettings => {
            "You have changed the settings, so this run says nothing about the reported one."
        }
        Review::Agrees => "Your run gives the reported result, word for word.",
        Review::Corrected => {
            "Brittle corrected this experiment’s method after the result was handed in, so your run cannot \
             confirm it word for word."
        }
        Review::Differs => {
            "Your run differs from the reported result. Rounding on another device can move a figure a \
             little, and more where a network is trained. Another version of Brittle can put the same \
             figures in other words."
        }
    };
    let class = classes!("note", (review == Review::Differs).then_some("warning"));
    let lesson_fragment = LessonLink::from(source.clone()).fragment().unwrap_or_default();
    html! {
        <>
            <article class="prose">
                <p class="caption">
                    <a href={format!("#{lesson_fragment}")}>{ "The lesson" }</a>
                    { " · A result that was handed in. " }
                    { source.origin().unwrap_or_default() }
                </p>
                <h2>{ &lesson.title }</h2>
                <dl class="facts">for (name, text) in facts { <dt>{ name }</dt><dd>{ text }</dd> }</dl>
                <p {class} role="status">{ verdict }</p>
            </article>
            <Frame link={link.to_owned()} show={None::<Vec<String>>} on_seen={seen.setter()} />
        </>
    }
}
