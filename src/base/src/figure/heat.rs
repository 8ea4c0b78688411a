//! A grid of cells, each with its value.

use super::Figure;
use super::draw::{SMALL, Sheet};
use super::node::{INK, Node, SERIES, SOFT, TRACK};
use super::text::{width, wrap};
use crate::format::percent;

const ROW: f64 = 26.0;
const TINY: f64 = 9.0;

pub(super) fn draw(figure: &Figure, sheet: &mut Sheet) {
    let longest = figure.categories.iter().map(|name| width(name, SMALL)).fold(30.0, f64::max);
    let room = (longest + 1.0).min(sheet.width * 0.3);
    let slot = (sheet.width - room - 8.0) / figure.series.len() as f64;
    // Headings shrink a little before they break within a word.
    let words = figure.series.iter().flat_map(|own| own.label.split_whitespace());
    let size = (slot / words.map(|own| width(own, 1.0)).fold(1.0, f64::max)).floor().clamp(TINY, SMALL);
    sheet.paragraph(&figure.value_name, SMALL, SOFT);
    let top = sheet.y + 4.0;
    for (column, series) in figure.series.iter().enumerate() {
        let left = room + 8.0 + slot * column as f64;
        let middle = left + slot / 2.0;
        sheet.set(&wrap(&series.label, size, slot, 2), [middle, top], size, "middle", INK);
        sheet.y = top + if width(&figure.series[0].label, SMALL).max(60.0) > slot { 32.0 } else { 18.0 };
        for (row, name) in figure.categories.iter().enumerate() {
            let y = sheet.y;
            if column == 0 {
                let lines = wrap(name, SMALL, room, 2);
                sheet.set(&lines, [room, y + 12.0 - 7.2 * lines.len() as f64], SMALL, "end", INK);
            }
            let cell = |paint| Node::bar([left, y], slot - 2.0, ROW - 2.0, paint);
            sheet.nodes.push(cell(TRACK));
            if let Some(share) = series.at(row) {
                let shade = cell(SERIES[1]).with("opacity", &percent(1.0 - share.value));
                sheet.nodes.extend([
                    shade,
                    Node::label(&percent(share.value), [middle, y + 12.0], SMALL, "middle", INK),
                ]);
            }
            sheet.y += ROW;
        }
    }
}
