//! What the pages share. None links burn, so they paint at once; the
//! engine is a Web Worker that starts when it is first needed.

pub mod archive;
pub mod browser;
pub mod desk;
mod double_tap;
mod dropped;
pub mod engine;
pub mod file_worker;
mod folder;
pub mod history;
pub mod hub;
pub mod library;
pub mod probing;
pub mod runner;
pub mod save;
pub mod view;

/// Draws a page in place of its HTML file's placeholder.
pub fn start<App: yew::BaseComponent<Properties = ()>>() {
    let root = gloo::utils::document().get_element_by_id("app").expect("the page has #app");
    double_tap::guard();
    yew::Renderer::<App>::with_root(root).render();
}
