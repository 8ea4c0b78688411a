//! Turns one Markdown file into HTML, with the links and heading ids that it has on GitHub.

use std::collections::BTreeMap;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A parsed Markdown file, in which every heading has an id.
pub struct Document<'a> {
    /// The file's path, from which its relative links are resolved.
    path: &'a str,
    pub events: Vec<Event<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(path: &'a str, source: &'a str) -> Self {
        let mut events: Vec<_> = Parser::new_ext(source, Options::ENABLE_TABLES).collect();
        let mut ids = HeadingIds::default();
        for index in 0..events.len() {
            let (head, following) = events.split_at_mut(index + 1);
            if let Event::Start(Tag::Heading { level, id, .. }) = &mut head[index] {
                let text = text_until(&mut following.iter().cloned(), TagEnd::Heading(*level));
                *id = Some(ids.assign(&text).into());
            }
        }
        Self { path, events }
    }

    /// The paths of the pictures that it shows, from the folder that its own path starts at.
    pub fn pictures(&self) -> impl Iterator<Item = String> {
        self.events.iter().filter_map(|event| match event {
            Event::Start(Tag::Image { dest_url, .. }) => resolve(self.path, dest_url),
            _ => None,
        })
    }

    /// The HTML of its text. Its path must start at `docs/`, as `guides/hosting.md` does.
    pub fn html(&self) -> String {
        let mut events = Vec::new();
        let mut is_in_dropped_link = false;
        for event in self.events.iter().cloned() {
            match event {
                Event::Start(Tag::Link { link_type, dest_url, title, id }) => match self.href(&dest_url) {
                    Some(href) => {
                        events.push(Event::Start(Tag::Link { link_type, dest_url: href.into(), title, id }));
                    }
                    None => is_in_dropped_link = true,
                },
                Event::End(TagEnd::Link) if is_in_dropped_link => is_in_dropped_link = false,
                Event::Html(markup) | Event::InlineHtml(markup) => events.push(Event::Text(markup)),
                other => events.push(other),
            }
        }
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        // A wide table or listing scrolls by itself, and must take the focus for a keyboard to scroll it.
        html.replace("<table>", "<div class=\"scrolls\" tabindex=\"0\"><table>")
            .replace("</table>", "</table></div>")
            .replace("<pre>", "<pre class=\"scrolls\" tabindex=\"0\">")
    }

    /// Where a link leads in the manual. The site does not hold the files outside `docs/`, so a link to one
    /// of those leads nowhere, and only its text is shown.
    fn href(&self, target: &str) -> Option<String> {
        if is_external(target) {
            return Some(target.into());
        }
        let (file, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
        resolve(self.path, file).map(|_| html_name(file) + fragment)
    }
}

/// Gives the headings of one file their ids, by GitHub's rules.
#[derive(Default)]
struct HeadingIds {
    uses: BTreeMap<String, usize>,
}

impl HeadingIds {
    /// The heading in lower case, without punctuation and with hyphens for spaces.
    /// A repeated one gets a number.
    fn assign(&mut self, heading: &str) -> String {
        let mut id = heading.to_lowercase().replace(' ', "-");
        id.retain(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
        let uses = self.uses.entry(id.clone()).or_default();
        let earlier_uses = *uses;
        *uses += 1;
        if earlier_uses == 0 { id } else { format!("{id}-{earlier_uses}") }
    }
}

/// Whether a link leads to another host.
pub fn is_external(target: &str) -> bool {
    target.contains("://")
}

/// The path of the file that the file at `from` calls `relative`, unless that lies above the folder where
/// `from` starts. An empty `relative`, as in a link to a heading of the same page, means that file itself.
pub fn resolve(from: &str, relative: &str) -> Option<String> {
    if relative.is_empty() {
        return Some(from.into());
    }
    let mut segments: Vec<_> = from.split('/').collect();
    segments.pop();
    for segment in relative.split('/') {
        match segment {
            "." | "" => {}
            ".." => _ = segments.pop()?,
            name => segments.push(name),
        }
    }
    Some(segments.join("/"))
}

/// The name of the page that a Markdown file becomes. Any other file keeps its name.
pub fn html_name(path: &str) -> String {
    path.strip_suffix(".md").map_or_else(|| path.into(), |stem| format!("{stem}.html"))
}

/// Takes the events up to and including `end`, and returns their text without its formatting.
pub fn text_until<'a>(events: &mut impl Iterator<Item = Event<'a>>, end: TagEnd) -> String {
    let mut text = String::new();
    for event in events.take_while(|event| *event != Event::End(end)) {
        if let Event::Text(piece) | Event::Code(piece) = event {
            text += &piece;
        }
    }
    text
}

/// Makes text safe between HTML tags and in a quoted attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
