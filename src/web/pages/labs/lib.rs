//! Brittle's page for labs.

mod app;
mod state;
mod training;
mod view;

/// Draws the page.
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn start() {
    brittle_ui::start::<app::App>();
}
