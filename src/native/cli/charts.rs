//! Charts as SVG and PNG files in a folder.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use brittle_base::figure::slug;

use crate::files_out::write;
use crate::png;

/// A folder that gives each chart a name that no earlier one has.
pub struct ChartFolder<'a> {
    folder: &'a Path,
    taken: BTreeSet<String>,
}

impl<'a> ChartFolder<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, taken: BTreeSet::new() }
    }

    /// Its files are named after `prefix`, which may be empty, and the chart's `id`.
    pub fn add(&mut self, prefix: &str, id: &str, svg: String) -> Result<()> {
        let stem = slug(&format!("{prefix} {id}"));
        let mut candidates = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let stem = candidates.find(|name| self.taken.insert(name.clone())).expect("numbers do not end");
        write(&self.folder.join(format!("{stem}.png")), png::render(&svg)?)?;
        write(&self.folder.join(format!("{stem}.svg")), svg)
    }
}
