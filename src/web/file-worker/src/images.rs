//! Sets of images, and reports on them.

use std::io::{self, ErrorKind};
use std::ops::Range;

use brittle_base::data::DataRef;
use brittle_base::data::mapping::Mapping;
use brittle_eval::compare::{Comparison, compare, is_for_estimates};
use brittle_eval::export::Document;
use brittle_eval::report_file::MAX_BYTES;
use brittle_image::album::{Content, Photo, Stored};
use brittle_image::export;
use brittle_image::message::{ImageFileRequest, Indexed, Opened, THUMBNAIL};
use brittle_pixels::{Filter, Framing};
use brittle_probes::{ProbedRun, repair_rows};
use brittle_readers::images::{FileSource, holds_images, read_album, was_pinned_as};

use crate::read::{File, load, refusal};
use crate::{Answer, Failure, answer, probes};

const THUMBNAILS: usize = 6;
/// Of a damaged set, this many images are tried for them.
const TRIES: usize = 50;

pub struct Chosen<'a> {
    files: &'a [File],
    paths: Vec<String>,
}

impl<'a> Chosen<'a> {
    pub fn new(files: &'a [File]) -> Self {
        let path = |file: &File| {
            let in_folder = file.path().split_once('/').map(|(_, path)| path.to_owned());
            in_folder.unwrap_or_else(|| file.name().rsplit('/').next().unwrap_or_default().into())
        };
        Self { files, paths: files.iter().map(path).collect() }
    }
}

impl FileSource for Chosen<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn size(&self, file: usize) -> u64 {
        self.files[file].size() as u64
    }

    fn read(&self, file: usize, range: Range<u64>) -> io::Result<Vec<u8>> {
        let bytes =
            self.files[file].bytes(range.start as f64, range.end as f64).ok_or(ErrorKind::NotFound)?;
        Ok(Some(bytes)
            .filter(|bytes| range.start + bytes.len() as u64 == range.end)
            .ok_or(ErrorKind::UnexpectedEof)?)
    }
}

fn is_report(file: &File) -> bool {
    let bytes = || file.bytes(0.0, file.size().min(MAX_BYTES as f64)).unwrap_or_default();
    file.name().to_lowercase().ends_with(".json") && file.path().is_empty() && export::is_of_images(&bytes())
}

/// Whether they belong on the page for images.
pub fn are_images(files: &[File]) -> bool {
    is_report(&files[0]) || holds_images(&Chosen::new(files))
}

pub fn serve(request: ImageFileRequest, files: &[File]) -> Result<Answer, Failure> {
    match request {
        ImageFileRequest::OpenImages(..) if is_report(&files[0]) => reports(files),
        ImageFileRequest::OpenImages(name, mapping, awaited) => {
            index(&name, &mapping, awaited.as_deref(), files)
        }
        ImageFileRequest::ImageReports => reports(files),
        ImageFileRequest::ExamineImages(runs, place, under) => {
            let (studies, caption) =
                (ProbedRun::of_images(&Vec::from_iter(&runs)), runs[place].summary("").caption);
            Ok(answer(probes::panels(&studies, place, &under, &caption), Vec::new()))
        }
        ImageFileRequest::CompareImages(runs) if is_for_estimates(&Vec::from_iter(&runs)) => {
            Ok(answer([(); 0], Vec::new()))
        }
        ImageFileRequest::CompareImages(runs) => {
            let Comparison { finding, figure, table, differences, notes, .. } =
                compare(&Vec::from_iter(&runs))?;
            Ok(answer(probes::comparison(finding, figure, &notes, vec![table, differences]), Vec::new()))
        }
        ImageFileRequest::WriteImages(document, experiment, runs, site) => {
            let runs = &Vec::from_iter(&runs);
            let text = match document {
                Document::Report => export::report(&experiment, runs, &site),
                Document::Samples => export::samples(runs),
                Document::Conditions => export::conditions_csv(
                    runs,
                    &Vec::from_iter(ProbedRun::of_images(runs).iter().map(repair_rows)),
                ),
                Document::Items => export::items_csv(runs),
                Document::Probes => probes::json(&ProbedRun::of_images(runs)),
            };
            Ok(answer((), text.into()))
        }
        ImageFileRequest::WriteClasses(runs) => {
            Ok(answer((), export::classes_csv(&Vec::from_iter(&runs)).into()))
        }
    }
}

fn reports(files: &[File]) -> Result<Answer, Failure> {
    let mut reports = Vec::new();
    for file in load(files)? {
        if !export::is_of_images(&file.bytes) {
            return Err(refusal(&file.name, "It is no report on images."));
        }
        reports.push(export::open(&file.bytes).map_err(|error| refusal(&file.name, error))?);
    }
    Ok(answer(Opened::Reports(reports), Vec::new()))
}

fn index(
    name: &str,
    mapping: &Mapping,
    awaited: Option<&DataRef>,
    files: &[File],
) -> Result<Answer, Failure> {
    let shelf = Chosen::new(files);
    let (album, unpacked) = read_album(name, &shelf, mapping).map_err(|error| refusal(name, error))?;
    let framing = Framing {
        size: THUMBNAIL,
        short_side: Some(THUMBNAIL),
        rounds_margin: false,
        filter: Filter::Bilinear,
    };
    let picture = |photo: &Photo| {
        let Content::Stored(Stored { file, start, length, .. }) = photo.content else {
            unreachable!("it was read")
        };
        let bytes = match file < files.len() {
            true => shelf.read(file, start..start + length).map_err(|_| "it cannot be read")?,
            false => unpacked[start as usize..][..length as usize].to_vec(),
        };
        photo.picture(&bytes, framing).map_err(|why| why.to_string())
    };
    let is_earlier = |pin: &&DataRef| {
        album.pin(pin.source, name, Mapping::default()).sha256 != pin.sha256 && was_pinned_as(&shelf, pin)
    };
    let earlier_sha256 = awaited.filter(is_earlier).map(|pin| pin.sha256.clone());
    let (mut indexed, mut failure) = (Indexed { earlier_sha256, ..Indexed::default() }, None);
    for photo in album.order(0).into_iter().take(TRIES) {
        match picture(photo) {
            Ok(picture) => indexed.add_thumbnail(&photo.id, &picture),
            Err(why) => failure = Some(why),
        }
        if indexed.thumbnails.len() == THUMBNAILS {
            break;
        }
    }
    match failure.filter(|_| album.photos.len() == 1) {
        Some(why) => Err(refusal(name, format!("It cannot be used, because {why}."))),
        None => Ok(answer(Opened::Album(Indexed { album, ..indexed }), unpacked)),
    }
}
