//! Markdown as elements. It may come from a link, so it can make only text, lists and links to the web.

use std::ops::Range;

use brittle_base::figure::Node;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};

/// How deep quotes, lists and emphasis may lie within each other.
pub const MAX_DEPTH: usize = 16;
/// On a fenced block, its language.
pub const LANGUAGE: &str = "data-language";
/// On the box of an entry in a task list, whether it is ticked.
pub const TICKED: &str = "data-ticked";
/// On a heading of the first level.
pub const TITLE: &str = "data-title";

fn node(tag: &'static str, attributes: &[(&'static str, &str)], text: &str) -> Node {
    let attributes = attributes.iter().map(|&(name, value)| (name, value.into())).collect();
    Node { tag, attributes, children: Vec::new(), text: text.into() }
}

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

/// Each block of the top level, with its place in `markdown`.
pub fn blocks(markdown: &str) -> Result<Vec<(Node, Range<usize>)>, String> {
    let (mut done, mut open) = (Vec::new(), Vec::<Node>::new());
    for (event, place) in Parser::new_ext(markdown, Options::ENABLE_TASKLISTS).into_offset_iter() {
        let whole = match event {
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
            Some(parent) => parent.children.push(whole),
            None => done.push((whole, place)),
        }
    }
    Ok(done)
}

/// All the text within it.
pub fn text(node: &Node) -> String {
    node.children.iter().fold(node.text.clone(), |all, child| all + &text(child))
}

/// The value of its attribute.
pub fn attribute<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    node.attributes.iter().find(|(own, _)| *own == name).map(|(_, value)| &value[..])
}
