//! Renders the Markdown pages of `docs/` as the site's manual.
//!
//! `docs/SUMMARY.md` lists the pages in mdBook's form. mdBook itself is not used, because building it would
//! add minutes to a first build, and its pages need inline scripts, which the site's security policy forbids.

mod contents;
mod markdown;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use self::contents::{Contents, Page};
use self::markdown::{Document, escape};
use crate::root;

/// The manual's folder in the site. It has the same layout as `docs/`, so relative links work in both.
const FOLDER: &str = "manual";

/// Writes the manual into the folder of the `site`.
pub fn write(site: &Path) -> Result<()> {
    let contents = Contents::parse(&read("docs/SUMMARY.md")?);
    let template = read("www/parts/manual.html")?;
    let masthead = read("www/parts/masthead.html")?;

    let mut pictures = BTreeSet::new();
    for page in contents.pages() {
        let source = read(&format!("docs/{}", page.path))?;
        let document = Document::parse(&page.path, &source);
        pictures.extend(document.pictures());
        let html = fill(&template, &masthead, &contents, page, &document);
        store(site, &page.html_path(), html.as_bytes())?;
    }
    for picture in pictures {
        let bytes = fs::read(root().join("docs").join(&picture))
            .with_context(|| format!("Cannot read the manual's picture docs/{picture}"))?;
        store(site, &picture, &bytes)?;
    }
    Ok(())
}

/// Reads a text file, given its path from the top of the repository.
fn read(path: &str) -> Result<String> {
    fs::read_to_string(root().join(path)).with_context(|| format!("Cannot read {path}"))
}

fn store(site: &Path, path_in_manual: &str, bytes: &[u8]) -> Result<()> {
    let file = site.join(FOLDER).join(path_in_manual);
    fs::create_dir_all(file.parent().expect("the file is in the manual's folder"))?;
    fs::write(&file, bytes).with_context(|| format!("Cannot write {}", file.display()))
}

/// The whole HTML of one page.
fn fill(template: &str, masthead: &str, contents: &Contents, page: &Page, document: &Document) -> String {
    let to_site = format!("../{}", page.path_to_top());
    // The masthead is written for the pages at the top of the site.
    let manual_link = format!("href=\"{FOLDER}/index.html\"");
    let masthead = masthead
        .replace(&manual_link, &format!("{manual_link} aria-current=\"true\""))
        .replace("href=\"", &format!("href=\"{to_site}"))
        .replace("src=\"", &format!("src=\"{to_site}"));
    // The page's text goes in last, since it may itself mention these marks.
    template
        .replace("{site}", &to_site)
        .replace("{title}", &escape(&page.title))
        .replace("<!-- masthead -->", &masthead)
        .replace("<!-- contents -->", &contents.sidebar(page))
        .replace("<!-- neighbours -->", &contents.neighbours(page))
        .replace("<!-- text -->", &document.html())
}
