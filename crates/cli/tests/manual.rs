//! Runs the commands of the manual.
//!
//! A block after `<!-- file: NAME -->` or `<!-- append: NAME -->` goes into that file. In a `console` block each
//! `$` line is run; the lines under it must be in its output, and `[exit N]` gives a status other than 0.
//! An `sh` block may take hours, so its `upto` commands are only parsed.
#![cfg(unix)]

mod common;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Scratch, UPTO};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap()
}

fn run(scratch: &Scratch, command: &str, expected: &[&str]) {
    let path = format!("{}:{}", Path::new(UPTO).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output =
        Command::new("sh").args(["-c", command]).env("PATH", path).current_dir(scratch.root()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    let status = expected.iter().find_map(|line| line.strip_prefix("[exit ")?.strip_suffix(']')?.parse().ok());
    assert_eq!(output.status.code(), Some(status.unwrap_or(0)), "{command}\n{printed}");
    for line in expected.iter().filter(|line| !line.starts_with("[exit ")) {
        // Times differ from run to run, and `...` stands for text that is left out.
        let line = line.split("  (").next().unwrap();
        let line = if line.contains(" claims in ") { line.split_once(": ").unwrap().1 } else { line };
        assert!(line.split("...").all(|part| printed.contains(part)), "no {line:?} from {command}\n{printed}");
    }
}

/// `--help` ends a command once the arguments before it have been accepted.
fn parse(scratch: &Scratch, command: &str) {
    let words = shlex::split(command).unwrap();
    let arguments = words[1..].iter().map(String::as_str).take_while(|word| !["--", ">", "|"].contains(word));
    scratch.upto(&arguments.chain(["--help"]).collect::<Vec<_>>()).exits(0);
}

/// Gives the number of commands that it ran or parsed.
fn follow(page: &str) -> usize {
    let text = read(page);
    let (scratch, pieces) = (Scratch::with(&[]), text.split("```").collect::<Vec<_>>());
    scratch.copy_in(&in_repository("conjectures"), "conjectures");
    let mut commands = 0;
    for [before, block] in pieces.as_chunks().0 {
        let (language, body) = block.split_once('\n').unwrap();
        let marker =
            before.lines().last().and_then(|line| line.strip_prefix("<!-- ")?.strip_suffix(" -->")?.split_once(": "));
        if let Some((action, name)) = marker {
            let mut options = std::fs::File::options();
            options.write(true).create(true).append(action == "append").truncate(action == "file");
            options.open(scratch.path(name)).unwrap().write_all(body.as_bytes()).unwrap();
        } else if language == "console" {
            for step in format!("\n{body}").split("\n$ ").skip(1) {
                let lines: Vec<&str> = step.lines().collect();
                run(&scratch, lines[0], &lines[1..]);
                commands += 1;
            }
        } else if language == "sh" {
            for command in body.replace("\\\n", "").lines().filter(|line| line.starts_with("upto ")) {
                parse(&scratch, command);
                commands += 1;
            }
        }
    }
    commands
}

#[test]
fn the_tutorial_works_as_written() {
    assert_eq!(follow("docs/tutorial.md"), 13);
}

#[test]
fn the_readme_works_as_written() {
    assert_eq!(follow("README.md"), 2);
}

#[test]
fn the_reference_pages_work_as_written() {
    for page in ["cli", "induction", "long-runs", "methods", "sharing", "terms-and-plots"] {
        assert_ne!(follow(&format!("docs/{page}.md")), 0, "{page}");
    }
}

#[test]
fn the_example_of_the_library_is_its_doc_test() {
    let page = read("docs/library.md");
    let example = page.split("```rust\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(read("crates/checker/src/lib.rs").replace("//! ", "").replace("//!", "").contains(example));
}

#[test]
fn the_manual_names_every_command_and_option() {
    let (scratch, manual) = (Scratch::with(&[]), read("docs/cli.md") + &read("docs/terms-and-plots.md"));
    let help = scratch.upto(&["--help"]).exits(0).stdout;
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        assert!(manual.contains(&format!("`upto {name}")), "{name}");
        let help = scratch.upto(&[name, "--help"]).exits(0).stdout;
        let headings = help.lines().filter(|line| line.trim_start().starts_with('-'));
        for option in headings.filter_map(|line| line.split(' ').find(|word| word.starts_with("--"))) {
            assert!(manual.contains(&format!("`{option}")), "{name} {option}");
        }
    }
}
