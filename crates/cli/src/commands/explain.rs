//! `upto explain`: what `check` would do, without doing it.

use std::path::PathBuf;

use clap::Args;
use upto_checker::Spec;
use upto_report::{Status, text};

use crate::arguments::{Constants, Scope};
use crate::console::Console;
use crate::failure::Failure;

#[derive(Args)]
pub struct Explain {
    /// The spec file
    spec: PathBuf,

    #[command(flatten)]
    scope: Scope,

    #[command(flatten)]
    constants: Constants,
}

impl Explain {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let spec = Spec::load(&self.spec, &self.constants.set)?;
        console.print(text::visible_lines(&upto_checker::internal::explain(&spec, &self.scope.options())?));
        Ok(Status::AsExpected)
    }
}
