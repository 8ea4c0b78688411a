//! A line for each series, over evenly spaced categories.

use super::Figure;
use super::draw::{SMALL, Sheet, TICKS};
use super::node::{GRID, INK, Node, PAPER, SERIES, SOFT};
use super::text::{width, wrap};
use crate::format::percent;
use crate::order::sort;

const LEFT: f64 = 42.0;
/// The room that a value's label takes.
const LABEL: [f64; 2] = [36.0, 13.0];

pub(super) fn draw(figure: &Figure, sheet: &mut Sheet) {
    let (series, count) = (figure.drawn(), figure.categories.len());
    // Where every point cannot have its value, each line has its last one in the margin.
    let is_roomy = series.len() <= 2 && (sheet.width - LEFT) / count as f64 >= LABEL[0];
    let right = sheet.width - if is_roomy { 0.0 } else { 54.0 };
    let slot = (right - LEFT) / count.max(1) as f64;
    sheet.paragraph(&figure.value_name, SMALL, SOFT);
    let (top, height) = (sheet.y + 16.0, (sheet.width * 0.5).clamp(170.0, 280.0));
    let x = |category: usize| LEFT + slot * (category as f64 + 0.5);
    let y = |share: f64| top + height * (1.0 - share.clamp(0.0, 1.0));
    let level = |share: f64, paint| Node::stroke(&[&[[LEFT, y(share)], [right, y(share)]]], 1.0, paint);

    for tick in TICKS {
        let label = Node::label(&percent(tick), [LEFT - 6.0, y(tick)], SMALL, "end", SOFT);
        sheet.nodes.extend([level(tick, GRID), label]);
    }
    sheet.nodes.extend(figure.reference.as_ref().map(|(_, share)| level(*share, INK).dashed()));
    let backdrop = sheet.nodes.len();
    for (index, own) in series.iter().enumerate() {
        // Side by side, so that no interval hides another.
        let shift =
            (index as f64 - (series.len() - 1) as f64 / 2.0) * (slot * 0.5 / series.len() as f64).min(6.0);
        let point = |category: usize, share: f64| [x(category) + shift, y(share)];
        let points: Vec<_> = (0..count).map(|at| Some(point(at, own.at(at)?.value))).collect();
        for run in points.split(Option::is_none).filter(|run| run.len() > 1) {
            let run: Vec<_> = run.iter().flatten().copied().collect();
            sheet.nodes.push(Node::stroke(&[&run], 2.0, SERIES[index]));
        }
        for (category, share) in (0..count).filter_map(|at| Some((at, own.at(at)?))) {
            let ends = share.interval.map(|ends| ends.map(|end| point(category, end)));
            sheet.nodes.extend(ends.map(|ends| Node::whisker(ends, [2.5, 0.0], SERIES[index])));
            sheet.nodes.push(Node::marker(index, point(category, share.value)));
        }
    }

    let mut values = Vec::new();
    if is_roomy {
        for category in 0..count {
            let mut shares: Vec<_> = series.iter().filter_map(|own| own.at(category)).collect();
            sort(&mut shares, |a, b| b.value.total_cmp(&a.value));
            let ends = || shares.iter().flat_map(|share| share.interval.unwrap_or([share.value; 2])).map(y);
            let (above, below) = (ends().fold(f64::MAX, f64::min) - 11.0, ends().fold(0.0, f64::max) + 11.0);
            // The higher value stands above and the lower below, unless the axis is in its way.
            let is_stacked = shares.len() > 1 && below > y(0.0) - 5.0;
            let heights = if is_stacked { [above - LABEL[1], above] } else { [above, below] };
            values.extend(
                shares.iter().zip(heights).map(|(share, y)| (share.value, [x(category), y], "middle")),
            );
        }
    } else {
        let last = |index: usize| Some((index, (0..count).rev().find_map(|at| series[index].at(at))?.value));
        let mut lasts: Vec<_> = (0..series.len()).filter_map(last).collect();
        sort(&mut lasts, |a, b| b.1.total_cmp(&a.1));
        let mut free = top;
        for (rank, &(index, value)) in lasts.iter().enumerate() {
            let middle = y(value).max(free).min(y(0.0) - LABEL[1] * (lasts.len() - 1 - rank) as f64);
            sheet.nodes.push(Node::marker(index, [right + 9.0, middle]));
            values.push((value, [sheet.width, middle], "end"));
            free = middle + LABEL[1];
        }
    }
    // The grid and the reference line make way for the values.
    let gap = |&(_, [x, y], _): &(f64, [f64; 2], &str)| Node::bar([x - 16.0, y - 6.0], 32.0, 12.0, PAPER);
    sheet.nodes.splice(backdrop..backdrop, values.iter().filter(|_| is_roomy).map(gap));
    let label = |(value, place, anchor)| Node::label(&percent(value), place, 11.0, anchor, INK).bold();
    sheet.nodes.extend(values.into_iter().map(label));

    // Names are thinned out until their words fit.
    let words = figure.categories.iter().flat_map(|name| name.split_whitespace());
    let longest = words.map(|word| width(word, SMALL)).fold(0.0, f64::max).min(48.0);
    let every = ((longest + 4.0) / slot).ceil() as usize;
    for (category, name) in figure.categories.iter().enumerate().step_by(every.max(1)) {
        let lines = wrap(name, SMALL, slot * every as f64 - 4.0, 4);
        sheet.y = sheet.set(&lines, [x(category), y(0.0) + 6.0], SMALL, "middle", INK).max(sheet.y);
    }
    let name = wrap(&figure.category_name, SMALL, right - LEFT, 2);
    sheet.y = sheet.set(&name, [(LEFT + right) / 2.0, sheet.y.max(y(0.0)) + 3.0], SMALL, "middle", SOFT);
}
