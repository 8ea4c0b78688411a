//! Lines of many points, such as those of a network in training.

use super::draw::{SMALL, Sheet};
use super::node::{INK, Node, SERIES, SOFT};
use super::plot::{Axis, Scale, frame};
use super::{MAX_SERIES, Table};
use crate::format::{exact_percent, significant};

/// A whole line, and three kinds of broken one.
const DASHES: [&str; 4] = ["none", "7 4", "1.5 3", "8 3 1.5 3"];
/// The most rows of a table.
const ROWS: usize = 20;

/// Lines between two axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curves {
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub note: String,
    /// The axis across, and the one upwards.
    pub axes: [Axis; 2],
    /// The first lies on top.
    pub curves: Vec<Curve>,
    /// Each entry's name, its colour unless it stands for all, and its dash.
    pub legend: Vec<(String, Option<usize>, usize)>,
    /// Named upright lines.
    pub marks: Vec<(String, f64)>,
    /// Places across that it shows even while no curve reaches them.
    pub reach: Vec<f64>,
}

/// One line.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Its column in the table.
    pub label: String,
    /// Below six.
    pub colour: usize,
    /// Below four; zero is a whole line.
    pub dash: usize,
    /// From left to right.
    pub knots: Vec<Knot>,
}

/// One point of a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    /// Across and upwards.
    pub at: [f64; 2],
    /// The lower and the upper edge of the shading around it.
    pub band: [f64; 2],
}

impl Curves {
    /// As [`Figure::draw`](super::Figure::draw).
    pub fn draw(&self, width: f64) -> Node {
        Sheet::element(width, &self.title, &|sheet| self.plot(sheet))
    }

    /// As [`Figure::svg`](super::Figure::svg).
    pub fn svg(&self, caption: &str) -> String {
        Sheet::file(620.0, [&self.title, caption, &self.note], &|sheet| self.plot(sheet))
    }

    /// Up to 20 of the places across, the last among them, with a column for each curve.
    pub fn table(&self) -> Table {
        let mut places: Vec<_> = self.knots().map(|knot| knot.at[0]).collect();
        places.sort_by(f64::total_cmp);
        places.dedup();
        let write = if self.axes[1].scale == Scale::Shares { exact_percent } else { significant };
        let row = |&place: &f64| {
            let cell = |curve: &Curve| {
                curve.knots.iter().find(|knot| knot.at[0] == place).map(|own| write(own.at[1]))
            };
            [place.to_string()]
                .into_iter()
                .chain(self.curves.iter().map(|own| cell(own).unwrap_or_default()))
                .collect()
        };
        let labels = self.curves.iter().map(|curve| curve.label.clone());
        Table {
            title: self.title.clone(),
            note: String::new(),
            columns: [self.axes[0].name.clone()].into_iter().chain(labels).collect(),
            rows: places.iter().rev().step_by(places.len().div_ceil(ROWS).max(1)).rev().map(row).collect(),
        }
    }

    fn knots(&self) -> impl Iterator<Item = &Knot> {
        self.curves.iter().flat_map(|curve| &curve.knots)
    }

    fn plot(&self, sheet: &mut Sheet) {
        let line = |points: &[[f64; 2]], colour: Option<usize>, dash: usize| {
            let paint = colour.map_or(SOFT, |colour| SERIES[colour % MAX_SERIES]);
            Node::stroke(&[points], 2.0, paint)
                .with("stroke-dasharray", DASHES[dash])
                .with("stroke-linejoin", "round")
        };
        let mut x = 0.0;
        for (label, colour, dash) in &self.legend {
            let [x, y] = sheet.key(label, &mut x);
            sheet.nodes.push(line(&[[x - 10.0, y], [x + 12.0, y]], *colour, *dash));
            sheet
                .nodes
                .extend(colour.filter(|_| *dash == 0).map(|own| Node::marker(own % MAX_SERIES, [x, y])));
        }
        sheet.y += 8.0;
        let widths = self.knots().map(|knot| knot.at[0]).chain(self.reach.iter().copied());
        let place =
            frame(sheet, &self.axes, [widths.collect(), self.knots().flat_map(|knot| knot.band).collect()]);
        for (index, (name, across)) in self.marks.iter().enumerate() {
            let ends @ [_, [x, top]] = [-f64::MAX, f64::MAX].map(|height| place([*across, height]));
            let (anchor, gap) = if x > 0.6 * sheet.width { ("end", -4.0) } else { ("start", 4.0) };
            sheet.nodes.push(Node::stroke(&[&ends], 1.0, SOFT).dashed());
            let y = top + 24.0 + 14.0 * (index % 10) as f64;
            sheet.nodes.push(Node::label(name, [x + gap, y], SMALL, anchor, INK));
        }
        for Curve { colour, dash, knots, .. } in self.curves.iter().rev() {
            if knots.iter().any(|knot| knot.band[0] < knot.band[1]) {
                let edge = |side: usize| {
                    Vec::from_iter(knots.iter().map(|knot| place([knot.at[0], knot.band[side]])))
                };
                let outline = Vec::from_iter(edge(0).into_iter().chain(edge(1).into_iter().rev()));
                sheet.nodes.push(Node::area(&outline, SERIES[colour % MAX_SERIES]).with("opacity", "0.16"));
            }
            let points = Vec::from_iter(knots.iter().map(|knot| place(knot.at)));
            sheet.nodes.push(line(&points, Some(*colour), *dash));
            // A shape at its end tells it from the others without colour.
            sheet.nodes.extend(
                points.last().filter(|_| *dash == 0).map(|&end| Node::marker(colour % MAX_SERIES, end)),
            );
        }
    }
}
