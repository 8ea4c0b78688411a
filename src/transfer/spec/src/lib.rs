//! What a study of transfer is, apart from its training, which is in `brittle-transfer-train`.
//!
//! Any data becomes a [`Sheet`](sheet::Sheet) of text. A page sees only its
//! [`TableOutline`](outline::TableOutline), and a [`TransferStudy`](study::TransferStudy) says what its
//! columns are for. [`cell`] reads single cells, and [`column`](mod@column) reads them in the light of their
//! column. Errors are sentences for the user.

pub mod catalog;
pub mod cell;
pub mod column;
pub mod export;
pub mod guess;
pub mod lists;
pub mod message;
pub mod notation;
pub mod outline;
pub mod roles;
pub mod sheet;
pub mod study;
pub mod synthetic;
