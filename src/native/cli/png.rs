//! A chart as PNG, in a font that comes with the program, so that it looks the same everywhere.

use anyhow::{Context, Result};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

/// Pixels for each unit of the SVG.
const SCALE: f32 = 2.0;

pub fn render(svg: &str) -> Result<Vec<u8>> {
    let font = FontdbResolver::new(|| {
        let mut fonts = Database::new();
        fonts.load_font_data(dejavu::sans::regular().into());
        fonts.load_font_data(dejavu::sans::bold().into());
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts
    });
    let tree = Tree::from_str(svg, &Options::default(), &Resolvers { font: &font, ..Resolvers::default() })?;
    let size = tree.size().to_int_size().scale_by(SCALE).context("The chart is too large to draw")?;
    let mut pixmap = Pixmap::new(size.width(), size.height()).context("The chart is too large to draw")?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixmap.as_mut());
    Ok(pixmap.encode_png()?)
}
