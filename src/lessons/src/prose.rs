//! Markdown as elements. It may come from a link, so it can make only text, lists and links to the web.

use std::ops::Range;

use brittle_base::figure::Node;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};

/// How deep quotes, lists and emphasis may lie within each other.
pub const MAX_DEPTH: usize = 16;
/// The attribute of a fenced block that holds its language.
pub const LANGUAGE: &str = "data-language";
/// The attribute of a task list's box that says whether it is ticked.
pub const TICKED: &str = "data-ticked";
/// The attribute that marks a heading of the first level.
pub const TITLE: &str = "data-title";

fn node(tag: &'static str, attributes: &[(&'static str, &str)], text: &str) -> Node {
    let attributes = attributes.iter().map(|&(name, value)| (name, value.into())).collect();
    Node { tag, attributes, children: Vec::new(), text: text.into() }
}

/// The empty element that a tag starts.
fn opened(tag: &Tag) -> Node {
    let plain = |tag| node(tag, &[], "");
    match tag {
        // The site's name and the lesson's title are the two levels above.
        Tag::Heading { level: HeadingLevel::H1, .. } => node("h3", &[(TITLE, "")], ""),
        Tag::Heading { level: HeadingLevel::H2, .. } => plain("h3"),
        Tag::Heading { .. } => plain("h4"),
        Tag::Paragraph | Tag::HtmlBlock => plain("p"),
        Tag::BlockQuote(_) => plain("blockquote"),
        Tag::CodeBlock(CodeBlockKind::Fenced(language)) => node("pre", &[(LANGUAGE, language)], ""),
        Tag::CodeBlock(_) => plain("pre"),
        Tag::List(None) => plain("ul"),
        Tag::List(Some(start)) => node("ol", &[("start", &start.to_string())], ""),
        Tag::Item => plain("li"),
        Tag::Emphasis => plain("em"),
        Tag::Strong => plain("strong"),
        Tag::Link { dest_url, .. } if dest_url.starts_with("https://") || dest_url.starts_with("http://") => {
            node(
                "a",
                &[("href", dest_url), ("title", dest_url), ("target", "_blank"), ("rel", "noreferrer")],
                "",
            )
        }
        // An image would contact its host, so only its description stays.
        _ => plain("span"),
    }
}

/// Each block of the top level, with its span in `markdown`.
pub fn blocks(markdown: &str) -> Result<Vec<(Node, Range<usize>)>, String> {
    let mut blocks = Vec::new();
    // The elements that have started and not ended, the outermost first.
    let mut open = Vec::<Node>::new();
    for (event, span) in Parser::new_ext(markdown, Options::ENABLE_TASKLISTS).into_offset_iter() {
        let finished = match event {
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(format!("Its lists and quotes are more than {MAX_DEPTH} deep."));
            }
            Event::Start(tag) => {
                open.push(opened(&tag));
                continue;
            }
            Event::End(_) => open.pop().expect("every end has its start"),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => node("span", &[], &text),
            Event::Code(text) => node("code", &[], &text),
            Event::TaskListMarker(ticked) => node("span", &[(TICKED, &ticked.to_string())], ""),
            Event::HardBreak => node("br", &[], ""),
            Event::Rule => node("hr", &[], ""),
            _ => node("span", &[], " "),
        };
        match open.last_mut() {
            Some(parent) => parent.children.push(finished),
            None => blocks.push((finished, span)),
        }
    }
    Ok(blocks)
}

/// All the text within a node.
pub fn text(node: &Node) -> String {
    node.children.iter().fold(node.text.clone(), |joined, child| joined + &text(child))
}

pub fn attribute<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    node.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| &value[..])
}
