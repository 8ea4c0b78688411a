//! A group of horizontal bars for each category.

use super::Figure;
use super::draw::{SMALL, Sheet, TICKS};
use super::node::{INK, Node, SERIES, SOFT, TRACK};
use super::text::{LEADING, width, wrap};
use crate::format::percent;

/// Below this width, a category's name stands above its bars.
const NARROW: f64 = 520.0;
const NAME: f64 = 12.5;

pub(super) fn draw(figure: &Figure, sheet: &mut Sheet) {
    let series = figure.drawn();
    let (is_narrow, is_grouped) = (sheet.width < NARROW, series.len() > 1);
    let longest = figure.categories.iter().map(|name| width(name, NAME)).fold(30.0, f64::max);
    let room = if is_narrow { sheet.width } else { (longest + 1.0).min(sheet.width * 0.36) };
    let left = if is_narrow { 0.0 } else { room + 10.0 };
    let right = sheet.width - if is_grouped { 60.0 } else { 46.0 };
    let x = |share: f64| left + (right - left) * share.clamp(0.0, 1.0);
    let (thick, gap) = if is_grouped { (13.0, 12.0) } else { (20.0, 8.0) };
    let bars = (thick + 2.0) * series.len() as f64 - 2.0;
    let ticks = |sheet: &mut Sheet| {
        for tick in TICKS {
            let anchor = if tick == 0.0 && is_narrow { "start" } else { "middle" };
            sheet.nodes.push(Node::label(&percent(tick), [x(tick), sheet.y + 6.0], SMALL, anchor, SOFT));
        }
        sheet.y += 16.0;
    };

    if figure.categories.len() * series.len() > 20 {
        ticks(sheet);
    }
    for (category, name) in figure.categories.iter().enumerate() {
        let lines = wrap(name, NAME, room, 5);
        let text = lines.len() as f64 * NAME * LEADING;
        let (top, end) = if is_narrow {
            let top = sheet.set(&lines, [0.0, sheet.y], NAME, "start", INK) + 3.0;
            (top, top + bars + gap)
        } else {
            let middle = sheet.y + (text.max(bars) + gap) / 2.0;
            sheet.set(&lines, [room, middle - text / 2.0], NAME, "end", INK);
            (middle - bars / 2.0, 2.0 * middle - sheet.y)
        };
        for (index, own) in series.iter().enumerate() {
            let top = top + (thick + 2.0) * index as f64;
            let (middle, nodes) = (top + thick / 2.0, &mut sheet.nodes);
            nodes.push(Node::bar([left, top], right - left, thick, TRACK));
            nodes.extend(is_grouped.then(|| Node::marker(index, [right + 11.0, middle])));
            let Some(share) = own.at(category) else {
                nodes.push(Node::label("–", [sheet.width, middle], 12.0, "end", SOFT));
                continue;
            };
            nodes.push(Node::bar([left, top], x(share.value) - left, thick, SERIES[index]));
            let whisker = |ends: [f64; 2]| Node::whisker(ends.map(|end| [x(end), middle]), [0.0, 3.0], INK);
            nodes.extend(share.interval.map(whisker));
            nodes.push(Node::label(&percent(share.value), [sheet.width, middle], 12.0, "end", INK).bold());
        }
        if let Some((_, share)) = figure.reference {
            let ends = [top - 2.0, top + bars + 3.0].map(|y| [x(share), y]);
            sheet.nodes.push(Node::stroke(&[&ends], 1.0, INK).dashed());
        }
        sheet.y = end;
    }
    ticks(sheet);
    let name = wrap(&figure.value_name, SMALL, right - left, 2);
    sheet.y = sheet.set(&name, [x(0.5), sheet.y], SMALL, "middle", SOFT);
}
