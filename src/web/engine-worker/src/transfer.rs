//! Runs studies of transfer on one sheet, whose frozen vectors it keeps.

use std::ops::ControlFlow;

use brittle_base::device::DeviceChoice;
use brittle_base::message::{Command, Event, Load, Origin};
use brittle_engine::device::Compute;
use brittle_transfer_spec::message::{TransferJob, TransferReply};
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::sheet::Sheet;
use brittle_transfer_train::{Data, TransferFinding, frozen};
use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;

use crate::images::{Urls, fetch};
use crate::store::Blobs;
use crate::{Failure, post_any};

fn tell(reply: TransferReply) {
    post_any(&Event::Scored(0, vec![reply]));
}

/// `commands` are JSON.
pub async fn serve(mut job: TransferJob, mut commands: UnboundedReceiver<String>) -> Result<(), Failure> {
    let sheet: Sheet =
        serde_json::from_slice(&fetch(&job.sheet).await.ok_or("The data is gone. Choose it again.")?)?;
    let (outline, cpu) = (TableOutline::of(&sheet), Compute::open(DeviceChoice::Cpu).await?);
    let (mut vectors, mut fastest) = (frozen::Vectors::new(), None);
    loop {
        let TransferJob { study, images, models, site, .. } = job;
        let photos = Urls(images.into_iter().collect());
        for column in frozen::wanted(&outline, &study, &vectors)? {
            let model = models.iter().find(|own| own.card.images == sheet.columns[column].has_images);
            let Some(Load { card, origin: Origin::Folder(url), device, .. }) = model else {
                return Err("The engine was given no frozen model.".into());
            };
            let compute = match fastest.take() {
                Some(own) => own,
                None => Compute::open(*device).await?,
            };
            let on_progress = |done: usize| {
                let doing = format!("Read {done} of {} rows with {}", outline.rows, card.model.name());
                tell(TransferReply::Progress(doing, done as f64 / outline.rows as f64));
            };
            let model = (Blobs::get(card, url).await?, &*fastest.insert(compute));
            vectors.insert(column, frozen::embed((&sheet, column), model, &photos, on_progress).await?);
        }
        let data = Data::new(&sheet, &study, &vectors)?;
        tell(TransferReply::Warnings(data.warnings.clone()));
        let on_found = |finding: &TransferFinding, caption: &str| {
            tell(TransferReply::Found(finding.label.into(), finding.panel(caption).into()));
            ControlFlow::Continue(())
        };
        let report = brittle_transfer_train::run(
            &data,
            &study,
            cpu.device(),
            &|doing, done| tell(TransferReply::Progress(doing, done)),
            &on_found,
        );
        tell(TransferReply::Done(
            report.caption.clone(),
            format!("{:#}\n", report.json(&data, &study, &site)),
        ));
        job = match commands.next().await.map(|json| serde_json::from_str(&json)).transpose()? {
            Some(Command::Start(next)) => *next,
            _ => return Ok(()),
        };
    }
}
