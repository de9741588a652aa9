//! Ranges of values, and round numbers to mark on them.

#[derive(Clone, Copy)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    /// Whether only integers occur, so that ticks between them would mislead.
    pub integral: bool,
}

impl Axis {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let empty = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, integral: true };
        values.fold(empty, |axis, value| Self {
            low: axis.low.min(value),
            high: axis.high.max(value),
            integral: axis.integral && value.fract() == 0.0,
        })
    }

    /// Wider at each end by the fraction `share` of its length, and never of length 0.
    pub fn padded(self, share: f64) -> Self {
        let margin =
            if self.high > self.low { (self.high - self.low) * share } else { (self.low.abs() / 1e3).max(1.0) };
        Self { low: self.low - margin, high: self.high + margin, ..self }
    }

    /// How far along the axis the value lies: 0 at the low end, 1 at the high.
    pub fn share(self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    /// Ticks that make at most `most` steps, of 1, 2 or 5 times a power of ten: each one's `share` and label.
    pub fn ticks(self, most: f64) -> Vec<(f64, String)> {
        let largest = self.low.abs().max(self.high.abs());
        let least_step =
            ((self.high - self.low) / most).max(largest * 1e-15).max(if self.integral { 1.0 } else { 1e-300 });
        let power = 10f64.powf(least_step.log10().floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least_step).unwrap_or(10.0);
        let exponent = |value: f64| (value.log10() + 1e-9).floor() as i32;
        let label = |value: f64| match exponent(step) {
            _ if value == 0.0 => "0".to_owned(),
            last @ -5..=5 if largest < 1e16 => format!("{value:.*}", (-last).max(0) as usize),
            last => format!("{value:.*e}", (exponent(value.abs()) - last).max(0) as usize),
        };
        let multiples = (self.low / step).ceil() as i64..=(self.high / step).floor() as i64;
        multiples.map(|count| count as f64 * step).map(|at| (self.share(at), label(at).replace('-', "−"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Axis;

    fn labels(low: f64, high: f64) -> Vec<String> {
        Axis::of([low, high].into_iter()).ticks(4.0).into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_and_distinct() {
        assert_eq!(labels(0.0, 1.0), ["0", "1"]);
        assert_eq!(labels(-0.25, 0.45), ["−0.2", "0", "0.2", "0.4"]);
        assert_eq!(labels(1e6, 1.6e7), ["5e6", "1.0e7", "1.5e7"]);
    }
}
