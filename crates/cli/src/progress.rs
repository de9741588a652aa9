//! Progress on standard error: a line that is redrawn on a terminal, and a plain line now and then in a log.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use upto_checker::internal::Progress;
use upto_report::text;

const LOG_SPACING: Duration = Duration::from_secs(30);
const STEPS: u64 = 1000;
const WITH_BAR: &str = "  {prefix} [{bar:20}] {percent:>3}% {wide_msg}";
const WITHOUT_BAR: &str = "  {prefix} {spinner} {wide_msg}";

/// The progress of the claim being checked.
#[derive(Default)]
pub struct ProgressLine {
    bar: Option<ProgressBar>,
    last_logged: Option<Instant>,
}

impl ProgressLine {
    pub fn show(&mut self, progress: &Progress) {
        if !std::io::stderr().is_terminal() {
            if self.last_logged.get_or_insert_with(Instant::now).elapsed() >= LOG_SPACING {
                self.last_logged = Some(Instant::now());
                crate::console::diagnose(format_args!("{}: {}", text::visible(&progress.claim), describe(progress)));
            }
            return;
        }
        let template = if progress.fraction.is_some() { WITH_BAR } else { WITHOUT_BAR };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(STEPS));
        bar.set_style(style.progress_chars("=> "));
        bar.set_prefix(text::visible(&progress.claim));
        bar.set_message(describe(progress));
        bar.set_position((progress.fraction.unwrap_or(0.0) * STEPS as f64) as u64);
    }

    /// Erases the line, to make room for other output.
    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

/// The most useful part comes first, since a narrow terminal cuts off the end.
fn describe(progress: &Progress) -> String {
    let parts = [
        progress.remaining.map(|time| format!("{} left", text::duration(time.as_secs_f64().ceil()))),
        (progress.sizes_per_second > 0.0).then(|| rate(progress.sizes_per_second)),
        progress.reached.as_deref().map(|size| format!("at {}", text::bound(size))),
        Some(progress.method.to_string()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn rate(per_second: f64) -> String {
    match per_second {
        ..10.0 => format!("{per_second:.2}/s"),
        ..1e4 => format!("{per_second:.0}/s"),
        _ => format!("{per_second:.1e}/s").replace('e', "·10^"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn rates_are_written_like_bounds() {
        assert_eq!([0.25, 812.4, 23_456_789.0].map(super::rate), ["0.25/s", "812/s", "2.3·10^7/s"]);
    }
}
