//! One lesson: predict, run, and then read why.

use std::rc::Rc;

use brittle_base::figure::Node;
use brittle_lessons::catalog::REGISTRY;
use brittle_lessons::lesson::{Lesson, Prediction, experiment};
use brittle_lessons::link::{LessonSource, Shared, StudentWork};
use brittle_lessons::review::have_same_settings;
use brittle_ui::view::controls::button;
use brittle_ui::view::figure::element;
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::fields::change;
use crate::frame::{Frame, Seen};
use crate::share::Ways;
use crate::work::HandIn;
use crate::{EDIT, kept, list};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub source: LessonSource,
    pub lesson: Rc<Lesson>,
}

fn prose(nodes: &[Node]) -> Html {
    nodes.iter().cloned().map(element).collect()
}

/// What a student has done in a lesson.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Progress {
    /// Its link and finding are those of the last run that ended.
    work: StudentWork,
    /// Whether the explanation is shown. It stays so while the student tries other settings.
    is_explained: bool,
    /// Whether the prediction was chosen after that.
    is_late: bool,
}

#[component]
pub fn View(Props { source, lesson }: &Props) -> Html {
    let round = use_state(|| 0);
    let on_restart = {
        let (round, mark) = (round.clone(), source.mark());
        Callback::from(move |()| {
            kept::save(&mark, None::<&Progress>);
            round.set(*round + 1);
        })
    };
    html! { <><Attempt key={*round} source={source.clone()} lesson={lesson.clone()} {on_restart} /></> }
}

#[derive(PartialEq, Properties)]
struct AttemptProps {
    source: LessonSource,
    lesson: Rc<Lesson>,
    on_restart: Callback<()>,
}

#[component]
fn Attempt(AttemptProps { source, lesson, on_restart }: &AttemptProps) -> Html {
    let seen = use_state_eq(Seen::default);
    let progress = use_state_eq(|| kept::load::<Progress>(&source.mark()).unwrap_or_default());
    // The frame opens at the settings of the kept result, and is then left alone.
    let link = use_memo((), |()| {
        experiment(&progress.work.link).map_or(lesson.setup.link.clone(), |(_, fragment)| fragment.into())
    });
    let result = seen.findings.answer(&lesson.setup).map(|finding| (seen.link.clone(), finding));
    let on_result = change(&progress, |progress, result| {
        ((progress.work.link, progress.work.finding), progress.is_explained) = (result, true);
    });
    use_effect_with(result, move |result| result.iter().for_each(|result| on_result.emit(result.clone())));
    let has_begun = *progress != Progress::default();
    use_effect_with((source.mark(), (*progress).clone()), move |(mark, progress)| {
        if has_begun {
            kept::save(mark, Some(progress));
        }
    });

    let Progress { work, is_explained, is_late } = &*progress;
    let has_predicted = !work.prediction.is_empty();
    let place = REGISTRY.iter().position(|entry| *source == LessonSource::Id(entry.id.into()));
    let option = |Prediction { text, is_expected }: &Prediction| {
        let chosen = text.clone();
        let onchange = change(&progress, move |progress, _| {
            (progress.work.prediction, progress.is_late) = (chosen.clone(), progress.is_explained);
        });
        let is_locked = *is_explained && has_predicted && !is_late;
        html! {
            <label class="check">
                <input type="radio" name="prediction" checked={work.prediction == *text} disabled={is_locked} {onchange} />
                { text }
                if *is_explained && has_predicted && *is_expected { <span class="badge">{ "Expected" }</span> }
            </label>
        }
    };
    let prediction = format!("{}{}", work.prediction, if *is_late { " (chosen afterwards)" } else { "" });
    let has_other_settings = !work.link.is_empty() && !have_same_settings(&work.link, &lesson.setup.link);
    let fragment = Shared::from(source.clone()).fragment().unwrap_or_default();
    html! {
        <>
            <article class="prose">
                <p class="caption">
                    <span class="outside"><a href="#">{ "All lessons" }</a>{ " · " }</span>
                    { place.map(|own| list::download(&REGISTRY[own])).or(source.origin()).unwrap_or_default() }
                </p>
                <h2>{ &lesson.title }</h2>
                { prose(&lesson.before[0]) }
                if !lesson.predictions.is_empty() {
                    <div class="predictions" role="radiogroup" aria-label="Your prediction">{ for lesson.predictions.iter().map(option) }</div>
                }
                { prose(&lesson.before[1]) }
            </article>
            <Frame link={(*link).clone()} show={lesson.setup.show.clone()} on_seen={seen.setter()} />
            <div class="prose" aria-live="polite">
                if *is_explained {
                    if has_predicted { <p class="note"><strong>{ "You predicted: " }</strong>{ &prediction }</p> }
                    if !work.finding.is_empty() {
                        <p class="note result"><strong>{ "Your last run: " }</strong>{ &work.finding }</p>
                    }
                    if has_other_settings && !lesson.after.is_empty() {
                        <p class="help">{ "You changed the settings. The explanation is about those that the lesson starts with." }</p>
                    }
                    { prose(&lesson.after) }
                } else if !lesson.after.is_empty() {
                    <div class="actions">
                        <span class="help">{ "The explanation appears when the run has ended." }</span>
                        { button("Show it now", change(&progress, |progress, ()| progress.is_explained = true)) }
                    </div>
                }
            </div>
            <details class="panel fold">
                <summary>{ "Hand in your result" }</summary>
                <HandIn
                    source={source.clone()}
                    work={StudentWork { prediction, ..work.clone() }}
                    on_name={change(&progress, |progress, name| progress.work.name = name)}
                    on_note={change(&progress, |progress, note| progress.work.note = note)}
                />
            </details>
            if has_begun {
                <div class="actions">
                    <span class="help">{ "This browser keeps your prediction, result, name and note." }</span>
                    { button("Erase them and start again", on_restart.clone()) }
                </div>
            }
            <details class="panel fold outside">
                <summary>{ "Share it with a class" }</summary>
                <Ways fragment={fragment.clone()} />
                <p><a href={format!("#{EDIT}{fragment}")}>{ "Edit a copy of this lesson" }</a></p>
            </details>
            if let Some(next) = place.and_then(|own| REGISTRY.get(own + 1)) {
                <p class="prose outside"><span>{ "Next: " }<a href={format!("#{}", next.id)}>{ next.lesson().title }</a></span></p>
            }
        </>
    }
}
