//! Which of a page's findings a lesson hands in, and whether a later run bears a handed-in result out.

use brittle_base::link;
use serde_json::{Map, Value};

use crate::lesson::LessonSetup;
use crate::link::StudentWork;

/// The id of the finding at the top of a page. A probe's or an analysis's finding has that one's id.
pub const HEADLINE: &str = "headline";

/// What an experiment's page says of a finished run: each finding's id and words, in the page's order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageFindings(pub Vec<(String, String)>);

impl PageFindings {
    /// The words of the findings whose ids pass a test, each on a new line.
    fn words(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let wanted = self.0.iter().filter(|(id, _)| is_wanted(id));
        wanted.map(|(_, words)| &**words).collect::<Vec<_>>().join("\n").replace("\n\n", "\n")
    }

    /// The words that answer a lesson: those of the finding that it names, or else of all. Nothing until the
    /// run has ended.
    pub fn answer(&self, setup: &LessonSetup) -> Option<String> {
        let has = |wanted: &str| self.0.iter().any(|(id, _)| id == wanted);
        let named = setup.finding.as_deref().filter(|id| has(id));
        has(HEADLINE).then(|| self.words(|id| named.is_none_or(|named| id == named)))
    }
}

/// How a run of a handed-in experiment compares with the result that was reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Review {
    /// The run has not ended.
    NotRun,
    /// It gives the same words.
    Agrees,
    /// It gives other words, with a method that was corrected after the result was handed in.
    Corrected,
    /// It is another experiment.
    OtherSettings,
    /// It gives other words, though nothing explains that.
    Differs,
}

/// A fragment's version, and its settings without that.
fn version_and_settings(fragment: &str) -> Option<(u32, Map<String, Value>)> {
    let version = fragment.split_once('.')?.0.get(1..)?.parse().ok()?;
    let json = link::unpack(fragment, fragment.chars().next()?, u32::MAX).ok()?;
    let mut settings: Map<_, _> = serde_json::from_slice(&json).ok()?;
    // Links for text and for images repeat the version under these names.
    settings.retain(|name, _| name != "version" && name != "images");
    Some((version, settings))
}

/// Whether two fragments hold the same experiment, in whatever version of its link.
pub fn have_same_settings(first: &str, second: &str) -> bool {
    let settings = |fragment| version_and_settings(fragment).map(|(_, settings)| settings);
    settings(first).is_some_and(|first| Some(first) == settings(second))
}

impl StudentWork {
    /// Compares it with what a page found for the experiment at `fragment`.
    pub fn review(&self, setup: &LessonSetup, fragment: &str, findings: &PageFindings) -> Review {
        let Some(answer) = findings.answer(setup) else { return Review::NotRun };
        let reported = self.link.rsplit('#').next().unwrap_or_default().trim();
        let version = |fragment| version_and_settings(fragment).map(|(version, _)| version);
        if !have_same_settings(reported, fragment) {
            Review::OtherSettings
        } else if [answer, findings.words(|id| id == HEADLINE)].contains(&self.finding) {
            Review::Agrees
        } else if version(reported) < version(fragment) {
            Review::Corrected
        } else {
            Review::Differs
        }
    }
}
