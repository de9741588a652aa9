//! The terms of `[data]` tables that name a file: from the disk once, and from the record ever after.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use upto_lang::BadInput;
use upto_lang::DataFiles;
use upto_lang::data_file::{self, Gaps, Sequence};
use upto_limits::lock;
use upto_report::{DataFile, SpecRecord};

use crate::Error;

/// For all the files of a spec together, since its report carries their terms.
const MAX_BYTES: u64 = 32 << 20;

/// Reads a data file of any format.
pub fn read_sequence(path: &Path) -> Result<Sequence, Error> {
    read(path, Gaps::Refused, &mut { MAX_BYTES })
        .map_err(|why| Error::new(upto_report::text::visible(&format!("cannot use {}: {why}", path.display()))))
}

fn read(path: &Path, gaps: Gaps, bytes_left: &mut u64) -> Result<Sequence, BadInput> {
    // Asked before opening, because opening a pipe can wait for ever.
    if !path.metadata().map_err(|error| error.to_string())?.is_file() {
        return Err("it is not a regular file".into());
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(*bytes_left + 1).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    *bytes_left = bytes_left
        .checked_sub(bytes.len() as u64)
        .ok_or_else(|| format!("it is too large: a spec's data files may hold {} MiB in all", MAX_BYTES >> 20))?;
    data_file::read_bytes(&bytes, gaps).map_err(|fault| fault.to_string().into())
}

/// Reads files relative to a spec, and keeps their terms for the record.
#[derive(Debug)]
pub(crate) struct OnDisk {
    folder: PathBuf,
    bytes_left: Mutex<u64>,
    kept: Mutex<Vec<(String, DataFile)>>,
}

impl OnDisk {
    pub fn beside(spec: &Path) -> Self {
        let folder = spec.parent().unwrap_or(Path::new("")).to_owned();
        Self { folder, bytes_left: Mutex::new(MAX_BYTES), kept: Mutex::default() }
    }

    pub fn move_into(&self, record: &mut SpecRecord) {
        record.data_files.extend(lock(&self.kept).drain(..));
    }
}

impl DataFiles for OnDisk {
    fn sequence(&self, table: &str, file: &str, gaps: Gaps) -> Result<Sequence, BadInput> {
        let sequence = read(&self.folder.join(file), gaps, &mut lock(&self.bytes_left))?;
        let indices = sequence.indices.iter().map(|index| index.iter().map(i64::to_string).collect()).collect();
        let kept = DataFile {
            offset: sequence.offset.to_string(),
            terms: sequence.terms.clone(),
            indices,
            is_triangle: sequence.is_triangle,
        };
        lock(&self.kept).push((table.to_owned(), kept));
        Ok(sequence)
    }
}

/// Answers from a record alone. Reports come from strangers, so the paths in them are never followed.
#[derive(Debug)]
pub(crate) struct Recorded(Vec<(String, DataFile)>);

impl Recorded {
    pub fn of(record: &SpecRecord) -> Self {
        Self(record.data_files.clone().into_iter().collect())
    }
}

impl DataFiles for Recorded {
    fn sequence(&self, table: &str, _file: &str, _gaps: Gaps) -> Result<Sequence, BadInput> {
        let found = self.0.iter().find(|(name, _)| name == table);
        let (_, file) = found.ok_or("its terms are not recorded, and only a spec loaded from a path reads files")?;
        let offset = file.offset.parse().map_err(|_| "its recorded offset is not a 64-bit integer")?;
        let indices = file.indices.iter().map(|index| index.iter().map(|part| part.parse()).collect());
        let indices = indices.collect::<Result<_, _>>().map_err(|_| "a recorded index is not a 64-bit integer")?;
        Ok(Sequence {
            offset,
            indices,
            terms: file.terms.clone(),
            is_triangle: file.is_triangle,
            ..Sequence::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Spec};

    fn record(offset: &str, terms: &[&str]) -> SpecRecord {
        let mut record = SpecRecord { text: "data.d.file = 'absent.txt'".into(), ..SpecRecord::default() };
        let terms = terms.iter().map(|&term| term.to_owned()).collect();
        record.data_files.insert("d".into(), DataFile { offset: offset.into(), terms, ..DataFile::default() });
        record
    }

    #[test]
    fn a_record_stands_in_for_the_file() {
        let spec = Spec::from_record(&record("-1", &["7", "-8"])).unwrap();
        assert_eq!(spec.eval("d(0)", &Options::default()).unwrap().to_string(), "-8");
    }

    #[test]
    fn a_damaged_record_is_refused() {
        for damaged in [record("x", &["1"]), record("9223372036854775807", &["1", "2"]), record("0", &["1/2"])] {
            assert!(Spec::from_record(&damaged).is_err(), "{damaged:?}");
        }
        assert!(Spec::from_record(&record("0", &[])).is_err());
        for indices in
            [vec![vec!["2"], vec!["1"]], vec![vec!["1"]], vec![vec!["1"], vec!["2", "0"]], vec![vec![], vec!["1"]]]
        {
            let mut damaged = record("1", &["7", "8"]);
            damaged.data_files[0].indices =
                indices.iter().map(|index| index.iter().map(|&part| part.into()).collect()).collect();
            assert!(Spec::from_record(&damaged).is_err(), "{indices:?}");
        }
        let unrecorded = Spec::parse("data.d.file = 'Cargo.toml'").map(drop).unwrap_err();
        assert!(unrecorded.to_string().contains("not recorded"), "{unrecorded}");
    }
}
