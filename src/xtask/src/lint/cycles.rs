//! Finds sibling modules that use each other, directly or through other siblings.
//!
//! A module counts together with all that is inside it, so `a::x` using `b::y` makes `a` use `b`. A module
//! and its parent may use each other, and code under `#[cfg(test)]` may use anything. Paths are read from the
//! tokens rather than from a syntax tree, so that those within macros such as `html!` count too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The names that lead from a crate's root to a module or an item.
type RustPath = Vec<String>;

/// For each module, the siblings that it uses, each with a file in which it does so.
type Graph<'a> = BTreeMap<RustPath, BTreeMap<RustPath, &'a Path>>;

/// A message for each cycle in each library. A library is a `lib.rs` with the files in and below its folder.
pub fn find(sources: &BTreeMap<PathBuf, String>) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for library in sources.keys().filter(|file| file.ends_with("lib.rs")).filter_map(|file| file.parent()) {
        let graph = graph_of(library, sources)?;
        problems.extend(cycles(&graph).iter().map(|cycle| describe(cycle, &graph)));
    }
    Ok(problems)
}

fn graph_of<'a>(library: &Path, sources: &'a BTreeMap<PathBuf, String>) -> Result<Graph<'a>> {
    let modules: BTreeMap<RustPath, &PathBuf> =
        sources.keys().filter_map(|file| Some((module_of(file.strip_prefix(library).ok()?), file))).collect();
    let mut graph = Graph::new();
    for (module, &file) in &modules {
        let tokens = sources[file].parse().map_err(|error| anyhow!("{}: {error}", file.display()))?;
        for used in paths_used(tokens, module) {
            // The two paths part at a pair of siblings, unless one of them lies within the other.
            let Some(depth) = module.iter().zip(&used).position(|(ours, theirs)| ours != theirs) else {
                continue;
            };
            let sibling = &used[..=depth];
            if modules.contains_key(sibling) {
                graph.entry(module[..=depth].into()).or_default().entry(sibling.into()).or_insert(file);
            }
        }
    }
    Ok(graph)
}

/// The module that a file holds, given the file's path within its library.
fn module_of(file: &Path) -> RustPath {
    let stem = file.with_extension("");
    let names = stem.iter().map(|name| name.to_string_lossy().into_owned());
    names.filter(|name| name != "lib" && name != "mod").collect()
}

/// Each path that starts with `crate` or `super` in some code of `module`, as a path from the crate's root.
fn paths_used(code: TokenStream, module: &[String]) -> Vec<RustPath> {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let mut remaining = &tokens[..];
    let mut used = Vec::new();
    loop {
        remaining = match remaining {
            [] => return used,
            [TokenTree::Punct(_), TokenTree::Group(attribute), after @ ..]
                if attribute.stream().to_string().replace(' ', "") == "cfg(test)" =>
            {
                after_item(after)
            }
            [TokenTree::Ident(keyword), TokenTree::Ident(name), TokenTree::Group(body), after @ ..]
                if keyword == "mod" =>
            {
                used.extend(paths_used(body.stream(), &[module, &[name.to_string()]].concat()));
                after
            }
            [TokenTree::Ident(start), ..] if start == "crate" || start == "super" => {
                read_path(remaining, module.into(), &mut used)
            }
            [TokenTree::Group(group), after @ ..] => {
                used.extend(paths_used(group.stream(), module));
                after
            }
            [_, after @ ..] => after,
        };
    }
}

/// The tokens after the item that `tokens` start with, which ends in a semicolon or a block.
fn after_item(tokens: &[TokenTree]) -> &[TokenTree] {
    let ends_item = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => is_sign(token, ';'),
    };
    tokens.iter().position(ends_item).map_or(&[], |end| &tokens[end + 1..])
}

/// Follows a path such as `super::a::{b, c::d}` from `path`, and adds each of its ends to `used`. Returns the
/// tokens after it.
fn read_path<'a>(tokens: &'a [TokenTree], mut path: RustPath, used: &mut Vec<RustPath>) -> &'a [TokenTree] {
    match tokens {
        [TokenTree::Group(branches), after @ ..] => {
            let branches: Vec<TokenTree> = branches.stream().into_iter().collect();
            for branch in branches.split(|token| is_sign(token, ',')) {
                read_path(branch, path.clone(), used);
            }
            after
        }
        [TokenTree::Ident(name), after @ ..] => {
            match name.to_string().as_str() {
                "crate" => path.clear(),
                "super" => path.truncate(path.len().saturating_sub(1)),
                name => path.push(name.into()),
            }
            match after {
                [first, second, next @ ..] if is_sign(first, ':') && is_sign(second, ':') => {
                    read_path(next, path, used)
                }
                _ => {
                    used.push(path);
                    after
                }
            }
        }
        // The path ends in `*` or in generic arguments.
        _ => {
            used.push(path);
            tokens
        }
    }
}

fn is_sign(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}

/// Each largest set of modules of which every one leads to every other.
fn cycles<'a>(graph: &'a Graph) -> BTreeSet<Vec<&'a RustPath>> {
    let cycle_through = |module: &RustPath| -> Vec<&'a RustPath> {
        let leads_back = |other: &&RustPath| reachable(graph, other).contains(module);
        reachable(graph, module).into_iter().filter(leads_back).collect()
    };
    graph.keys().map(cycle_through).filter(|cycle| !cycle.is_empty()).collect()
}

/// The modules that `start` uses, the modules that those use, and so on.
fn reachable<'a>(graph: &'a Graph, start: &RustPath) -> BTreeSet<&'a RustPath> {
    let uses = |module: &RustPath| graph.get(module).into_iter().flat_map(BTreeMap::keys);
    let mut reached = BTreeSet::new();
    let mut unvisited: Vec<_> = uses(start).collect();
    while let Some(module) = unvisited.pop() {
        if reached.insert(module) {
            unvisited.extend(uses(module));
        }
    }
    reached
}

fn describe(cycle: &[&RustPath], graph: &Graph) -> String {
    let mut message = String::from("These modules form a cycle. Move what they share into another module.");
    for &module in cycle {
        for (sibling, file) in graph[module].iter().filter(|(sibling, _)| cycle.contains(sibling)) {
            message +=
                &format!("\n  {} uses {} in {}", module.join("::"), sibling.join("::"), file.display());
        }
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The uses that are reported for a library with these files.
    fn reported(files: &[(&str, &str)]) -> Vec<String> {
        let files = [("lib.rs", "")].iter().chain(files);
        let sources = files.map(|(name, code)| (Path::new("src").join(name), code.to_string())).collect();
        let messages = find(&sources).unwrap();
        let uses = messages.iter().flat_map(|message| message.lines().skip(1));
        uses.map(|line| line.trim().replace('\\', "/")).collect()
    }

    #[test]
    fn a_cycle_is_found_through_nested_imports_child_modules_and_macros() {
        let uses = reported(&[
            ("a/mod.rs", "mod inner;"),
            ("a/inner.rs", "use crate::{d, b::{self, Thing}};"),
            ("b.rs", "fn view() { html! { <super::c::Chart /> } }"),
            ("c.rs", "use super::a::*;"),
            ("d.rs", ""),
        ]);
        assert_eq!(uses, ["a uses b in src/a/inner.rs", "b uses c in src/b.rs", "c uses a in src/c.rs"]);
    }

    #[test]
    fn siblings_within_a_module_are_checked_too() {
        let uses =
            reported(&[("a/mod.rs", ""), ("a/x.rs", "use super::y::Y;"), ("a/y.rs", "use crate::a::x::X;")]);
        assert_eq!(uses, ["a::x uses a::y in src/a/x.rs", "a::y uses a::x in src/a/y.rs"]);
    }

    #[test]
    fn parents_comments_strings_tests_and_inline_modules_make_no_cycle() {
        let harmless = r#"
            /// Unlike [`crate::a::A`].
            pub(crate) const NAME: &str = "crate::a::A";
            use crate::Shared;
            mod a {}
            mod inline { use super::a; }
            #[cfg(test)]
            mod tests { use crate::a::A; }
        "#;
        assert_eq!(reported(&[("a.rs", "use crate::b::NAME;"), ("b.rs", harmless)]), [""; 0]);
    }

    #[test]
    fn code_after_a_test_only_item_counts() {
        let files = [("a.rs", "use crate::b;"), ("b.rs", "#[cfg(test)] use std::fs; use crate::a;")];
        assert_eq!(reported(&files).len(), 2);
    }
}
