//! Checks the renderer, the documentation's links and listings, and the pages' links to the manual.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use walkdir::WalkDir;

use super::markdown::{is_external, resolve, text_until};
use super::*;

/// The paths of the files with this extension under a folder. All paths start at the top of the repository.
fn files_under(folder: &str, extension: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(root().join(folder)).sort_by_file_name() {
        let file = entry.unwrap().into_path();
        if file.extension().is_some_and(|actual| actual == extension) {
            paths.push(file.strip_prefix(root()).unwrap().to_string_lossy().replace('\\', "/"));
        }
    }
    paths
}

/// Whether a link in the file at `from` leads to a file that exists, and to one of its headings if
/// it names one.
fn has_target(from: &str, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let Some(path) = resolve(from, file) else { return false };
    if anchor.is_empty() {
        return root().join(path).exists();
    }
    let Ok(source) = read(&path) else { return false };
    let is_anchor =
        |event: &Event| matches!(event, Event::Start(Tag::Heading { id: Some(id), .. }) if **id == *anchor);
    Document::parse(&path, &source).events.iter().any(is_anchor)
}

/// The text from each `opening`, such as ` src="`, to the next quotation mark.
fn attribute_values<'a>(html: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    html.split(opening).skip(1).map(|tail| tail.split('"').next().unwrap())
}

fn html_of(path: &str, source: &str) -> String {
    Document::parse(path, source).html()
}

#[test]
fn every_link_and_picture_in_the_documentation_has_a_target() {
    let mut broken = Vec::new();
    for path in files_under("docs", "md").into_iter().chain(["README.md".into(), "CHANGELOG.md".into()]) {
        let source = read(&path).unwrap();
        for event in Document::parse(&path, &source).events {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !is_external(&dest_url)
                && !has_target(&path, &dest_url)
            {
                broken.push(format!("{path}: {dest_url}"));
            }
        }
    }
    assert!(broken.is_empty(), "These links are broken: {broken:#?}");
}

#[test]
fn the_check_of_links_notices_a_missing_file_or_heading() {
    assert!(has_target("docs/guides/hosting.md", "../glossary.md#baseline"));
    assert!(!has_target("docs/guides/hosting.md", "../glossary.md#no-such-heading"));
    assert!(!has_target("docs/guides/hosting.md", "glossary.md"));
    assert!(!has_target("README.md", "../README.md"));
}

#[test]
fn the_summary_lists_every_page_once() {
    let contents = Contents::parse(&read("docs/SUMMARY.md").unwrap());
    let mut listed: Vec<_> = contents.pages().map(|page| format!("docs/{}", page.path)).collect();
    let mut present = files_under("docs", "md");
    present.retain(|path| path != "docs/SUMMARY.md");
    listed.sort();
    present.sort();
    assert_eq!(listed, present);
}

#[test]
fn every_link_from_a_control_to_the_manual_has_a_target() {
    let mut broken = Vec::new();
    for path in files_under("src/web", "rs") {
        let source = read(&path).unwrap();
        for arguments in source.split("manual_link(").skip(1) {
            // The function's own definition is followed by a parameter, and not by a string.
            let Some(literal) = arguments.trim_start().strip_prefix('"') else { continue };
            let target = literal.split('"').next().unwrap();
            let (page, anchor) = target.split_once('#').unwrap_or((target, ""));
            let link = format!("{}.md#{anchor}", page.trim_end_matches(".html"));
            if !has_target("docs/index.md", &link) {
                broken.push(format!("{path}: {target}"));
            }
        }
    }
    assert!(broken.is_empty(), "These links to the manual are broken: {broken:#?}");
}

/// A listing that opens with "```rust PATH" quotes that file, with `// …` wherever it leaves something out.
#[test]
fn every_listing_that_names_a_file_is_in_that_file() {
    let without_spaces = |text: &str| text.split_whitespace().collect::<String>();
    let mut outdated = Vec::new();
    for page in files_under("docs", "md") {
        let source = read(&page).unwrap();
        let mut events = Document::parse(&page, &source).events.into_iter();
        while let Some(event) = events.next() {
            let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(opening))) = event else { continue };
            let Some((_, path)) = opening.split_once(' ') else { continue };
            let code = without_spaces(&read(path).unwrap());
            for quotation in text_until(&mut events, TagEnd::CodeBlock).split("// …") {
                if !code.contains(&without_spaces(quotation)) {
                    outdated.push(format!("{page} quotes this, which is not in {path}:\n{quotation}"));
                }
            }
        }
    }
    assert!(outdated.is_empty(), "{}", outdated.join("\n"));
}

#[test]
fn headings_get_the_ids_that_github_gives_them() {
    let html = html_of("page.md", "# 8-bit weights\n## A model's `top_k`, and more?\n## Limits\n## Limits");
    for id in ["8-bit-weights", "a-models-top_k-and-more", "limits", "limits-1"] {
        assert!(html.contains(&format!(" id=\"{id}\"")), "{id} is not in {html}");
    }
}

#[test]
fn links_lead_to_pages_and_those_that_leave_the_manual_become_text() {
    let source = "[a](../glossary.md#seed) [b](#here) [c](https://example.org/c.md) [d](../../Cargo.toml)";
    assert_eq!(
        html_of("guides/page.md", source),
        "<p><a href=\"../glossary.html#seed\">a</a> <a href=\"#here\">b</a> \
         <a href=\"https://example.org/c.md\">c</a> d</p>\n"
    );
}

#[test]
fn raw_html_is_shown_as_text() {
    assert_eq!(html_of("page.md", "a <script>b</script>"), "<p>a &lt;script&gt;b&lt;/script&gt;</p>\n");
}

#[test]
fn a_page_links_to_its_neighbours_across_parts() {
    let contents = Contents::parse("# Summary\n\n[Start](index.md)\n\n# Guides\n\n- [A & B](guides/a.md)");
    let pages: Vec<_> = contents.pages().collect();
    assert_eq!(
        contents.neighbours(pages[0]),
        "<a rel=\"next\" href=\"guides/a.html\"><span>Next</span> A &amp; B</a>"
    );
    assert_eq!(
        contents.neighbours(pages[1]),
        "<a rel=\"prev\" href=\"../index.html\"><span>Previous</span> Start</a>"
    );
    assert_eq!(contents.sidebar(pages[0]).matches("<h2>").count(), 1);
}

#[test]
fn the_written_manual_needs_only_files_of_the_site() {
    let site = tempfile::tempdir().unwrap();
    write(site.path()).unwrap();
    for page in Contents::parse(&read("docs/SUMMARY.md").unwrap()).pages() {
        let path = format!("{FOLDER}/{}", page.html_path());
        let html = fs::read_to_string(site.path().join(&path)).unwrap();
        // The site's policy would block an inline style or script.
        assert!(!html.contains(" style=\"") && !html.contains("<script>"), "{path}");
        let links = attribute_values(&html, " href=\"").filter(|target| !is_external(target));
        for target in links.chain(attribute_values(&html, " src=\"")) {
            let file = resolve(&path, target.split('#').next().unwrap()).unwrap();
            let is_in_site = site.path().join(&file).exists() || root().join("www").join(&file).exists();
            assert!(is_in_site, "{path} needs {target}");
        }
    }
}
