//! Points and lines between two axes.

use serde::Serialize;

use super::MAX_SERIES;
use super::draw::{SMALL, Sheet};
use super::node::{GRID, INK, Node, SERIES, SOFT};
use super::text::width;
use crate::format::percent;

/// Series of points.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Plot {
    /// What it shows.
    pub title: String,
    /// The axis across, and the one upwards.
    pub axes: [Axis; 2],
    /// At most six.
    pub traces: Vec<Trace>,
    /// Faint lines between pairs of points.
    pub links: Vec<[[f64; 2]; 2]>,
    /// A dashed line through these points, and its name.
    pub guide: Option<(String, Vec<[f64; 2]>)>,
}

/// One direction of a [`Plot`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Axis {
    /// What its values are.
    pub name: String,
    /// How far it reaches, and how it is marked.
    pub scale: Scale,
}

/// How an [`Axis`] is marked.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// From 0% to 100%.
    #[default]
    Shares,
    /// Round numbers around the points.
    Numbers,
    /// At powers of ten, evenly spaced. Values that are not positive lie at its low end.
    Powers,
    /// Not at all, since its values mean nothing.
    Bare,
    /// With a name for each of 0, 1, 2 and so on.
    Names(Vec<String>),
}

/// Points of one colour.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trace {
    /// Its name in the legend.
    pub label: String,
    /// Whether a line runs through them.
    pub joined: bool,
    /// In order.
    pub points: Vec<Point>,
}

/// One mark.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Point {
    /// Across and upwards.
    pub at: [f64; 2],
    /// The 95% interval of its height.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// What it stands for, which shows on hover.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tip: String,
    /// The ids of its item and its condition, if it is one trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial: Option<[String; 2]>,
}

impl Axis {
    /// An axis with this name.
    pub fn new(name: &str, scale: Scale) -> Self {
        Self { name: name.into(), scale }
    }

    /// Where a value lies along it.
    fn along(&self, value: f64) -> f64 {
        if self.scale == Scale::Powers { libm::log10(value.max(0.0)) } else { value }
    }

    /// Its ends and its marks, as places [`along`](Self::along) it, given `room` pixels and its values.
    fn lay_out(&self, room: f64, values: Vec<f64>) -> ([f64; 2], Vec<(f64, String)>) {
        let values = values.into_iter().map(|value| self.along(value)).filter(|own| own.is_finite());
        let [low, high] = values.fold([f64::MAX, f64::MIN], |[low, high], own| [low.min(own), high.max(own)]);
        let [low, high] = if low > high { [0.0, 1.0] } else { [low, high] };
        let margin = 0.04 * (high - low).max(1e-3 * high.abs()).max(1e-9);
        match &self.scale {
            Scale::Shares => ([0.0, 1.0], super::draw::TICKS.map(|tick| (tick, percent(tick))).into()),
            Scale::Bare => ([low - margin, high + margin], Vec::new()),
            Scale::Powers => {
                let (first, last) = (low.floor() as i32, (high.ceil() as i32).max(low.floor() as i32 + 1));
                let step = (f64::from(last - first) * 42.0 / room).ceil() as usize;
                let name = |power: i32| match power {
                    -3..=4 => format!("{:.*}", (-power).max(0) as usize, libm::pow(10.0, power.into())),
                    _ => format!("1e{power}").replace('-', "−"),
                };
                let end = high.max(f64::from(first) + 1.0);
                let marks = (first..=last).step_by(step).filter(|&power| f64::from(power) <= end);
                ([first.into(), end], marks.map(|power| (power.into(), name(power))).collect())
            }
            Scale::Names(names) => {
                let widest = names.iter().map(|name| width(name, SMALL)).fold(0.0, f64::max) + 10.0;
                let step = (widest * names.len() as f64 / room).ceil().max(1.0) as usize;
                let marks = names.iter().enumerate().rev().step_by(step);
                (
                    [-0.5, names.len() as f64 - 0.5],
                    marks.map(|(at, name)| (at as f64, name.clone())).collect(),
                )
            }
            Scale::Numbers => {
                // The margin alone adds no negative mark.
                let [low, high] = [(low - margin).max(if low < 0.0 { f64::MIN } else { 0.0 }), high + margin];
                let rough = (high - low) / (room / 60.0).clamp(2.0, 6.0);
                let power = libm::floor(libm::log10(rough));
                let steps = [1.0, 2.0, 5.0, 10.0].map(|own| own * libm::pow(10.0, power));
                let step = steps.into_iter().find(|&step| step >= rough).unwrap_or(rough);
                let decimals = (-libm::floor(libm::log10(step) + 1e-9)).max(0.0) as usize;
                let marks = (low / step).floor() as i64..=(high / step).ceil() as i64;
                let ends = [*marks.start(), *marks.end()].map(|mark| mark as f64 * step);
                let name = |at: f64| {
                    if step < 1e5 || at == 0.0 { format!("{at:.decimals$}") } else { format!("{at:.2e}") }
                };
                let mark = |at: f64| (at, name(at).replace('-', "−"));
                (ends, marks.map(|index| mark(index as f64 * step)).collect())
            }
        }
    }
}

/// Draws a grid that holds the values across and upwards, and returns where a point lies in it.
pub(super) fn frame<'a>(
    sheet: &mut Sheet,
    axes: &'a [Axis; 2],
    [widths, heights]: [Vec<f64>; 2],
) -> impl Fn([f64; 2]) -> [f64; 2] + use<'a> {
    sheet.paragraph(&axes[1].name, SMALL, SOFT);
    let (top, height) = (sheet.y + 12.0, (sheet.width * 0.5).clamp(210.0, 320.0));
    let (up, y_marks) = axes[1].lay_out(height, heights);
    let left = y_marks.iter().map(|(_, name)| width(name, SMALL) + 8.0).fold(2.0, f64::max);
    let right = sheet.width - if axes[0].scale == Scale::Bare { 2.0 } else { 22.0 };
    let (across, x_marks) = axes[0].lay_out(right - left, widths);
    let share = |value: f64, [low, high]: [f64; 2]| ((value - low) / (high - low)).clamp(0.0, 1.0);
    let place = move |[x, y]: [f64; 2]| {
        [left + (right - left) * share(x, across), top + height * (1.0 - share(y, up))]
    };

    let (bottom, nodes) = (top + height, &mut sheet.nodes);
    let outline = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
    nodes.push(Node::stroke(&[&outline], 1.0, GRID));
    for (value, name) in y_marks {
        let y = place([0.0, value])[1];
        nodes.push(Node::stroke(&[&[[left, y], [right, y]]], 1.0, GRID));
        nodes.push(Node::label(&name, [left - 6.0, y], SMALL, "end", SOFT));
    }
    for (value, name) in &x_marks {
        let x = place([*value, 0.0])[0];
        nodes.push(Node::stroke(&[&[[x, top], [x, bottom]]], 1.0, GRID));
        nodes.push(Node::label(name, [x, bottom + 13.0], SMALL, "middle", SOFT));
    }
    let name = super::text::wrap(&axes[0].name, SMALL, right - left, 2);
    let below = bottom + if x_marks.is_empty() { 6.0 } else { 24.0 };
    sheet.y = sheet.set(&name, [(left + right) / 2.0, below], SMALL, "middle", SOFT);
    move |[x, y]| place([axes[0].along(x), axes[1].along(y)])
}

impl Plot {
    fn legend(&self, sheet: &mut Sheet) {
        let mut x = 0.0;
        for (index, trace) in
            self.traces.iter().take(MAX_SERIES).enumerate().filter(|_| self.traces.len() > 1)
        {
            let middle = sheet.key(&trace.label, &mut x);
            sheet.nodes.push(Node::marker(index, middle));
        }
        if self.traces.iter().flat_map(|own| &own.points).any(|point| point.interval.is_some()) {
            let [x, y] = sheet.key("95% interval", &mut x);
            sheet.nodes.push(Node::whisker([[x, y - 6.0], [x, y + 6.0]], [3.0, 0.0], INK));
        }
        if let Some((name, _)) = &self.guide {
            let [x, y] = sheet.key(name, &mut x);
            sheet.nodes.push(Node::stroke(&[&[[x - 10.0, y], [x + 10.0, y]]], 1.0, INK).dashed());
        }
        sheet.y += 10.0;
    }

    pub(super) fn draw(&self, sheet: &mut Sheet) {
        self.legend(sheet);
        let points = || self.traces.iter().flat_map(|trace| &trace.points);
        let heights = points().flat_map(|point| point.interval.unwrap_or([point.at[1]; 2]));
        let place =
            frame(sheet, &self.axes, [points().map(|point| point.at[0]).collect(), heights.collect()]);
        let nodes = &mut sheet.nodes;
        let path = |points: &[[f64; 2]]| Vec::from_iter(points.iter().map(|&at| place(at)));
        nodes.extend(
            self.links.iter().map(|ends| Node::stroke(&[&path(ends)], 0.7, SOFT).with("opacity", "0.45")),
        );
        nodes.extend(self.guide.iter().map(|(_, points)| Node::stroke(&[&path(points)], 1.0, INK).dashed()));
        // The first lies on top.
        for (index, trace) in self.traces.iter().take(MAX_SERIES).enumerate().rev() {
            let line = path(&Vec::from_iter(trace.points.iter().map(|point| point.at)));
            nodes.extend(trace.joined.then(|| Node::stroke(&[&line], 2.0, SERIES[index])));
            for (point, at) in trace.points.iter().zip(line) {
                let ends = point.interval.map(|ends| ends.map(|end| place([point.at[0], end])));
                nodes.extend(
                    ends.map(|ends| Node::whisker(ends, [2.5, 0.0], SERIES[index]).with("opacity", "0.6")),
                );
                nodes.push(point.mark(index, at));
            }
        }
    }
}

impl Point {
    fn mark(&self, series: usize, at: [f64; 2]) -> Node {
        let mut mark = Node::marker(series, at);
        mark.children.extend((!self.tip.is_empty()).then(|| Node::holding("title", &self.tip)));
        match &self.trial {
            Some([item, condition]) => mark.with("data-item", item).with("data-condition", condition),
            None => mark,
        }
    }
}
