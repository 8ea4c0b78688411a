//! A lesson's file: a title, text with predictions to choose from, one `experiment` block,
//! and text for afterwards.

use brittle_base::figure::Node;
use brittle_base::link;
use serde::{Deserialize, Serialize};

use crate::check::Check;
use crate::prose::{self, LANGUAGE, TICKED, TITLE, attribute};

/// The most bytes of Markdown.
pub const MAX_BYTES: usize = 32_000;
/// The site's page for lessons.
pub const PAGE: &str = "lessons.html";
/// The language of the fenced block that holds a lesson's set-up.
const BLOCK: &str = "experiment";

/// A lesson as read.
#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    /// Its first heading.
    pub title: String,
    /// What stands before the predictions.
    pub introduction: Vec<Node>,
    /// The entries of its first task list.
    pub predictions: Vec<Prediction>,
    /// What stands between the predictions and the experiment.
    pub instructions: Vec<Node>,
    /// Its `experiment` block.
    pub setup: LessonSetup,
    /// What is shown once the experiment has run.
    pub after: Vec<Node>,
    /// The Markdown before the block, and after it.
    pub source: [String; 2],
}

/// An outcome that a student can predict.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub text: String,
    /// Whether its box is ticked: the author expects it.
    pub is_expected: bool,
}

/// The JSON of the `experiment` block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LessonSetup {
    /// A link to any of the site's experiments. Once it is read, only its fragment is left.
    pub link: String,
    /// The names of the controls that stay. Without this, all do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub show: Option<Vec<String>>,
    /// The id of the finding that answers the lesson's question, and is handed in. Without this, all are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
    /// What the run shows, in words.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub claim: String,
    /// The claim as [`Check`]s of the run's JSON report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
}

/// The page and the fragment of a whole link to an experiment. Its host is dropped, so a lesson runs only
/// this site's pages.
pub fn experiment(link: &str) -> Result<(&'static str, &str), String> {
    let fragment = link.rsplit('#').next().unwrap_or_default().trim();
    let page = link::page_of(fragment).filter(|&page| page != PAGE);
    let page = page.ok_or(
        "That is no link to an experiment. Use “Copy link” on a page for text, images, labs or transfer.",
    )?;
    link::unpack(fragment, fragment.as_bytes()[0].into(), u32::MAX).map_err(|error| error.to_string())?;
    Ok((page, fragment))
}

impl LessonSetup {
    fn parse(json: &str) -> Result<Self, String> {
        let mut setup: Self =
            serde_json::from_str(json).map_err(|error| format!("Its {BLOCK} block is wrong: {error}."))?;
        setup.link = experiment(&setup.link)?.1.into();
        for check in &setup.checks {
            Check::parse(check)?;
        }
        Ok(setup)
    }

    /// The Markdown of a lesson with this block between two texts.
    pub fn between(&self, [before, after]: &[String; 2]) -> String {
        let json = serde_json::to_string_pretty(self).expect("a set-up is plain data");
        format!("{}\n\n```{BLOCK}\n{json}\n```\n\n{}\n", before.trim(), after.trim())
    }
}

/// The predictions in a node, if it is a list in which every entry has a box to tick.
fn predictions(list: &Node) -> Option<Vec<Prediction>> {
    let prediction = |entry: &Node| {
        // In a list with empty lines, an entry's box is in a paragraph.
        let ticked = std::iter::successors(Some(entry), |node| node.children.first())
            .find_map(|node| attribute(node, TICKED))?;
        Some(Prediction { text: prose::text(entry).trim().into(), is_expected: ticked == "true" })
    };
    (list.tag == "ul").then(|| list.children.iter().map(prediction).collect())?
}

impl Lesson {
    /// Reads a lesson's Markdown. An error says what is wrong with it, in sentences.
    pub fn parse(markdown: &str) -> Result<Self, String> {
        Self::read(markdown.trim_start_matches('\u{feff}'))
            .map_err(|cause| format!("This lesson cannot be opened. {cause}"))
    }

    fn read(markdown: &str) -> Result<Self, String> {
        if markdown.len() > MAX_BYTES {
            return Err(format!("It is longer than the limit of {MAX_BYTES} bytes."));
        }
        let (mut nodes, spans): (Vec<_>, Vec<_>) = prose::blocks(markdown)?.into_iter().unzip();
        let is_setup = |node: &Node| {
            attribute(node, LANGUAGE).is_some_and(|language| language.eq_ignore_ascii_case(BLOCK))
        };
        let setup_blocks: Vec<_> = (0..nodes.len()).filter(|&index| is_setup(&nodes[index])).collect();
        let [block] = setup_blocks[..] else {
            return Err(format!("It needs exactly one block that starts with ```{BLOCK}."));
        };
        let source =
            [&markdown[..spans[block].start], &markdown[spans[block].end..]].map(|text| text.trim().into());

        // The parts are taken out of `nodes`, until only the introduction is left.
        let after = nodes.split_off(block + 1);
        let setup = LessonSetup::parse(&prose::text(&nodes.remove(block)))?;
        let title = take_title(&mut nodes).ok_or("It needs a title, on a line that starts with “# ”.")?;
        let task_list = nodes.iter().enumerate().find_map(|(index, node)| Some((index, predictions(node)?)));
        let (instructions, predictions) = match task_list {
            Some((index, predictions)) => (nodes.drain(index..).skip(1).collect(), predictions),
            None => (Vec::new(), Vec::new()),
        };
        Ok(Self { title, introduction: nodes, predictions, instructions, setup, after, source })
    }
}

/// Removes the first heading of the first level, and returns its text unless that is blank.
fn take_title(nodes: &mut Vec<Node>) -> Option<String> {
    let index = nodes.iter().position(|node| attribute(node, TITLE).is_some())?;
    Some(prose::text(&nodes.remove(index))).filter(|title| !title.trim().is_empty())
}
