//! What a study of transfer is, apart from its training, which is in `brittle-transfer`.
//!
//! Any data becomes a [`Sheet`](sheet::Sheet) of text. Its [`Outline`](outline::TableOutline) is all that a page
//! sees of it, and a [`Study`](study::TransferStudy) says what its columns are for. Errors are sentences for the user.

pub mod catalog;
pub mod cell;
pub mod column;
pub mod export;
pub mod guess;
pub mod message;
pub mod notation;
pub mod outline;
pub mod roles;
pub mod sheet;
pub mod study;
pub mod synthetic;
