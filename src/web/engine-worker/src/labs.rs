//! Trains labs, as far as the page asks each time.

use brittle_base::message::Event;
use brittle_labs_spec::frame::Advance;
use brittle_labs_train::{Devices, Session};

use crate::channel::{Commands, Failure, post, post_replies};

pub async fn serve(first: Advance, mut commands: Commands) -> Result<(), Failure> {
    let mut devices = Devices::open(first.device).await?;
    let mut current: Option<(u32, Session)> = None;
    let mut request = Some(first);
    while let Some(Advance { id, plan, to, .. }) = request {
        // An old session is dropped before a new one takes its memory.
        let mut session = match current.take().filter(|(session_id, _)| *session_id == id) {
            Some((_, session)) => session,
            None => {
                let (session, device) = devices.start(&plan).await?;
                post(&Event::Device(device));
                session
            }
        };
        post_replies(id, vec![session.advance(&plan, to).await?]);
        current = Some((id, session));
        request = commands.next_job().await?;
    }
    Ok(())
}
