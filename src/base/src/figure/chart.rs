//! Any kind of chart, drawn where no page is at hand.

use serde::{Deserialize, Serialize};

use super::canvas::{Canvas, FileText};
use super::{Drawing, Figure, Plot, Words};

/// The widths that a chart is drawn at for a wide and for a narrow screen.
const WIDTHS: [f64; 2] = [620.0, 320.0];

/// A chart of any kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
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

    fn draw(&self, canvas: &mut Canvas) {
        match self {
            Self::Shares(figure) => figure.plot(canvas),
            Self::Plot(plot) => plot.draw(canvas),
            Self::Words(words) => words.draw(canvas),
        }
    }

    /// A file that stands alone, as [`Figure::svg`] is. `note` says how to read it.
    pub fn svg(&self, caption: &str, note: &str) -> String {
        Canvas::file(WIDTHS[0], FileText { title: self.title(), caption, note }, &|canvas| self.draw(canvas))
    }

    /// All that a page needs to show it and to save it.
    pub fn drawing(&self, caption: &str, note: &str) -> Drawing {
        let markup =
            WIDTHS.map(|width| Canvas::element(width, self.title(), &|canvas| self.draw(canvas)).markup());
        Drawing { title: self.title().into(), note: note.into(), markup, file: self.svg(caption, note) }
    }
}
