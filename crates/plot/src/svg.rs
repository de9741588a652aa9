//! Writes a scene as SVG. Text becomes outlines, and dense data an embedded PNG, which bounds the file's size.

use std::collections::BTreeSet;
use std::io;

use ab_glyph::{Font, GlyphId, OutlineCurve, Point, ScaleFont};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::raster;
use crate::scene::{Area, Bitmap, Colour, FONT, MARK, PAPER, Scene, Shape, Text};

const MOST_VECTOR_DOTS: usize = 10_000;

pub fn write(scene: &Scene, title: &str) -> io::Result<String> {
    let [width, height] = scene.size;
    let page = [0.0, 0.0, width as f64, height as f64];
    let title: String = title.chars().filter(|&c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}')).collect();
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 {width} {height}" width="{}" height="{}">"#,
            width / 2,
            height / 2
        ),
        format!("<title>{}</title>", title.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")),
    ];
    let is_dense = |shape: &Shape| matches!(shape, Shape::Dots { centres, .. } if centres.len() > MOST_VECTOR_DOTS);
    let (painted, drawn) = scene.shapes.split_at(scene.shapes.iter().rposition(is_dense).map_or(0, |last| last + 1));
    lines.push(match painted {
        [] => rectangle(page, PAPER),
        _ => picture(page, &raster::paint(scene.size, painted))?,
    });
    let mut glyphs = BTreeSet::new();
    for shape in drawn {
        lines.push(match shape {
            Shape::Rectangle(area, colour) => rectangle(*area, *colour),
            Shape::Picture(area, bitmap) => picture(*area, bitmap)?,
            Shape::Dots { centres, radius } => {
                let dots = centres.iter().map(|[x, y]| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/>"#));
                format!(r#"<g fill="{}">{}</g>"#, hex(MARK), dots.collect::<String>())
            }
            Shape::Text(line) => {
                glyphs.extend(line.glyphs.iter().map(|glyph| glyph.0));
                text(line)
            }
        });
    }
    lines.push(format!("<defs>{}</defs>\n</svg>\n", glyphs.into_iter().map(outline).collect::<String>()));
    Ok(lines.join("\n"))
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn place([x, y, width, height]: Area) -> String {
    format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#)
}

fn rectangle(area: Area, colour: Colour) -> String {
    format!(r#"<rect {} fill="{}"/>"#, place(area), hex(colour))
}

fn picture(area: Area, bitmap: &Bitmap) -> io::Result<String> {
    Ok(format!(
        r#"<image {} preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,{}"/>"#,
        place(area),
        BASE64_STANDARD.encode(bitmap.png()?)
    ))
}

fn text(text: &Text) -> String {
    let (scale, [x, y]) = (FONT.as_scaled(text.height).h_scale_factor(), text.origin);
    let glyphs =
        text.glyphs.iter().map(|(id, at)| format!(r##"<use xlink:href="#g{}" x="{:.0}"/>"##, id.0, at / scale));
    format!(
        r#"<g fill="{}" transform="translate({x:.1} {y:.1}) rotate({}) scale({scale} -{scale})">{}</g>"#,
        hex(text.colour),
        if text.turned { -90 } else { 0 },
        glyphs.collect::<String>()
    )
}

fn outline(glyph: GlyphId) -> String {
    let (mut path, mut pen) = (String::new(), None);
    for curve in FONT.outline(glyph).map(|outline| outline.curves).unwrap_or_default() {
        let (command, start, rest) = match curve {
            OutlineCurve::Line(start, end) => ('L', start, vec![end]),
            OutlineCurve::Quad(start, control, end) => ('Q', start, vec![control, end]),
            OutlineCurve::Cubic(start, first, second, end) => ('C', start, vec![first, second, end]),
        };
        if pen != Some(start) {
            path += &format!("M{} {}", start.x, start.y);
        }
        path.push(command);
        path.extend(rest.iter().map(|Point { x, y }| format!("{x} {y} ")));
        pen = rest.last().copied();
    }
    format!(r#"<path id="g{}" d="{path}"/>"#, glyph.0)
}
