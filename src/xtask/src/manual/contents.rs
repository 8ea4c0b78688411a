//! The table of contents, and the navigation that is made from it.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::markdown::{escape, html_name, text_until};

/// The manual's pages in reading order, as `docs/SUMMARY.md` lists them.
pub struct Contents {
    parts: Vec<Part>,
}

/// The pages under one heading of the summary.
struct Part {
    /// The first part has none, since the summary's first heading is the title of the summary itself.
    heading: Option<String>,
    pages: Vec<Page>,
}

/// One entry of the table of contents.
#[derive(PartialEq)]
pub struct Page {
    pub title: String,
    /// The path of its source from `docs/`, such as `guides/hosting.md`.
    pub path: String,
}

impl Page {
    /// Its path from the top of the manual, such as `guides/hosting.html`.
    pub fn html_path(&self) -> String {
        html_name(&self.path)
    }

    /// The relative path from its folder to the top of the manual, such as `../`.
    pub fn path_to_top(&self) -> String {
        "../".repeat(self.path.matches('/').count())
    }

    fn href_from(&self, current: &Self) -> String {
        escape(&(current.path_to_top() + &self.html_path()))
    }
}

impl Contents {
    /// Each heading starts a part, and each link is a page of that part.
    pub fn parse(summary: &str) -> Self {
        let mut parts = vec![Part { heading: None, pages: Vec::new() }];
        let mut is_past_title = false;
        let mut events = Parser::new(summary);
        while let Some(event) = events.next() {
            match event {
                Event::Start(Tag::Heading { level, .. }) if is_past_title => {
                    let heading = text_until(&mut events, TagEnd::Heading(level));
                    parts.push(Part { heading: Some(heading), pages: Vec::new() });
                }
                Event::Start(Tag::Heading { .. }) => is_past_title = true,
                Event::Start(Tag::Link { dest_url, .. }) => {
                    let page =
                        Page { title: text_until(&mut events, TagEnd::Link), path: dest_url.into_string() };
                    parts.last_mut().expect("there is always a first part").pages.push(page);
                }
                _ => {}
            }
        }
        Self { parts }
    }

    pub fn pages(&self) -> impl Iterator<Item = &Page> {
        self.parts.iter().flat_map(|part| &part.pages)
    }

    /// The list of all pages, as it stands beside the `current` one.
    pub fn sidebar(&self, current: &Page) -> String {
        let mut html = String::new();
        for part in &self.parts {
            if let Some(heading) = &part.heading {
                html += &format!("<h2>{}</h2>\n", escape(heading));
            }
            html += "<ul>\n";
            for page in &part.pages {
                let href = page.href_from(current);
                let mark = if page == current { " aria-current=\"page\"" } else { "" };
                html += &format!("<li><a href=\"{href}\"{mark}>{}</a></li>\n", escape(&page.title));
            }
            html += "</ul>\n";
        }
        html
    }

    /// Links to the pages before and after the `current` one.
    pub fn neighbours(&self, current: &Page) -> String {
        let link = |page: Option<&Page>, relation: &str, word: &str| {
            let Some(page) = page else { return String::new() };
            let href = page.href_from(current);
            format!("<a rel=\"{relation}\" href=\"{href}\"><span>{word}</span> {}</a>", escape(&page.title))
        };
        let previous = self.pages().take_while(|&page| page != current).last();
        let next = self.pages().skip_while(|&page| page != current).nth(1);
        link(previous, "prev", "Previous") + &link(next, "next", "Next")
    }
}
