//! Lays a figure out: the data, then the frame, ticks, labels and legend around it.

use crate::axis::Axis;
use crate::scene::{Area, Bitmap, Colour, INK, MARK, PAPER, Scene, Shape, Text};
use crate::{Figure, Kind};

/// A side of a grid has between half this many pixels and this many.
const MOST_PIXELS: f64 = 2000.0;
/// The colour of cells for which there is no row.
const ABSENT: Colour = [228; 3];
/// Heights of text, on a chart whose data area has sides of mean length 1000.
const SMALL: f64 = 26.0;
const LABEL: f64 = 30.0;
const TITLE: f64 = 34.0;
/// Numbers in cells are left out if they would be smaller than this.
const LEGIBLE: f64 = 15.0;

/// One direction of the data's area.
struct Side {
    axis: Axis,
    pixels: f64,
    /// For a grid: how many squares are drawn along this side, and how many cells (integer coordinates) each spans.
    squares: usize,
    cells_a_square: f64,
}

impl Side {
    fn continuous(values: Axis, pixels: f64) -> Self {
        Self { axis: values.padded(0.025), pixels, squares: 0, cells_a_square: 1.0 }
    }

    /// Every square gets the same whole number of pixels, or fine patterns would show false stripes.
    fn grid(values: Axis) -> Self {
        let cells = values.high - values.low + 1.0;
        let cells_a_square = (cells / MOST_PIXELS).ceil();
        let squares = (cells / cells_a_square).ceil();
        let low = values.low - 0.5;
        let axis = Axis { low, high: low + squares * cells_a_square, ..values };
        Self { axis, pixels: squares * (MOST_PIXELS / 2.0 / squares).ceil(), squares: squares as usize, cells_a_square }
    }

    fn square_of(&self, value: f64) -> usize {
        (((value - self.axis.low) / self.cells_a_square) as usize).min(self.squares - 1)
    }
}

struct Chart<'a> {
    figure: &'a Figure<'a>,
    x: Side,
    y: Side,
    area: Area,
    /// Text and margins grow with the data's area.
    unit: f64,
    shapes: Vec<Shape>,
}

pub fn lay_out(figure: &Figure) -> Scene {
    let [xs, ys, values] = [0, 1, 2].map(|column| Axis::of(figure.rows.iter().map(|row| row[column])));
    let (x, y) = match figure.kind {
        Kind::Scatter => (Side::continuous(xs, 1500.0), Side::continuous(values, 950.0)),
        Kind::HeatMap | Kind::Cells => (Side::grid(xs), Side::grid(ys)),
    };
    let unit = (x.pixels + y.pixels) / 2000.0;
    let left = (widest_label(y.axis, unit) + 90.0 * unit).round();
    let area = [left, (125.0 * unit).round(), x.pixels, y.pixels];
    let mut chart = Chart { figure, x, y, area, unit, shapes: Vec::new() };
    let mut right_margin = widest_label(chart.x.axis, unit) / 2.0 + 25.0 * unit;
    match figure.kind {
        Kind::Scatter => chart.scatter(),
        Kind::Cells => chart.cells(),
        Kind::HeatMap => right_margin = right_margin.max(chart.heat_map(values.padded(0.0))),
    }
    chart.frame();
    let size = [left + area[2] + right_margin, area[1] + area[3] + 110.0 * unit];
    Scene { size: size.map(|length| length as usize), shapes: chart.shapes }
}

fn widest_label(axis: Axis, unit: f64) -> f64 {
    axis.ticks(8.0).iter().map(|(_, label)| Text::new(label, SMALL * unit, f64::MAX).width).fold(0.0, f64::max)
}

/// Values come as floats, which have lost the last digits of a long number. A rounded one is marked as such.
fn label(value: f64) -> Option<String> {
    let figures = if value.fract() == 0.0 { format!("{}", value + 0.0) } else { format!("≈{value:.2}") };
    (value.abs() < 1e12).then(|| figures.replace('-', "−"))
}

fn viridis(share: f64) -> Colour {
    colorous::VIRIDIS.eval_continuous(share).as_array()
}

impl Chart<'_> {
    fn text(&self, words: &str, height: f64) -> Text {
        Text::new(words, height * self.unit, self.area[2].min(self.area[3] * 1.5) - 50.0 * self.unit)
    }

    fn scatter(&mut self) {
        let radius = (150.0 / (self.figure.rows.len() as f64).sqrt()).clamp(1.2, 7.0);
        self.dots(self.figure.rows.iter().map(|row| [row[0], row[2]]), radius);
        self.legend(self.figure.legend, true);
    }

    fn cells(&mut self) {
        let rows = self.figure.rows;
        let marked = rows.iter().filter(|row| row[2] != 0.0);
        // A few cells of a pixel each would vanish in print.
        let is_fine = self.x.pixels / (self.x.squares as f64) < 5.0 || self.y.pixels / (self.y.squares as f64) < 5.0;
        if is_fine && marked.clone().count() <= 4 * (self.x.squares + self.y.squares) {
            self.grid(|_| PAPER);
            self.dots(marked.map(|row| [row[0], row[1]]), 2.5 * self.unit);
        } else {
            self.grid(|share| if share > 0.0 { MARK } else { PAPER });
        }
        self.legend(self.figure.legend, true);
    }

    /// Draws the grid and its colour bar, and gives the width that the bar takes.
    fn heat_map(&mut self, values: Axis) -> f64 {
        self.grid(|value| viridis(values.share(value)));
        self.numbers(values);
        let ([left, top, width, height], unit) = (self.area, self.unit);
        let bar = [(left + width + 30.0 * unit).round(), top, (32.0 * unit).round(), height];
        let pixels = (0..256).rev().map(|step| viridis(f64::from(step) / 255.0)).collect();
        self.shapes.push(Shape::Picture(bar, Bitmap { size: [1, 256], pixels }));
        self.outline(bar);
        for (share, label) in values.ticks(8.0) {
            let (x, y) = (bar[0] + bar[2], top + height * (1.0 - share));
            self.shapes.push(Shape::Rectangle([x, y - unit, 10.0 * unit, 2.0 * unit], INK));
            self.shapes.push(self.text(&label, SMALL).at(x + 16.0 * unit, y, 0.0));
        }
        let is_averaged = self.x.cells_a_square * self.y.cells_a_square > 1.0;
        let blocks = format!(" (means of {} × {} cells)", self.x.cells_a_square, self.y.cells_a_square);
        self.legend(&format!("colour: {}{}", self.figure.legend, if is_averaged { &blocks } else { "" }), false);
        widest_label(values, unit) + 100.0 * unit
    }

    /// Writes each cell's value in it, if they all fit.
    fn numbers(&mut self, values: Axis) {
        let [left, top, width, height] = self.area;
        let [across, down] = [width / self.x.squares as f64, height / self.y.squares as f64];
        let mut size = (0.6 * down.min(across)).min(2.0 * SMALL * self.unit);
        if size < LEGIBLE * self.unit {
            return;
        }
        let Some(labels) = self.figure.rows.iter().map(|row| label(row[2])).collect::<Option<Vec<_>>>() else { return };
        let widest = labels.iter().map(|label| Text::new(label, size, f64::MAX).width).fold(0.0, f64::max);
        size *= (0.85 * across / widest).min(1.0);
        if size < LEGIBLE * self.unit {
            return;
        }
        for (&[x, y, value], label) in self.figure.rows.iter().zip(&labels) {
            let colour = if values.share(value) < 0.55 { PAPER } else { INK };
            let (x, y) = (left + width * self.x.axis.share(x), top + height * (1.0 - self.y.axis.share(y)));
            self.shapes.push(Text { colour, ..Text::new(label, size, f64::MAX) }.at(x, y, 0.5));
        }
    }

    /// Colours each square by the mean of its cells.
    fn grid(&mut self, colour: impl Fn(f64) -> Colour) {
        let size = [self.x.squares, self.y.squares];
        let mut means = vec![(0.0, 0.0); size[0] * size[1]];
        for &[x, y, value] in self.figure.rows {
            let (mean, count) = &mut means[(size[1] - 1 - self.y.square_of(y)) * size[0] + self.x.square_of(x)];
            *count += 1.0;
            *mean += (value - *mean) / *count;
        }
        let pixels = means.iter().map(|&(mean, count)| if count > 0.0 { colour(mean) } else { ABSENT }).collect();
        self.shapes.push(Shape::Picture(self.area, Bitmap { size, pixels }));
    }

    /// At most one dot to a pixel, however many points there are.
    fn dots(&mut self, points: impl Iterator<Item = [f64; 2]>, radius: f64) {
        let [left, top, width, height] = self.area;
        let stride = width as usize + 1;
        let mut taken = vec![false; stride * (height as usize + 1)];
        let centres = points
            .map(|[x, y]| [width * self.x.axis.share(x), height * (1.0 - self.y.axis.share(y))])
            .map(|[x, y]| [x.clamp(0.0, width), y.clamp(0.0, height)])
            .filter(|&[x, y]| !std::mem::replace(&mut taken[y as usize * stride + x as usize], true))
            .map(|[x, y]| [left + x, top + y])
            .collect();
        self.shapes.push(Shape::Dots { centres, radius });
    }

    /// One line of text between the title and the data, where it hides nothing.
    fn legend(&mut self, words: &str, has_swatch: bool) {
        let (text, unit) = (self.text(words, SMALL), self.unit);
        let (x, y) = (self.area[0] + (self.area[2] - text.width) / 2.0, self.area[1] - 32.0 * unit);
        if has_swatch {
            self.shapes.push(Shape::Dots { centres: vec![[x - 18.0 * unit, y]], radius: 7.0 * unit });
        }
        self.shapes.push(text.at(x, y, 0.0));
    }

    /// Just outside the area, so that no cell is covered.
    fn outline(&mut self, [left, top, width, height]: Area) {
        let line = (2.0 * self.unit).round();
        let level = [top - line, top + height].map(|y| [left - line, y, width + 2.0 * line, line]);
        let upright = [left - line, left + width].map(|x| [x, top, line, height]);
        self.shapes.extend(level.into_iter().chain(upright).map(|edge| Shape::Rectangle(edge, INK)));
    }

    fn frame(&mut self) {
        let ([left, top, width, height], unit) = (self.area, self.unit);
        let (bottom, centre) = (top + height, left + width / 2.0);
        self.outline(self.area);
        let fitting = (width / (widest_label(self.x.axis, unit) + 30.0 * unit)).clamp(2.0, 8.0);
        for (share, label) in self.x.axis.ticks(fitting) {
            let x = left + width * share;
            self.shapes.push(Shape::Rectangle([x - unit, bottom, 2.0 * unit, 12.0 * unit], INK));
            self.shapes.push(self.text(&label, SMALL).at(x, bottom + 32.0 * unit, 0.5));
        }
        for (share, label) in self.y.axis.ticks(8.0) {
            let y = bottom - height * share;
            self.shapes.push(Shape::Rectangle([left - 12.0 * unit, y - unit, 12.0 * unit, 2.0 * unit], INK));
            self.shapes.push(self.text(&label, SMALL).at(left - 18.0 * unit, y, 1.0));
        }
        let y_label = Text::new(self.figure.y_label, LABEL * unit, height);
        self.shapes.push(y_label.turned_at(35.0 * unit, top + height / 2.0));
        self.shapes.push(self.text(self.figure.x_label, LABEL).at(centre, bottom + 75.0 * unit, 0.5));
        self.shapes.push(self.text(self.figure.title, TITLE).at(centre, 44.0 * unit, 0.5));
    }
}
