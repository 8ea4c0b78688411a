//! The parts that the pages are drawn from. Users' text only ever becomes text nodes.

pub mod comparison;
pub mod controls;
pub mod exports;
pub mod figure;
pub mod manual;
pub mod probes;
pub mod problems;
pub mod share;
pub mod status;
pub mod stored;
pub mod table;
