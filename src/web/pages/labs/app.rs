//! The root component: turns what the user and the engine do into changes of state.

use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::plan::{LETTER, LabPlan, LabPlanError};
use brittle_labs_spec::report;
use brittle_ui::{browser, save};
use gloo::events::EventListener;
use yew::prelude::*;

use crate::training::{Control, News, Training};
use crate::view;

/// The least seconds between drawings while a lab plays, which leaves the page time for its user.
const REDRAW: f64 = 0.09;

pub enum Msg {
    /// The address bar holds another link.
    Navigated,
    Control(Control),
    News(News),
    Edit(Edit),
    /// Plays the lab's idea at this place.
    Try(usize),
    /// Shows the settings of the run at this place.
    Turn(usize),
    ShowTraces(bool),
    Save,
}

#[derive(Clone)]
pub enum Edit {
    /// A setting of the run in hand, from now on if it is live.
    Set(&'static str, String),
    /// Removes the change at this place from the run in hand.
    Forget(usize),
    /// Adds a copy of the run in hand, or keeps only that.
    Pair,
}

pub struct App {
    /// Whether the list of labs is shown, and not one of them.
    pub is_listing: bool,
    pub training: Training,
    /// The run whose settings are shown.
    pub in_hand: usize,
    pub shows_traces: bool,
    pub notice: Option<String>,
    drawn_at: f64,
    _listener: EventListener,
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        let mut app = Self {
            is_listing: true,
            training: Training::new(LabPlan::new(REGISTRY[0]), link.callback(Msg::News)),
            in_hand: 0,
            shows_traces: false,
            notice: None,
            drawn_at: 0.0,
            _listener: EventListener::new(&gloo::utils::window(), "hashchange", move |_| {
                link.send_message(Msg::Navigated)
            }),
        };
        app.open_address();
        app
    }

    fn update(&mut self, _: &Context<Self>, message: Msg) -> bool {
        let before = self.plan().clone();
        match message {
            Msg::Navigated => {
                self.open_address();
                return true;
            }
            Msg::News(news) => {
                let is_frame = matches!(news, News::Engine(_));
                self.training.observe(news);
                return !self.training.is_playing || is_frame && browser::now() - self.drawn_at > REDRAW;
            }
            Msg::Control(control) => self.training.control(control),
            Msg::Edit(edit) => self.notice = self.edit(edit).err().map(|error| error.to_string()),
            Msg::Try(idea) => {
                let plan = LabPlan {
                    seed: before.seed,
                    ..LabPlan::of_idea(before.lab(), &before.lab().ideas[idea])
                };
                browser::set_fragment(&plan.fragment(), true);
                self.training.open(plan);
                self.training.control(Control::Toggle);
                self.in_hand = 0;
                gloo::utils::document_element().set_scroll_top(0);
            }
            Msg::Save => {
                let json = report::json(
                    &self.training.record,
                    &before.link(&browser::site()),
                    self.training.place(),
                    self.training.opened.correction().as_deref(),
                );
                save::file(&format!("brittle-{}.json", before.lab), &*format!("{json:#}\n"));
            }
            Msg::Turn(run) => self.in_hand = run,
            Msg::ShowTraces(shown) => self.shows_traces = shown,
        }
        if *self.plan() != before {
            browser::set_fragment(&self.plan().fragment(), false);
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        view::page(self, context.link())
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.drawn_at = browser::now();
    }
}

impl App {
    pub fn plan(&self) -> &LabPlan {
        &self.training.record.plan
    }

    fn open_address(&mut self) {
        let fragment = browser::fragment();
        let opened =
            (!fragment.is_empty() && !browser::hand_over(LETTER as u8)).then(|| LabPlan::open(&fragment));
        self.notice = opened.as_ref().and_then(|own| own.as_ref().err()).map(ToString::to_string);
        let plan = opened.and_then(Result::ok);
        (self.is_listing, self.in_hand) = (plan.is_none(), 0);
        self.training.open(plan.unwrap_or_else(|| LabPlan::new(REGISTRY[0])));
        gloo::utils::document_element().set_scroll_top(0);
    }

    fn edit(&mut self, edit: Edit) -> Result<(), LabPlanError> {
        let (mut plan, run) = (self.plan().clone(), self.in_hand);
        match edit {
            Edit::Set(id, value) => {
                // After a divergence, a change is meant for the next try.
                let is_live = plan.lab().setting(id).is_some_and(|setting| setting.live)
                    && self.training.record.diverged_at(run).is_none();
                plan.set_from(run, id, if is_live { self.training.settled() } else { 0 }, &value)?;
            }
            Edit::Forget(change) => drop(plan.runs[run].changes.remove(change)),
            Edit::Pair => {
                self.in_hand = usize::from(plan.runs.len() == 1);
                plan.runs = vec![plan.runs[run].clone(); self.in_hand + 1];
            }
        }
        self.training.follow(plan);
        Ok(())
    }
}
