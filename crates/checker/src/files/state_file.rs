//! A method's tables on disk, beside the report. The report alone says what was checked; this file only
//! spares a resumed run the work of filling the tables again, so any doubt about it ends in a rebuild.
//!
//! Layout: a line that names the format, a line with the method and the mathematics, the method's own
//! bytes, and the CRC-32 of all that, little-endian.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use upto_lang::fingerprint::sha256;
use upto_limits::{Lease, Memory, Meter};
use upto_number::IBig;

use super::{companion, draft};
use crate::Spec;
use crate::options::RunOptions;
use crate::problem::Problem;
use crate::search::{Saved, StateFormat, Strategy};

const FORMAT_LINE: &str = "upto state 2\n";
const FORMAT_1_LINE: &str = "upto state 1\n";
/// Saving may take at most one part in this many of a claim's time.
const TIME_SHARE: u32 = 25;
/// The last save of a claim that time or a signal has stopped may take more, since it is likely to be resumed.
const TIME_SHARE_IF_STOPPED: u32 = 5;
/// Less work than this is quicker to redo than to keep track of.
const LEAST_WORK: Duration = Duration::from_millis(250);
/// A run that has been told to stop spends no longer than this on saving.
const HURRY: Duration = Duration::from_millis(800);

/// Trouble with a state file. It costs time and changes no result, so the user gets only a note.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StateTrouble {
    #[error("note: the state file {} is not used, and its tables are rebuilt: {}", .0.display(), .1)]
    Unusable(PathBuf, io::Error),
    #[error("note: cannot write {}: {}; a resumed run will rebuild its tables", .0.display(), .1)]
    Unsaved(PathBuf, io::Error),
}

pub(crate) struct StateFile {
    path: PathBuf,
    mathematics: String,
    /// Only a run that resumes reads a file that it did not write itself.
    may_read: bool,
    /// The spec of the report that is being resumed, which a file of format 1 cannot be read without.
    resumed_spec: Option<Spec>,
    always_saves: bool,
    /// The room on disk that the run's state files share, and the parts of it that this file and its draft take.
    room: Memory,
    on_disk: Lease,
    drafted: Option<Lease>,
    /// The file's length when the turn began.
    length_before: u64,
    started: Instant,
    spent: Duration,
    bytes_per_second: f64,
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

/// Writes to a file for as long as there is room under the cap.
struct Capped<'a> {
    file: &'a mut File,
    lease: &'a mut Lease,
}

impl Write for Capped<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.lease.bytes() + bytes.len() as u64;
        self.lease.resize(length).map_err(|_| io::Error::other("state files would pass --state-limit"))?;
        self.file.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl StateFile {
    /// The file of a claim, beside its report. `resumed_spec` is given only if the claim resumes.
    pub fn new(
        report: &Path,
        claim: &str,
        mathematics: String,
        resumed_spec: Option<Spec>,
        options: &RunOptions,
    ) -> Self {
        let plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-_".contains(letter);
        let name = if claim.len() <= 64 && claim.chars().all(plain) { claim } else { &sha256(claim.as_bytes())[..16] };
        let path = report.with_extension(format!("{name}.state"));
        let room = options.state_room.clone().unwrap_or_else(|| Memory::new(u64::MAX));
        let mut on_disk = room.empty_lease();
        if on_disk.resize(path.metadata().map_or(0, |file| file.len())).is_err() {
            let _ = std::fs::remove_file(&path);
        }
        // A run that was killed may have left one.
        let _ = std::fs::remove_file(companion(&path, "draft"));
        Self {
            path,
            mathematics,
            may_read: resumed_spec.is_some(),
            resumed_spec,
            always_saves: options.always_save_state,
            room,
            on_disk,
            drafted: None,
            length_before: 0,
            started: Instant::now(),
            spent: Duration::ZERO,
            bytes_per_second: 1e9,
            has_complained: false,
        }
    }

    /// Starts the clock by which saving is rationed.
    pub fn begin_turn(&mut self) {
        self.started = Instant::now();
        self.spent = Duration::ZERO;
        self.length_before = self.on_disk.bytes();
    }

    /// Whether this turn has saved much more than there was. A small file may leave out the tables that take the time.
    pub fn has_grown(&self) -> bool {
        self.on_disk.bytes() > self.length_before + (1 << 20)
    }

    fn header(&self, strategy: &dyn Strategy) -> String {
        format!("{} {}\n", strategy.method(), self.mathematics)
    }

    /// The method with the file's tables, for a search from the size `next`; `None` if there is no file to read.
    pub fn restore(
        &mut self,
        strategy: &dyn Strategy,
        problem: &Problem,
        next: &IBig,
        meter: &Rc<Meter>,
    ) -> Result<Option<Arc<dyn Strategy>>, StateTrouble> {
        if !self.may_read || !strategy.has_state() {
            return Ok(None);
        }
        let restored = self.open(strategy).and_then(|(mut input, format)| {
            strategy.restored(problem, Saved { input: &mut input, format, next }, meter)
        });
        match restored {
            // A test that was cut short shows nothing either way, and the search will not start.
            _ if meter.spend(0).is_err() => Ok(None),
            Ok(restored) => Ok(Some(restored)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => {
                let _ = std::fs::remove_file(&self.path);
                self.on_disk.clear();
                Err(StateTrouble::Unusable(self.path.clone(), error))
            }
        }
    }

    /// Checks the checksum and the header, and gives what follows that.
    fn open(&self, strategy: &dyn Strategy) -> io::Result<(impl BufRead + use<>, StateFormat<'_>)> {
        let mut file = File::open(&self.path)?;
        let length = file.metadata()?.len().saturating_sub(4);
        let (mut summing, mut stored) = (Summing { inner: io::sink(), sum: crc32fast::Hasher::new() }, [0; 4]);
        io::copy(&mut BufReader::with_capacity(1 << 18, (&file).take(length)), &mut summing)?;
        if file.read_exact(&mut stored).is_err() || stored != summing.sum.finalize().to_le_bytes() {
            return Err(io::Error::other("it is damaged (its checksum is wrong)"));
        }
        file.rewind()?;
        let mut input = BufReader::with_capacity(1 << 18, file.take(length));
        let mut next_line = || {
            let mut line = Vec::new();
            (&mut input).take(256).read_until(b'\n', &mut line).map(|_| line)
        };
        let format = match (next_line()?, &self.resumed_spec) {
            (line, _) if line == FORMAT_LINE.as_bytes() => StateFormat::Two,
            (line, Some(writer)) if line == FORMAT_1_LINE.as_bytes() => StateFormat::One { writer },
            _ => return Err(io::Error::other("it is stale (of a format that this version does not read)")),
        };
        if next_line()? != self.header(strategy).as_bytes() {
            return Err(io::Error::other("it is stale (of other mathematics or another method)"));
        }
        Ok((input, format))
    }

    /// The time that saving may take now.
    fn allowance(&self, share: u32) -> Duration {
        let work = self.started.elapsed();
        if self.always_saves {
            Duration::MAX
        } else if work < LEAST_WORK {
            Duration::ZERO
        } else {
            (work / share).saturating_sub(self.spent)
        }
    }

    /// Saves in mid-run, if that leaves time in hand for saving at the end.
    pub fn draft_checkpoint(&mut self, strategy: &dyn Strategy, bytes: u64) -> Result<(), StateTrouble> {
        self.save_within(self.allowance(TIME_SHARE) / 3, strategy, bytes)
    }

    pub fn finish(&mut self, strategy: &dyn Strategy, bytes: u64, in_a_hurry: bool) -> Result<(), StateTrouble> {
        let time =
            if in_a_hurry { self.allowance(TIME_SHARE_IF_STOPPED).min(HURRY) } else { self.allowance(TIME_SHARE) };
        let saved = self.save_within(time, strategy, bytes);
        self.publish();
        saved
    }

    /// Puts the last draft in place.
    pub fn publish(&mut self) {
        if let Some(drafted) = self.drafted.take()
            && std::fs::rename(companion(&self.path, "draft"), &self.path).is_ok()
        {
            self.may_read = true;
            self.on_disk = drafted;
        }
    }

    fn save_within(&mut self, time: Duration, strategy: &dyn Strategy, bytes: u64) -> Result<(), StateTrouble> {
        if !strategy.has_state() || bytes as f64 / self.bytes_per_second >= time.as_secs_f64() {
            return Ok(());
        }
        let began = Instant::now();
        self.drafted = None;
        let mut lease = self.room.empty_lease();
        let written = draft(&self.path, |file| {
            let capped = Capped { file, lease: &mut lease };
            let mut out = BufWriter::with_capacity(1 << 18, Summing { inner: capped, sum: crc32fast::Hasher::new() });
            write!(out, "{FORMAT_LINE}{}", self.header(strategy))?;
            strategy.save(&mut out)?;
            let Summing { mut inner, sum } = out.into_inner().map_err(io::IntoInnerError::into_error)?;
            inner.write_all(&sum.finalize().to_le_bytes())
        });
        self.spent += began.elapsed();
        self.drafted = written.is_ok().then_some(lease);
        match written {
            Ok(()) if bytes >= 8 << 20 => self.bytes_per_second = bytes as f64 / began.elapsed().as_secs_f64(),
            Err(error)
                if error.kind() != io::ErrorKind::WouldBlock && !std::mem::replace(&mut self.has_complained, true) =>
            {
                return Err(StateTrouble::Unsaved(self.path.clone(), error));
            }
            _ => {}
        }
        Ok(())
    }
}
