//! What Brittle teaches with. A [`Lesson`](lesson::Lesson) is Markdown around a link to an experiment.

pub mod catalog;
pub mod check;
pub mod demo;
pub mod lesson;
pub mod link;
mod prose;
pub mod review;
