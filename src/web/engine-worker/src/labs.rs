//! Trains labs, as far as the page asks each time.

use brittle_base::message::{Command, Event};
use brittle_labs_spec::frame::Advance;
use brittle_labs_train::{Devices, Session};
use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;

use crate::{Failure, post, post_any};

/// `commands` are JSON.
pub async fn serve(first: Advance, mut commands: UnboundedReceiver<String>) -> Result<(), Failure> {
    let (mut devices, mut asked, mut held) =
        (Devices::open(first.device).await?, first, None::<(u32, Session)>);
    loop {
        let Advance { id, plan, to, .. } = asked;
        // An old session is dropped before a new one takes its memory.
        let mut session = match held.take().filter(|(own, _)| *own == id) {
            Some((_, session)) => session,
            None => {
                let (session, device) = devices.start(&plan).await?;
                post(&Event::Device(device));
                session
            }
        };
        post_any(&Event::Scored(id, vec![session.advance(&plan, to).await?]));
        held = Some((id, session));
        asked = match commands.next().await.map(|json| serde_json::from_str(&json)).transpose()? {
            Some(Command::Start(next)) => *next,
            _ => return Ok(()),
        };
    }
}
