//! The completion scripts and the manual page cover the commands and their options.

mod common;

use common::Scratch;

#[test]
fn each_shell_gets_commands_and_options() {
    let scratch = Scratch::with(&[]);
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        scratch.upto(&["completions", shell]).exits(0).prints("explain").prints("resume");
    }
    scratch.upto(&["completions", "csh"]).exits(2).complains_of("csh").complains_of("bash");
}

#[test]
fn the_manual_page_has_every_command_in_the_help() {
    let scratch = Scratch::with(&[]);
    let help = scratch.upto(&["--help"]).exits(0).stdout;
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut page = scratch.upto(&["man"]).exits(0).prints(".TH upto 1").prints(r"\-\-resume").prints(".B 3\nA bound");
    for name in names.filter(|name| !["", "help"].contains(name)) {
        page = page.prints(&format!(".SH \"UPTO {}\"", name.to_uppercase()));
    }
}

#[test]
fn the_program_carries_the_notice_of_its_font() {
    Scratch::with(&[]).upto(&["man"]).exits(0).prints("2003 by Bitstream, Inc.").prints("2006 by Tavmjong Bah");
}
