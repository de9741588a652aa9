//! The few shapes that a chart is made of, in pixels from the top left, and the font.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId, ScaleFont};

pub type Colour = [u8; 3];

pub const PAPER: Colour = [255; 3];
pub const INK: Colour = [24; 3];
pub const MARK: Colour = [23, 68, 140];

pub static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is well formed"));

pub struct Scene {
    pub size: [usize; 2],
    pub shapes: Vec<Shape>,
}

/// Left, top, width and height.
pub type Area = [f64; 4];

pub enum Shape {
    Rectangle(Area, Colour),
    /// Stretched over the area, with sharp pixels.
    Picture(Area, Bitmap),
    Dots {
        centres: Vec<[f64; 2]>,
        radius: f64,
    },
    Text(Text),
}

pub struct Bitmap {
    pub size: [usize; 2],
    /// Row by row from the top.
    pub pixels: Vec<Colour>,
}

/// One line, set in the font.
pub struct Text {
    /// Each character's shape, with its distance along the baseline from `origin`.
    pub glyphs: Vec<(GlyphId, f32)>,
    pub height: f32,
    pub width: f64,
    pub origin: [f64; 2],
    /// Whether it reads from bottom to top.
    pub turned: bool,
    pub colour: Colour,
}

impl Text {
    /// Ends in an ellipsis if it would be wider than `room`.
    pub fn new(words: &str, height: f64, room: f64) -> Self {
        let font = FONT.as_scaled(height as f32);
        let (mut glyphs, mut width) = (Vec::new(), 0.0);
        for character in words.chars() {
            let is_full = f64::from(width) > room;
            let glyph = font.glyph_id(if is_full { '…' } else { character });
            glyphs.push((glyph, width));
            width += font.h_advance(glyph);
            if is_full {
                break;
            }
        }
        Self { glyphs, height: height as f32, width: width.into(), origin: [0.0; 2], turned: false, colour: INK }
    }

    /// Horizontal, with the fraction `anchor` of its width to the left of `x`, and its middle at `y`.
    pub fn at(self, x: f64, y: f64, anchor: f64) -> Shape {
        Shape::Text(Self { origin: [x - self.width * anchor, y + f64::from(self.height) * 0.31], ..self })
    }

    /// Reading from bottom to top, and centred on the point.
    pub fn turned_at(self, x: f64, y: f64) -> Shape {
        Shape::Text(Self { origin: [x + f64::from(self.height) * 0.31, y + self.width / 2.0], turned: true, ..self })
    }
}
