//! The root component, which joins the state to its view and to the address bar.

use brittle_ui::browser;
use gloo::events::EventListener;
use yew::prelude::*;

use crate::state::{Msg, State};
use crate::training::TrainingEvent;
use crate::view;

/// The least time between drawings while a lab plays, which leaves the page time for its user.
const REDRAW_SECONDS: f64 = 0.09;

pub struct App {
    state: State,
    send: Callback<Msg>,
    drawn_at: f64,
    _listener: EventListener,
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let send = context.link().callback(|message: Msg| message);
        let on_navigate = send.clone();
        let _listener = EventListener::new(&gloo::utils::window(), "hashchange", move |_| {
            on_navigate.emit(Msg::Navigated)
        });
        Self { state: State::new(send.reform(Msg::Training)), send, drawn_at: 0.0, _listener }
    }

    fn update(&mut self, _: &Context<Self>, message: Msg) -> bool {
        let is_from_training = matches!(message, Msg::Training(_));
        let is_from_engine = matches!(message, Msg::Training(TrainingEvent::Engine(_)));
        self.state.update(message);
        if is_from_training && self.state.training.is_playing {
            return is_from_engine && browser::now() - self.drawn_at > REDRAW_SECONDS;
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        view::page(&self.state, &self.send)
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.drawn_at = browser::now();
    }
}
