//! `upto man`: one manual page for all the commands, made from the same definition that parses the arguments.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use upto_report::Status;

use crate::Upto;
use crate::console::Console;
use crate::failure::Failure;

pub fn run(console: &mut Console) -> Result<Status, Failure> {
    console.print_verbatim(page().map_err(Failure::new)?.trim_end());
    Ok(Status::AsExpected)
}

fn page() -> io::Result<String> {
    let mut upto = Upto::command().disable_help_subcommand(true);
    upto.build();
    let whole = Man::new(upto.clone());
    let mut page = Vec::new();
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    // The stock list of commands refers to a separate page for each, so they are written out here instead.
    for command in upto.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (part, mut text) = (Man::new(command.clone()), Vec::new());
        part.render_synopsis_section(&mut text)?;
        part.render_description_section(&mut text)?;
        part.render_options_section(&mut text)?;
        writeln!(page, ".SH \"UPTO {}\"", command.get_name().to_uppercase())?;
        page.extend(String::from_utf8_lossy(&text).replace("\n.SH ", "\n.SS ").bytes());
    }
    writeln!(page, ".SH \"EXIT STATUS\"")?;
    for line in crate::EXIT_STATUSES.lines() {
        match line.trim().split_once("  ") {
            Some((status, meaning)) => writeln!(page, ".TP\n.B {status}\n{meaning}")?,
            None => writeln!(page, "{line}")?,
        }
    }
    writeln!(page, ".SH LICENCES\nupto is under MIT OR Apache-2.0. It holds the font DejaVu Sans, under this notice.")?;
    // To roff, a line that starts with a full stop is a request.
    writeln!(page, ".PP\n.nf\n{}.fi", upto_plot::FONT_LICENCE.replace("\n.", "\n\\&."))?;
    Ok(String::from_utf8_lossy(&page).into_owned())
}
