//! Paints what a network has learned. A canvas takes thousands of cells at each frame, where SVG would not.

use brittle_labs_spec::reading::LabPicture;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};
use yew::prelude::*;

/// The canvas's least width, in pixels.
const SIDE: usize = 480;
const DOT_OUTLINE: &str = "#1c2129";
/// The colours of negative and of positive values. Both stand out on either background.
const COLOURS: [&str; 2] = ["#e8892f", "#3d8fd6"];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub picture: LabPicture,
}

#[component]
pub fn Canvas(Props { picture }: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with((picture.clone(), node.clone()), |(picture, node)| {
        node.cast().and_then(|canvas| paint(picture, &canvas));
    });
    html! { <canvas ref={node} role="img" aria-label={picture.note.clone()} /> }
}

fn paint(picture: &LabPicture, canvas: &HtmlCanvasElement) -> Option<()> {
    let LabPicture { width: columns, cells, dots, .. } = picture;
    // Cells are square, unless the whole would then be very flat, or higher than it is wide.
    let rows = cells.len() / columns;
    let cell_width = SIDE.div_ceil(*columns);
    let cell_height = (SIDE * rows / columns).clamp(SIDE / 4, SIDE).div_ceil(rows);
    let size = [cell_width * columns, cell_height * rows];
    canvas.set_width(size[0] as u32);
    canvas.set_height(size[1] as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    // A cell's value goes up to 100. Under dots, which have the same colours, the cells are paler.
    let opacity_per_unit = if dots.is_empty() { 0.01 } else { 0.006 };
    for (colour, sign) in COLOURS.into_iter().zip([-1, 1]) {
        context.set_fill_style_str(colour);
        for (index, &value) in cells.iter().enumerate().filter(|(_, value)| value.signum() == sign) {
            let x = index % columns * cell_width;
            let y = index / columns * cell_height;
            context.set_global_alpha(opacity_per_unit * f64::from(value.abs()));
            context.fill_rect(x as f64, y as f64, cell_width as f64, cell_height as f64);
        }
    }
    context.set_global_alpha(1.0);
    context.set_stroke_style_str(DOT_OUTLINE);
    for dot in dots {
        let [x, y] = [0, 1].map(|axis| f64::from(dot.at[axis]) * size[axis] as f64);
        context.set_fill_style_str(COLOURS[usize::from(dot.positive)]);
        context.begin_path();
        // The shape tells the classes apart without colour.
        if dot.positive {
            context.arc(x, y, 5.0, 0.0, std::f64::consts::TAU).ok()?;
        } else {
            context.rect(x - 4.5, y - 4.5, 9.0, 9.0);
        }
        context.fill();
        context.stroke();
    }
    Some(())
}
