//! Paints shapes into pixels, and writes them as PNG.

use std::io;

use ab_glyph::Font;

use crate::scene::{Area, Bitmap, Colour, FONT, MARK, PAPER, Shape, Text};

pub fn paint(size: [usize; 2], shapes: &[Shape]) -> Bitmap {
    let mut canvas = Bitmap { size, pixels: vec![PAPER; size[0] * size[1]] };
    for shape in shapes {
        match shape {
            Shape::Rectangle(area, colour) => canvas.fill(*area, &Bitmap { size: [1, 1], pixels: vec![*colour] }),
            Shape::Picture(area, picture) => canvas.fill(*area, picture),
            Shape::Dots { centres, radius } => centres.iter().for_each(|&centre| canvas.dot(centre, *radius)),
            Shape::Text(text) => canvas.text(text),
        }
    }
    canvas
}

impl Bitmap {
    pub fn png(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        // Charts have few colours, which compress best as they are.
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }

    fn blend(&mut self, x: i64, y: i64, colour: Colour, cover: f64) {
        if (0..self.size[0] as i64).contains(&x) && (0..self.size[1] as i64).contains(&y) {
            for (old, new) in self.pixels[y as usize * self.size[0] + x as usize].iter_mut().zip(colour) {
                *old = (f64::from(*old) + (f64::from(new) - f64::from(*old)) * cover.clamp(0.0, 1.0) + 0.5) as u8;
            }
        }
    }

    fn fill(&mut self, area: Area, picture: &Self) {
        let [left, top, width, height] = area.map(|length| length.round() as usize);
        let [columns, rows] = picture.size;
        for y in 0..height {
            for x in 0..width {
                let colour = picture.pixels[y * rows / height * columns + x * columns / width];
                self.blend((left + x) as i64, (top + y) as i64, colour, 1.0);
            }
        }
    }

    fn dot(&mut self, centre: [f64; 2], radius: f64) {
        let [columns, rows] = centre.map(|at| (at - radius - 0.5) as i64..=(at + radius + 0.5) as i64);
        for y in rows {
            for x in columns.clone() {
                let distance = (x as f64 + 0.5 - centre[0]).hypot(y as f64 + 0.5 - centre[1]);
                self.blend(x, y, MARK, radius + 0.5 - distance);
            }
        }
    }

    fn text(&mut self, text: &Text) {
        let [left, base] = text.origin.map(|at| at.round() as i64);
        for &(glyph, distance) in &text.glyphs {
            let Some(outline) = FONT.outline_glyph(glyph.with_scale_and_position(text.height, (distance, 0.0))) else {
                continue;
            };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                let (along, down) = (corner.x as i64 + i64::from(x), corner.y as i64 + i64::from(y));
                let (x, y) = if text.turned { (down, -along) } else { (along, down) };
                self.blend(left + x, base + y, text.colour, cover.into());
            });
        }
    }
}
