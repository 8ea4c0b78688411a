//! A whole figure: its plot and legend for the page, and with its title and caption as a file.

use super::node::{INK, Node, PAPER, Paint, SERIES, SOFT, number};
use super::text::{LEADING, width, wrap};
use super::{Figure, MAX_SERIES, Series, Shape, bars, heat, lines};
use crate::format::percent;

pub(super) const TICKS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// The size of ticks and of the legend.
pub(super) const SMALL: f64 = 11.5;
const MIN_WIDTH: f64 = 240.0;
const MARGIN: f64 = 20.0;

/// Elements, laid out from the top down.
pub(super) struct Sheet {
    pub nodes: Vec<Node>,
    pub width: f64,
    /// Where the next part starts.
    pub y: f64,
}

impl Sheet {
    /// What `plot` draws, as an element of a page.
    pub fn element(width: f64, title: &str, plot: &dyn Fn(&mut Self)) -> Node {
        let mut sheet = Self { nodes: Vec::new(), width: width.max(MIN_WIDTH), y: 0.0 };
        plot(&mut sheet);
        Self::root(title, sheet.nodes, [0.0, sheet.width, sheet.y + 4.0]).with("class", "plot")
    }

    /// The same as a file.
    pub fn file(width: f64, [title, caption, note]: [&str; 3], plot: &dyn Fn(&mut Self)) -> String {
        let mut sheet = Self { nodes: Vec::new(), width, y: 0.0 };
        // Bold letters are wider.
        sheet.y = sheet.set(&wrap(title, 18.5, width, 4), [0.0; 2], 16.0, "start", INK) + 2.0;
        sheet.nodes = sheet.nodes.into_iter().map(Node::bold).collect();
        sheet.paragraph(caption, 12.0, SOFT);
        sheet.y += 8.0;
        plot(&mut sheet);
        sheet.y += 10.0;
        sheet.paragraph(note, SMALL, SOFT);

        let [width, height] = [width, sheet.y].map(|side| (side + 2.0 * MARGIN).ceil());
        let place = [("x", -MARGIN), ("y", -MARGIN), ("width", width), ("height", height)];
        let paper = Node::new("rect", Vec::new()).numbers(&place).filled(PAPER);
        sheet.nodes.splice(..0, [Node::holding("title", title), paper]);
        let mut xml = String::new();
        Self::root(title, sheet.nodes, [-MARGIN, width, height])
            .with("xmlns", "http://www.w3.org/2000/svg")
            .with("font-family", "'DejaVu Sans', Helvetica, Arial, sans-serif")
            .write(&mut xml, true);
        xml
    }

    fn root(title: &str, nodes: Vec<Node>, [corner, width, height]: [f64; 3]) -> Node {
        Node::new("svg", nodes)
            .numbers(&[("width", width), ("height", height)])
            .with("viewBox", &[corner, corner, width, height].map(number).join(" "))
            .with("role", "img")
            .with("aria-label", title)
    }

    /// Sets `lines` from `top` down, and returns where they end.
    pub fn set(
        &mut self,
        lines: &[String],
        [x, top]: [f64; 2],
        size: f64,
        anchor: &str,
        paint: Paint,
    ) -> f64 {
        lines.iter().fold(top, |y, line| {
            self.nodes.push(Node::label(line, [x, y + size * LEADING / 2.0], size, anchor, paint));
            y + size * LEADING
        })
    }

    /// Sets a paragraph across the sheet.
    pub fn paragraph(&mut self, text: &str, size: f64, paint: Paint) {
        self.y = self.set(&wrap(text, size, self.width, 12), [0.0, self.y], size, "start", paint);
    }

    /// Adds an entry to the legend at `x`, or on a new line, and returns the middle of its symbol.
    pub fn key(&mut self, label: &str, x: &mut f64) -> [f64; 2] {
        const SYMBOL: f64 = 26.0;
        let lines = wrap(label, SMALL, self.width - SYMBOL, 3);
        let wide = if lines.len() > 1 { self.width } else { SYMBOL + width(label, SMALL) };
        if *x == 0.0 || *x + wide > self.width {
            (*x, self.y) = (0.0, self.y + 4.0 + SMALL * LEADING * lines.len().max(1) as f64);
        }
        let top = self.y - SMALL * LEADING * lines.len().max(1) as f64;
        self.set(&lines, [*x + SYMBOL, top], SMALL, "start", INK);
        let middle = [*x + 10.0, top + SMALL * LEADING / 2.0];
        *x += wide + 14.0;
        middle
    }
}

impl Figure {
    /// The plot and its legend as an `svg` element of class `plot`, `width` pixels wide (at least 240).
    /// The title and the note are left to the page.
    pub fn draw(&self, width: f64) -> Node {
        Sheet::element(width, &self.title, &|sheet| self.plot(sheet))
    }

    /// A file that stands alone: on white, with the title, `caption` and the note.
    pub fn svg(&self, caption: &str) -> String {
        let width = if self.shape == Shape::Lines { 560.0 } else { 760.0 };
        Sheet::file(width, [&self.title, caption, &self.note], &|sheet| self.plot(sheet))
    }

    /// The series that have a colour.
    pub(super) fn drawn(&self) -> &[Series] {
        &self.series[..self.series.len().min(MAX_SERIES)]
    }

    pub(super) fn plot(&self, sheet: &mut Sheet) {
        let draw = match self.shape {
            Shape::Bars => bars::draw,
            Shape::Lines => lines::draw,
            Shape::Heat => return heat::draw(self, sheet),
        };
        self.legend(sheet);
        sheet.y += 10.0;
        draw(self, sheet);
    }

    fn legend(&self, sheet: &mut Sheet) {
        let (mut x, series) = (0.0, self.drawn());
        let across = |[x, y]: [f64; 2]| [[x - 10.0, y], [x + 10.0, y]];
        let upright = |[x, y]: [f64; 2]| [[x, y - 6.0], [x, y + 6.0]];
        let is_lines = self.shape == Shape::Lines;
        for (index, own) in
            series.iter().enumerate().filter(|_| series.len() > 1 || series[0].label != self.value_name)
        {
            let middle = sheet.key(&own.label, &mut x);
            sheet.nodes.extend(is_lines.then(|| Node::stroke(&[&across(middle)], 2.0, SERIES[index])));
            sheet.nodes.push(Node::marker(index, middle));
        }
        if series.iter().flat_map(|own| own.values.iter().flatten()).any(|share| share.interval.is_some()) {
            let middle = sheet.key("95% interval", &mut x);
            let (ends, cap) =
                if is_lines { (upright(middle), [3.0, 0.0]) } else { (across(middle), [0.0, 3.0]) };
            sheet.nodes.push(Node::whisker(ends, cap, INK));
        }
        if let Some((name, share)) = &self.reference {
            let middle = sheet.key(&format!("{name} ({})", percent(*share)), &mut x);
            let ends = if is_lines { across(middle) } else { upright(middle) };
            sheet.nodes.push(Node::stroke(&[&ends], 1.0, INK).dashed());
        }
    }
}
