//! One lesson: predict, run, and then read why.

use std::rc::Rc;

use brittle_base::figure::Node;
use brittle_lessons::catalog::REGISTRY;
use brittle_lessons::lesson::{Lesson, Prediction, experiment};
use brittle_lessons::link::{LessonLink, LessonSource, StudentWork};
use brittle_lessons::review::have_same_settings;
use brittle_ui::view::controls::button;
use brittle_ui::view::figure::element;
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::fields::change;
use crate::frame::{Frame, FrameState};
use crate::share::Sharing;
use crate::work::HandIn;
use crate::{EDIT, list, storage};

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

impl Progress {
    fn has_predicted(&self) -> bool {
        !self.work.prediction.is_empty()
    }

    /// The prediction as it is shown and handed in.
    fn prediction(&self) -> String {
        format!("{}{}", self.work.prediction, if self.is_late { " (chosen afterwards)" } else { "" })
    }
}

#[component]
pub fn View(Props { source, lesson }: &Props) -> Html {
    // A new key gives a new `Attempt`, which has none of the earlier one's state.
    let round = use_state(|| 0);
    let on_restart = {
        let round = round.clone();
        let mark = source.mark();
        Callback::from(move |()| {
            storage::remove(&mark);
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
    let seen = use_state_eq(FrameState::default);
    let progress = use_state_eq(|| storage::load::<Progress>(&source.mark()).unwrap_or_default());
    // The frame opens at the settings of the kept result, and is then left alone.
    let link = use_memo((), |()| {
        experiment(&progress.work.link).map_or(lesson.setup.link.clone(), |(_, fragment)| fragment.into())
    });
    let result = seen.findings.answer(&lesson.setup).map(|finding| (seen.link.clone(), finding));
    let on_result = change(&progress, |progress, (link, finding)| {
        progress.work.link = link;
        progress.work.finding = finding;
        progress.is_explained = true;
    });
    use_effect_with(result, move |result| {
        if let Some(result) = result {
            on_result.emit(result.clone());
        }
    });
    let has_begun = *progress != Progress::default();
    use_effect_with((source.mark(), (*progress).clone()), move |(mark, progress)| {
        if has_begun {
            storage::save(mark, progress);
        }
    });

    let index = REGISTRY.iter().position(|entry| *source == LessonSource::Id(entry.id.into()));
    let caption = index.map(|index| list::download(&REGISTRY[index])).or(source.origin()).unwrap_or_default();
    let fragment = LessonLink::from(source.clone()).fragment().unwrap_or_default();
    html! {
        <>
            <article class="prose">
                <p class="caption">
                    <span class="outside"><a href="#">{ "All lessons" }</a>{ " · " }</span>
                    { caption }
                </p>
                <h2>{ &lesson.title }</h2>
                { prose(&lesson.introduction) }
                if !lesson.predictions.is_empty() {
                    <div class="predictions" role="radiogroup" aria-label="Your prediction">
                        { for lesson.predictions.iter().map(|prediction| choice(prediction, &progress)) }
                    </div>
                }
                { prose(&lesson.instructions) }
            </article>
            <Frame link={(*link).clone()} show={lesson.setup.show.clone()} on_seen={seen.setter()} />
            { explanation(lesson, &progress) }
            <details class="panel fold">
                <summary>{ "Hand in your result" }</summary>
                <HandIn
                    source={source.clone()}
                    work={StudentWork { prediction: progress.prediction(), ..progress.work.clone() }}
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
                <Sharing fragment={fragment.clone()} />
                <p><a href={format!("#{EDIT}{fragment}")}>{ "Edit a copy of this lesson" }</a></p>
            </details>
            if let Some(next) = index.and_then(|index| REGISTRY.get(index + 1)) {
                <p class="prose outside"><span>{ "Next: " }{ list::link_to(next) }</span></p>
            }
        </>
    }
}

/// The radio button for one prediction. A choice that was made in time is locked once the
/// explanation is shown.
fn choice(Prediction { text, is_expected }: &Prediction, progress: &UseStateHandle<Progress>) -> Html {
    let chosen = text.clone();
    let onchange = change(progress, move |progress, _| {
        progress.work.prediction = chosen.clone();
        progress.is_late = progress.is_explained;
    });
    let is_revealed = progress.is_explained && progress.has_predicted();
    let checked = progress.work.prediction == *text;
    let disabled = is_revealed && !progress.is_late;
    html! {
        <label class="check">
            <input type="radio" name="prediction" {checked} {disabled} {onchange} />
            { text }
            if is_revealed && *is_expected { <span class="badge">{ "Expected" }</span> }
        </label>
    }
}

/// What follows the experiment, or until its run has ended, a button that shows that.
fn explanation(lesson: &Lesson, progress: &UseStateHandle<Progress>) -> Html {
    let work = &progress.work;
    let has_other_settings = !work.link.is_empty() && !have_same_settings(&work.link, &lesson.setup.link);
    let warning = "You changed the settings. The explanation is about those that the lesson starts with.";
    let on_show = change(progress, |progress, ()| progress.is_explained = true);
    html! {
        <div class="prose" aria-live="polite">
            if progress.is_explained {
                if progress.has_predicted() {
                    <p class="note"><strong>{ "You predicted: " }</strong>{ progress.prediction() }</p>
                }
                if !work.finding.is_empty() {
                    <p class="note result"><strong>{ "Your last run: " }</strong>{ &work.finding }</p>
                }
                if has_other_settings && !lesson.after.is_empty() {
                    <p class="help">{ warning }</p>
                }
                { prose(&lesson.after) }
            } else if !lesson.after.is_empty() {
                <div class="actions">
                    <span class="help">{ "The explanation appears when the run has ended." }</span>
                    { button("Show it now", on_show) }
                </div>
            }
        </div>
    }
}
