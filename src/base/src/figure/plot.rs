//! Points and lines between two axes.

use serde::{Deserialize, Serialize};

use super::MAX_SERIES;
use super::axes::{Axis, draw_grid};
use super::canvas::Canvas;
use super::node::{INK, Node, SERIES, SOFT};

/// Series of points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub title: String,
    /// The axis across, and the one upwards.
    pub axes: [Axis; 2],
    /// Only the first [`MAX_SERIES`] are drawn, and the first lies on top.
    pub traces: Vec<Trace>,
    /// Faint lines between pairs of points.
    pub links: Vec<[[f64; 2]; 2]>,
    /// A dashed line through these points, and its name.
    pub guide: Option<(String, Vec<[f64; 2]>)>,
}

/// Points of one colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Its name in the legend.
    pub label: String,
    /// Whether a line runs through them.
    pub joined: bool,
    pub points: Vec<Point>,
}

/// One mark.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Its values across and upwards.
    pub at: [f64; 2],
    /// The 95% interval of its height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// What it stands for, which shows on hover.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tip: String,
    /// The ids of its item and its condition, if it is one trial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<[String; 2]>,
}

impl Plot {
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.traces.iter().flat_map(|trace| &trace.points)
    }

    fn legend(&self, canvas: &mut Canvas) {
        let mut x = 0.0;
        if self.traces.len() > 1 {
            for (index, trace) in self.traces.iter().take(MAX_SERIES).enumerate() {
                let middle = canvas.legend_entry(&trace.label, &mut x);
                canvas.nodes.push(Node::marker(index, middle));
            }
        }
        if self.points().any(|point| point.interval.is_some()) {
            let [x, y] = canvas.legend_entry("95% interval", &mut x);
            canvas.nodes.push(Node::whisker([[x, y - 6.0], [x, y + 6.0]], [3.0, 0.0], INK));
        }
        if let Some((name, _)) = &self.guide {
            let [x, y] = canvas.legend_entry(name, &mut x);
            canvas.nodes.push(Node::stroke(&[&[[x - 10.0, y], [x + 10.0, y]]], 1.0, INK).dashed());
        }
        canvas.y += 10.0;
    }

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        self.legend(canvas);
        let xs: Vec<_> = self.points().map(|point| point.at[0]).collect();
        let ys: Vec<_> = self.points().flat_map(|point| point.interval.unwrap_or([point.at[1]; 2])).collect();
        let to_pixel = draw_grid(canvas, &self.axes, &xs, &ys);
        let nodes = &mut canvas.nodes;

        for ends in &self.links {
            nodes.push(Node::stroke(&[&ends.map(&to_pixel)], 0.7, SOFT).with("opacity", "0.45"));
        }
        if let Some((_, points)) = &self.guide {
            let line: Vec<_> = points.iter().copied().map(&to_pixel).collect();
            nodes.push(Node::stroke(&[&line], 1.0, INK).dashed());
        }
        for (index, trace) in self.traces.iter().take(MAX_SERIES).enumerate().rev() {
            let line: Vec<_> = trace.points.iter().map(|point| to_pixel(point.at)).collect();
            if trace.joined {
                nodes.push(Node::stroke(&[&line], 2.0, SERIES[index]));
            }
            for (point, pixel) in trace.points.iter().zip(line) {
                if let Some(interval) = point.interval {
                    let ends = interval.map(|end| to_pixel([point.at[0], end]));
                    nodes.push(Node::whisker(ends, [2.5, 0.0], SERIES[index]).with("opacity", "0.6"));
                }
                nodes.push(point.mark(index, pixel));
            }
        }
    }
}

impl Point {
    /// Its marker, which names its trial so that a click on the page can open that.
    fn mark(&self, series: usize, at: [f64; 2]) -> Node {
        let mut mark = Node::marker(series, at);
        if !self.tip.is_empty() {
            mark.children.push(Node::with_text("title", &self.tip));
        }
        match &self.trial {
            Some([item, condition]) => mark.with("data-item", item).with("data-condition", condition),
            None => mark,
        }
    }
}
