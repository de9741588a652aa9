//! Runs the commands of the manual.
//!
//! A block after `<!-- file: NAME -->` or `<!-- append: NAME -->` goes into that file. In a `console` block each
//! `$` line is run; the lines under it must be in its output, and `[exit N]` gives a status other than 0.
#![cfg(unix)]

mod common;

use std::io::Write;
use std::path::Path;
use std::process::Command;

use common::{Scratch, UPTO};

fn run(scratch: &Scratch, command: &str, expected: &[&str]) {
    let path = format!("{}:{}", Path::new(UPTO).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output =
        Command::new("sh").args(["-c", command]).env("PATH", path).current_dir(scratch.root()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    let status = expected.iter().find_map(|line| line.strip_prefix("[exit ")?.strip_suffix(']')?.parse().ok());
    assert_eq!(output.status.code(), Some(status.unwrap_or(0)), "{command}\n{printed}");
    for line in expected.iter().filter(|line| !line.starts_with("[exit ")) {
        // Times differ from run to run.
        let line = line.split("  (").next().unwrap();
        assert!(printed.contains(line), "no {line:?} from {command}\n{printed}");
    }
}

/// Gives the number of commands that it ran.
fn follow(page: &str) -> usize {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(page)).unwrap();
    let (scratch, pieces) = (Scratch::with(&[]), text.split("```").collect::<Vec<_>>());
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
        }
    }
    commands
}

#[test]
fn the_tutorial_works_as_written() {
    assert_eq!(follow("docs/tutorial.md"), 9);
}
