//! A spec: read, loaded and ready to check.

mod data_files;

use std::io::Read;
use std::path::{Component, Path};
use std::sync::Arc;

use upto_lang::fingerprint::{self, sha256};
use upto_lang::{Callee, Claim, DataFiles, DefId, Definition, Expr, LoadOptions, Program, Question, Relation};
use upto_report::SpecRecord;

pub use data_files::read_sequence;
use data_files::{OnDisk, Recorded};

use crate::{Error, Options};

/// Far above any real spec, and small enough to refuse quickly.
pub const MAX_SPEC_BYTES: u64 = 16 << 20;

/// A conjecture file whose names and types have been checked.
#[derive(Clone)]
pub struct Spec {
    pub(crate) program: Arc<Program>,
    pub(crate) record: SpecRecord,
    /// The path as the user gave it, for messages.
    pub(crate) shown_path: String,
}

/// The path from the working folder, or the bare file name: a report shows nothing of the machine.
fn public_path(path: &Path) -> String {
    let here = std::env::current_dir().ok().filter(|here| here.parent().is_some());
    let relative = here.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path);
    let names = relative.components().filter(|part| *part != Component::CurDir);
    let inside: Option<Vec<_>> = names
        .map(|part| if let Component::Normal(name) = part { Some(name.to_string_lossy()) } else { None })
        .collect();
    inside.map_or_else(|| path.file_name().unwrap_or_default().to_string_lossy().into_owned(), |names| names.join("/"))
}

impl Spec {
    /// Reads the spec at `path` and the data files that it names, with the constants in `set` replaced as by `--set`.
    pub fn load(path: &Path, set: &[(String, String)]) -> Result<Self, Error> {
        let shown = path.display().to_string();
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_SPEC_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::new(format!("cannot read {shown}: {error}")))?;
        if bytes.len() as u64 > MAX_SPEC_BYTES {
            return Err(Error::new(format!(
                "{shown} is too large: a spec may hold {} MiB at most",
                MAX_SPEC_BYTES >> 20
            )));
        }
        let text = upto_lang::decode(&bytes).map_err(|why| Error::new(format!("cannot read {shown}: {why}")))?;
        let record =
            SpecRecord { path: public_path(path), text, set: set.iter().cloned().collect(), ..SpecRecord::default() };
        let files = Arc::new(OnDisk::beside(path));
        let mut spec = Self::build(record, shown, files.clone())?;
        files.move_into(&mut spec.record);
        Ok(spec)
    }

    /// Reads a spec from its text, which cannot name data files.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_record(&SpecRecord { path: "spec.toml".into(), text: text.into(), ..SpecRecord::default() })
    }

    /// The spec that a report carries. No file is read.
    pub(crate) fn from_record(record: &SpecRecord) -> Result<Self, Error> {
        Self::build(record.clone(), record.path.clone(), Arc::new(Recorded::of(record)))
    }

    fn build(mut record: SpecRecord, shown_path: String, files: Arc<dyn DataFiles>) -> Result<Self, Error> {
        let program = load_program(&record, &shown_path, None, files)?;
        record.sha256 = sha256(record.text.as_bytes());
        (record.title, record.source) = (program.title.clone(), program.source.clone());
        record.description = program.description.clone();
        Ok(Self { program: Arc::new(program), record, shown_path })
    }

    /// The spec's `title`.
    pub fn title(&self) -> Option<&str> {
        self.record.title.as_deref()
    }

    /// The names of the claims, in the order written.
    pub fn claim_names(&self) -> Vec<String> {
        self.program.claims.iter().map(|claim| claim.name.clone()).collect()
    }

    /// The claim of this name.
    pub(crate) fn claim(&self, name: &str) -> Option<&Claim> {
        self.program.claim(name)
    }

    /// The hash of a claim's mathematics, with the constants that were set.
    pub(crate) fn mathematics(&self, claim: &Claim) -> String {
        let mut set: Vec<_> = self.record.set.iter().collect();
        set.sort();
        sha256(format!("{} {set:?}", fingerprint::of_claim(&self.program, claim)).as_bytes())
    }

    /// A message with the text and the place of the expression that it is about.
    pub(crate) fn located(&self, message: &str, span: upto_lang::Span) -> String {
        let source = &self.program.text;
        let Some((line, column)) = source.position(span) else { return message.into() };
        let snippet = upto_report::text::abridged(&source.snippet(span));
        format!("{message}\nin `{snippet}`, at {}:{line}:{column}", self.record.path)
    }

    /// The claims that the options select.
    pub(crate) fn selected(&self, options: &Options) -> Result<Vec<&Claim>, Error> {
        let names = self.claim_names();
        if names.is_empty() {
            return Err(Error::new(format!(
                "{} has no claims; add a table [claim.NAME] with `for` and `holds`",
                self.shown_path
            )));
        }
        if let Some(unknown) = options.claims.iter().find(|name| !names.contains(name)) {
            let nearest = names.iter().min_by_key(|name| strsim::levenshtein(name, unknown)).unwrap_or(unknown);
            return Err(Error::new(format!("{} has no claim `{unknown}`; did you mean `{nearest}`?", self.shown_path)));
        }
        Ok(self
            .program
            .claims
            .iter()
            .filter(|claim| options.claims.is_empty() || options.claims.contains(&claim.name))
            .collect())
    }

    /// The program again, with an expression from the command line as a definition.
    pub(crate) fn ask(&self, question: Question) -> Result<Asked, Error> {
        let files = Arc::new(Recorded::of(&self.record));
        let mut program = load_program(&self.record, &self.shown_path, Some(question), files)?;
        let mut claim = program.question.take().ok_or_else(|| Error::new("the expression is empty"))?;
        let (arity, result) = (claim.variables.len(), program.type_of(&claim.holds, &claim.frame));
        let callee = Callee::Definition(DefId(program.definitions.len()));
        let call = Expr::call(callee, (0..arity).map(Expr::local).collect::<Vec<_>>());
        let body = std::mem::replace(&mut claim.holds, Expr::compare(Relation::Equal, call.clone(), call));
        program.definitions.push(Definition {
            name: claim.name.clone(),
            arity,
            frame: claim.frame.clone(),
            result,
            body,
        });
        Ok(Asked { program: Arc::new(program), claim, callee })
    }
}

/// Whether `--set` could replace this name.
pub fn has_constant(spec: &Spec, name: &str) -> bool {
    spec.program.constants.iter().any(|constant| constant == name)
}

/// What the spec's author may not know of its data files.
pub fn notes(spec: &Spec) -> Vec<String> {
    spec.program.data.iter().filter_map(upto_lang::Data::triangle_advice).collect()
}

/// An expression from the command line.
pub(crate) struct Asked {
    pub program: Arc<Program>,
    /// Has the expression's `for` and `where`, and holds wherever the expression is defined.
    pub claim: Claim,
    /// The expression as a function of the claim's variables.
    pub callee: Callee,
}

fn load_program(
    record: &SpecRecord,
    shown_path: &str,
    question: Option<Question>,
    files: Arc<dyn DataFiles>,
) -> Result<Program, Error> {
    let set = record.set.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
    upto_lang::load(&record.text, &LoadOptions { set, question, files: Some(files) })
        .map(upto_proofs::periodicity::with_periods)
        .map_err(|mistakes| Error::rendered(mistakes.render(shown_path)))
}
