//! Draws a [`Picture`] as inline SVG. The page's style sheet gives the colours.

use crate::markup::escaped;
use crate::text::abridged;
use crate::{Board, Comparison, Picture};

/// A `<figure>`, with a caption that serves as the legend.
pub(crate) fn figure(picture: &Picture) -> String {
    let ((width, height), shapes, caption) = match picture {
        Picture::Board(data) => board(data),
        Picture::Comparison(data) => comparison(data),
    };
    format!(
        "<figure><svg role='img' aria-label='A chart, described in the caption' width='{width}' \
         viewBox='0 0 {width} {height}'>{shapes}</svg>\n<figcaption>{caption}</figcaption></figure>\n"
    )
}

/// The size, the shapes and the caption.
type Drawing = ((u32, u32), String, String);

fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}'>{}</text>", escaped(text))
}

fn rule(from: (f64, f64), to: (f64, f64)) -> String {
    format!("<path class='rule' d='M{:.1} {:.1}L{:.1} {:.1}'/>", from.0, from.1, to.0, to.1)
}

fn dot(class: &str, (x, y): (f64, f64), radius: f64) -> String {
    format!("<circle class='{class}' cx='{x:.1}' cy='{y:.1}' r='{radius:.1}'/>")
}

fn board(board: &Board) -> Drawing {
    const LEFT: f64 = 50.0;
    const BOTTOM: f64 = 370.0;
    const SIZE: f64 = 360.0;
    let cell = SIZE / f64::from(board.side.max(1));
    let centre = |(x, y): (u32, u32)| (LEFT + (f64::from(x) + 0.5) * cell, BOTTOM - (f64::from(y) + 0.5) * cell);
    let mut shapes = String::new();
    for tick in (0..board.side).step_by(if board.side > 40 { 10 } else { 5 }) {
        let ((x, y), text) = (centre((tick, tick)), tick.to_string());
        shapes += &(rule((x, BOTTOM), (x, BOTTOM - SIZE)) + &rule((LEFT, y), (LEFT + SIZE, y)));
        shapes += &(label(x, BOTTOM + 16.0, "middle", &text) + &label(LEFT - 6.0, y + 4.0, "end", &text));
    }
    shapes += &label(LEFT + SIZE / 2.0, BOTTOM + 34.0, "middle", "first heap");
    shapes += &format!("<g transform='rotate(-90)'>{}</g>", label(SIZE / 2.0 - BOTTOM, 16.0, "middle", "second heap"));
    shapes.extend(board.positions.iter().map(|&position| dot("left", centre(position), cell * 0.4)));
    let mut caption = format!("<b class='left'>●</b> P-positions: <code>{}</code>", escaped(&board.test));
    if let Some(position) = board.failure {
        shapes += &dot("failure", centre(position), cell * 0.4 + 3.5);
        caption += &format!(" <b class='failure'>○</b> the counterexample, at {position:?}");
    }
    ((420, 412), shapes, caption)
}

fn comparison(data: &Comparison) -> Drawing {
    const LEFT: f64 = 100.0;
    const WIDTH: f64 = 540.0;
    const BOTTOM: f64 = 230.0;
    const HEIGHT: f64 = 210.0;
    let (first, last) = extremes(data.samples.iter().map(|sample| sample.offset.into()));
    let heights = data.samples.iter().flat_map(|sample| sample.heights);
    let (low, high) = if data.are_truths { (0.0, 1.0) } else { extremes(heights) };
    let x = |offset: i32| LEFT + WIDTH * fraction(offset.into(), first, last);
    let y = |height: f64| BOTTOM - HEIGHT * fraction(height, low, high);

    let mut shapes = String::new();
    for sample in data.samples.iter().filter(|sample| sample.fails) {
        let (left, top, height) = (x(sample.offset) - 6.0, BOTTOM - HEIGHT - 10.0, HEIGHT + 20.0);
        shapes += &format!("<rect class='band' x='{left:.1}' y='{top}' width='12' height='{height}'/>");
    }
    let levels = if data.are_truths { vec![(0.0, "false".into()), (1.0, "true".into())] } else { ticks(low, high) };
    for (height, text) in levels {
        shapes += &rule((LEFT - 8.0, y(height)), (LEFT + WIDTH + 8.0, y(height)));
        shapes += &label(LEFT - 14.0, y(height) + 4.0, "end", &text);
    }
    let stride = if data.samples.iter().any(|sample| sample.at.len() > 7) { 20 } else { 5 };
    for sample in data.samples.iter().filter(|sample| sample.offset % stride == 0) {
        let is_long = sample.at.len() > 16 && sample.offset != 0;
        let text = if is_long { format!("{:+}", sample.offset) } else { abridged(&sample.at) };
        shapes += &label(x(sample.offset), BOTTOM + 26.0, "middle", &text);
    }
    shapes += &label(LEFT + WIDTH / 2.0, BOTTOM + 46.0, "middle", &data.variable);
    for sample in &data.samples {
        shapes += &dot("right", (x(sample.offset), y(sample.heights[1])), 5.0);
        shapes += &dot("left", (x(sample.offset), y(sample.heights[0])), 2.8);
    }
    let [left, right] = data.sides.each_ref().map(|side| escaped(&abridged(side)));
    let fixed = if data.fixed.is_empty() { String::new() } else { format!(", with {}", escaped(&data.fixed)) };
    let caption = format!(
        "<b class='left'>●</b> <code>{left}</code> <b class='right'>○</b> <code>{right}</code> \
         <b class='band'>▮</b> the claim fails{fixed}"
    );
    ((700, 285), shapes, caption)
}

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

fn fraction(value: f64, low: f64, high: f64) -> f64 {
    if high > low { (value - low) / (high - low) } else { 0.5 }
}

/// A few round heights, with their labels.
fn ticks(low: f64, high: f64) -> Vec<(f64, String)> {
    let rough = (high - low) / 6.0;
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|&step| step >= rough);
    let Some(step) = step.filter(|step| step.is_normal()) else { return vec![(low, format!("{low:.4e}"))] };
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let text = |height: f64| match format!("{height:.decimals$}") {
        plain if plain.len() <= 11 => plain,
        _ => format!("{height:.4e}"),
    };
    let heights = (0..7).map(|index| ((low / step).ceil() + f64::from(index)) * step);
    heights.filter(|&height| height <= high).map(|height| (height, text(height))).collect()
}
