//! Scatter plots and heat maps, as PNG or SVG. The font is built in, so a picture is the same on every machine.
//!
//! `chart` lays a [`Figure`] out as a `Scene` of a few shapes, which `raster` or `svg` then writes.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod axis;
mod chart;
mod raster;
mod scene;
mod svg;

/// The notice that must go with every copy of the built-in font, DejaVu Sans.
pub const FONT_LICENCE: &str = include_str!("../LICENSE-DEJAVU");

/// What to draw of the rows `[x, y, value]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The value against `x`.
    Scatter,
    /// The value as a colour, at integers `x` and `y`.
    HeatMap,
    /// The cells, at integers `x` and `y`, whose value is not 0.
    Cells,
}

/// The format of a picture's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// A bitmap.
    Png,
    /// Vector graphics, with grids and dense dots embedded as bitmaps.
    Svg,
}

/// The data and the words of one picture. Text that is too long is cut short with an ellipsis.
pub struct Figure<'a> {
    /// How the rows are drawn.
    pub kind: Kind,
    /// One line, above the data.
    pub title: &'a str,
    /// The name of the horizontal axis.
    pub x_label: &'a str,
    /// The name of the vertical axis, which in a scatter plot shows the value.
    pub y_label: &'a str,
    /// What the marks or colours stand for.
    pub legend: &'a str,
    /// The data, as `[x, y, value]`. There must be at least one row, and all numbers must be finite.
    pub rows: &'a [[f64; 3]],
}

impl Figure<'_> {
    /// The contents of the file.
    pub fn encode(&self, encoding: Encoding) -> std::io::Result<Vec<u8>> {
        let scene = chart::lay_out(self);
        match encoding {
            Encoding::Png => raster::paint(scene.size, &scene.shapes).png(),
            Encoding::Svg => svg::write(&scene, self.title).map(String::into_bytes),
        }
    }
}
