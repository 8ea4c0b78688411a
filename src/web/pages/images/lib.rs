//! Brittle's page for images.

mod app;
mod edit;
mod run;
mod set;
mod view;

/// Draws the page.
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn start() {
    brittle_ui::start::<app::App>();
}
