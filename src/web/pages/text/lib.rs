//! Brittle's page for text.

mod app;
mod state;
mod view;

/// Draws the page.
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn start() {
    brittle_ui::start::<app::App>();
}
