//! The root component, which joins the state to its view, the address bar and dropped files.

use brittle_base::message::Event;
use brittle_transfer_spec::message::TransferReply;
use brittle_ui::browser;
use gloo::events::EventListener;
use yew::prelude::*;

use crate::state::{Msg, State};
use crate::view;

/// The least time between drawings of progress.
const REDRAW_SECONDS: f64 = 0.1;

pub struct App {
    state: State,
    drawn_at: f64,
    _listeners: [EventListener; 3],
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let send = context.link().callback(|message: Msg| message);
        let _listeners = browser::listen(send.reform(|()| Msg::Navigated), send.reform(Msg::FilesChosen));
        Self { state: State::new(send), drawn_at: 0.0, _listeners }
    }

    fn update(&mut self, _: &Context<Self>, message: Msg) -> bool {
        let is_progress = match &message {
            Msg::Engine(Event::Scored(_, replies)) => matches!(replies[..], [TransferReply::Progress(..)]),
            _ => false,
        };
        self.state.update(message);
        !is_progress || browser::now() - self.drawn_at > REDRAW_SECONDS
    }

    fn view(&self, _: &Context<Self>) -> Html {
        view::page(&self.state)
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.drawn_at = browser::now();
    }
}
