//! From the text of a spec to a typed [`Program`].
//!
//! `read` takes the TOML apart and has `parse` turn its strings into `syntax`; `lower` resolves names and infers types.
//! After a mistake in reading, lowering reports only what cannot be a consequence of it, so that one mistake does not
//! cause many false reports.

mod limits;
mod literal;
mod lower;
mod mistake;
mod parse;
mod phrase;
mod read;
mod recursion;
mod syntax;
mod uses;

use std::sync::Arc;

pub use literal::parse_bound;
pub use mistake::{Mistake, Mistakes};
pub use phrase::{Phrase, Phrases, Vocabulary};
use rustc_hash::FxHashSet;

use crate::BadInput;
use crate::data_file::{Gaps, Sequence};
use crate::{Program, Source};

/// Ample for the deepest expression that is accepted, also in an unoptimised build.
const STACK_BYTES: usize = 32 << 20;

/// What the command line adds to a spec.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Names of constants, each with the expression that replaces it.
    pub set: Vec<(String, String)>,
    /// An expression to load along with the spec, as `Program::question`.
    pub question: Option<Question>,
    /// Without it, a `[data]` table that names a file is a mistake.
    pub files: Option<Arc<dyn DataFiles>>,
}

/// Where the terms of data files come from, since this crate does no I/O.
pub trait DataFiles: std::fmt::Debug + Send + Sync {
    /// The terms for `[data.TABLE]`, whose `file` is as written in the spec; or why there are none.
    fn sequence(&self, table: &str, file: &str, gaps: Gaps) -> Result<Sequence, BadInput>;
}

/// An expression to evaluate, with the `for` and `where` of a claim.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// In the spec language. It may have any type.
    pub expression: String,
    /// The text of `--for`, which declares the variables.
    pub domain: Option<String>,
    /// The text of `--where`.
    pub filter: Option<String>,
}

/// Reads a spec, resolves its names and checks its types. Nothing is evaluated.
pub fn load(text: &str, options: &LoadOptions) -> Result<Program, Mistakes> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    limits::check_text(text).map_err(|mistake| Mistakes::new(vec![mistake], Source::default()))?;
    on_large_stack(|| {
        let mut source = Source::new(text);
        match read::spec(text, options, &mut source).and_then(|reading| lower_reading(reading, &source)) {
            Ok(program) => Ok(Program { text: source, ..program }.with_constant_lists_written_out()),
            Err(list) => Err(Mistakes::new(list, source)),
        }
    })
}

fn lower_reading(reading: read::Reading, source: &Source) -> Result<Program, Vec<Mistake>> {
    let read::Reading { spec, mut mistakes, broken_define } = reading;
    let lowered = lower::program(spec, source);
    if mistakes.is_empty() {
        return lowered;
    }
    // If part of `define` did not parse, any name in it may have been defined there, so is not reported as undefined.
    let words: Option<FxHashSet<&str>> = broken_define.map(|define| parse::words(source, define).collect());
    let is_independent = |mistake: &Mistake| {
        let name = source.written(mistake.span);
        words.as_ref().is_none_or(|words| mistake.message == mistake::not_defined(name) && !words.contains(name))
    };
    mistakes.extend(lowered.err().into_iter().flatten().filter(is_independent));
    Err(mistakes)
}

/// Runs `work` on a thread with a large stack, so that how deeply a spec may nest does not depend on the caller.
fn on_large_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}

/// The variables that the `for` parts bind, if the text of the span is a call such as `any(... for ...)`.
pub fn variables_of_comprehension(source: &Source, span: crate::Span) -> Option<Vec<String>> {
    use syntax::{Form, Part};
    let Form::Call(_, arguments) = parse::expression(source, span).ok()?.form else { return None };
    let Form::Comprehension(whole) = &arguments.last()?.form else { return None };
    let binders =
        whole.parts.iter().filter_map(|part| if let Part::For(binder, _) = part { Some(binder) } else { None });
    Some(binders.flat_map(|binder| binder.names()).map(|name| name.text.clone()).collect())
}
