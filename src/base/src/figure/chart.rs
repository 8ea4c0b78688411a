//! Any kind of chart, drawn where no page is at hand.

use serde::Serialize;

use super::draw::Sheet;
use super::{Figure, Plot, Words};
use crate::figure::Drawing;

/// The widths that a chart is drawn at for a page.
const WIDTHS: [f64; 2] = [620.0, 320.0];

/// A chart of any kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the types say it")]
pub enum Chart {
    Shares(Figure),
    Plot(Plot),
    Words(Words),
}

impl Chart {
    fn title(&self) -> &str {
        let (Self::Shares(Figure { title, .. })
        | Self::Plot(Plot { title, .. })
        | Self::Words(Words { title, .. })) = self;
        title
    }

    fn sheet(&self, sheet: &mut Sheet) {
        match self {
            Self::Shares(figure) => figure.plot(sheet),
            Self::Plot(plot) => plot.draw(sheet),
            Self::Words(words) => words.draw(sheet),
        }
    }

    /// A file that stands alone, as [`Figure::svg`] is. `note` says how to read it.
    pub fn svg(&self, caption: &str, note: &str) -> String {
        Sheet::file(WIDTHS[0], [self.title(), caption, note], &|sheet| self.sheet(sheet))
    }

    /// All that a page needs to show it and to save it.
    pub fn drawing(&self, caption: &str, note: &str) -> Drawing {
        let markup =
            WIDTHS.map(|width| Sheet::element(width, self.title(), &|sheet| self.sheet(sheet)).markup());
        Drawing { title: self.title().into(), note: note.into(), markup, file: self.svg(caption, note) }
    }
}
