//! Brittle's page for transfer.

mod app;
mod data;
mod running;
mod state;
mod view;

/// Draws the page.
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn start() {
    brittle_ui::start::<app::App>();
}
