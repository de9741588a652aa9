//! A method's tables on disk, beside the report. The report alone says what was checked; this file only
//! spares a resumed run the work of filling the tables again, so any doubt about it ends in a rebuild.
//!
//! Layout: a line that names the format, a line with the method and the mathematics, the method's own
//! bytes, and the CRC-32 of all that, little-endian.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use upto_number::IBig;
use upto_report::ClaimReport;

use super::{companion, draft};
use crate::search::Strategy;
use crate::session::Listener;
use crate::spec::sha256;

const FORMAT_LINE: &str = "upto state 1\n";
/// Saving may take at most one part in this many of a claim's time.
const TIME_SHARE: u32 = 25;
/// Less work than this is quicker to redo than to keep track of.
const LEAST_WORK: Duration = Duration::from_millis(250);
/// A run that has been told to stop spends no longer than this on saving.
const HURRY: Duration = Duration::from_millis(800);

pub(crate) struct StateFile {
    path: PathBuf,
    mathematics: String,
    started: Instant,
    spent: Duration,
    bytes_per_second: f64,
    has_draft: bool,
    has_complained: bool,
}

/// Passes bytes on, and keeps their checksum.
struct Summing<W> {
    inner: W,
    sum: crc32fast::Hasher,
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        self.sum.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl StateFile {
    pub fn new(report: &Path, claim: &ClaimReport) -> Self {
        let plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-_".contains(letter);
        let name = if claim.name.len() <= 64 && claim.name.chars().all(plain) {
            &claim.name
        } else {
            &sha256(claim.name.as_bytes())[..16]
        };
        Self {
            path: report.with_extension(format!("{name}.state")),
            mathematics: claim.mathematics.clone(),
            started: Instant::now(),
            spent: Duration::ZERO,
            bytes_per_second: 1e9,
            has_draft: false,
            has_complained: false,
        }
    }

    fn header(&self, strategy: &dyn Strategy) -> String {
        format!("{} {}\n", strategy.method(), self.mathematics)
    }

    /// Fails with a note for the user if there is a file and it cannot be used.
    pub fn restore(&mut self, strategy: &dyn Strategy, next: &IBig) -> Result<(), String> {
        if !strategy.has_state() {
            return Ok(());
        }
        match self.read(strategy, next) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                let _ = std::fs::remove_file(&self.path);
                Err(format!(
                    "note: the state file {} is not used, and its tables are rebuilt: {error}",
                    self.path.display()
                ))
            }
            _ => Ok(()),
        }
    }

    fn read(&self, strategy: &dyn Strategy, next: &IBig) -> io::Result<()> {
        let mut file = File::open(&self.path)?;
        let length = file.metadata()?.len().saturating_sub(4);
        let (mut summing, mut stored) = (Summing { inner: io::sink(), sum: crc32fast::Hasher::new() }, [0; 4]);
        io::copy(&mut BufReader::with_capacity(1 << 18, (&file).take(length)), &mut summing)?;
        if file.read_exact(&mut stored).is_err() || stored != summing.sum.finalize().to_le_bytes() {
            return Err(io::Error::other("it is damaged (its checksum is wrong)"));
        }
        file.rewind()?;
        let mut input = BufReader::with_capacity(1 << 18, file.take(length));
        for (expected, complaint) in [
            (FORMAT_LINE, "it is stale (of a format that this version does not read)"),
            (&self.header(strategy), "it is stale (of other mathematics or another method)"),
        ] {
            let mut line = Vec::new();
            (&mut input).take(256).read_until(b'\n', &mut line)?;
            if line != expected.as_bytes() {
                return Err(io::Error::other(complaint));
            }
        }
        strategy.restore(&mut input, next)
    }

    /// The time that saving may take now.
    fn allowance(&self) -> Duration {
        let work = self.started.elapsed();
        if work < LEAST_WORK { Duration::ZERO } else { (work / TIME_SHARE).saturating_sub(self.spent) }
    }

    /// Saves in mid-run, if that leaves time in hand for saving at the end.
    pub fn draft_checkpoint(&mut self, strategy: &dyn Strategy, bytes: u64, listener: &mut dyn Listener) {
        self.save_within(self.allowance() / 3, strategy, bytes, listener);
    }

    pub fn finish(&mut self, strategy: &dyn Strategy, bytes: u64, in_a_hurry: bool, listener: &mut dyn Listener) {
        self.save_within(
            if in_a_hurry { self.allowance().min(HURRY) } else { self.allowance() },
            strategy,
            bytes,
            listener,
        );
        self.publish();
    }

    /// Puts the last draft in place.
    pub fn publish(&mut self) {
        if std::mem::take(&mut self.has_draft) {
            let _ = std::fs::rename(companion(&self.path, "draft"), &self.path);
        }
    }

    fn save_within(&mut self, time: Duration, strategy: &dyn Strategy, bytes: u64, listener: &mut dyn Listener) {
        if !strategy.has_state() || bytes as f64 / self.bytes_per_second >= time.as_secs_f64() {
            return;
        }
        let began = Instant::now();
        let written = draft(&self.path, |file| {
            let mut out = BufWriter::with_capacity(1 << 18, Summing { inner: &*file, sum: crc32fast::Hasher::new() });
            write!(out, "{FORMAT_LINE}{}", self.header(strategy))?;
            strategy.save(&mut out)?;
            let sum = out.into_inner()?.sum.finalize();
            file.write_all(&sum.to_le_bytes())
        });
        self.spent += began.elapsed();
        self.has_draft = written.is_ok();
        match written {
            Ok(()) if bytes >= 8 << 20 => self.bytes_per_second = bytes as f64 / began.elapsed().as_secs_f64(),
            Err(error)
                if error.kind() != io::ErrorKind::WouldBlock && !std::mem::replace(&mut self.has_complained, true) =>
            {
                listener.note(&format!(
                    "note: cannot write {}: {error}; a resumed run will rebuild its tables",
                    self.path.display()
                ));
            }
            _ => {}
        }
    }
}
