//! Runs the `console` blocks of README.md and docs/*.md, and compares what they print.
//!
//! - Each page runs in a folder of its own, which starts with a copy of `examples/`.
//! - A block such as `yaml title="a.yaml"` writes that file; if it is in `examples/`, it must match.
//! - A line after `$ ` is a bash command. It goes on after a final `\` or `|`, and in lines after `> `.
//! - In output, a line `...` stands for any lines and `[..]` for any text within a line.
//! - `KCEL_UPDATE_DOCS=1` rewrites the output that differs.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{KCEL, Run, copy_tree, isolate, repository, write_file};

/// Printed after each command, to tell their outputs apart.
const SEPARATOR: char = '\u{1e}';

struct Step<'a> {
    /// The lines of the command as the page has them.
    written: Vec<&'a str>,
    expected: Vec<&'a str>,
}

#[test]
fn the_examples_in_the_docs_print_what_they_show() {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([repository().join("README.md")]);
    let mut differences = Vec::new();
    let mut commands = 0;
    for page in pages.filter(|page| page.is_file() && page.extension().is_some_and(|it| it == "md"))
    {
        let before = differences.len();
        let updated = run_page(&page, &mut commands, &mut differences);
        if std::env::var_os("KCEL_UPDATE_DOCS").is_some() && differences.drain(before..).len() > 0 {
            fs::write(&page, updated).unwrap();
        }
    }
    assert!(commands > 0, "no console block was found");
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
fn wildcards_match_lines_and_parts_of_lines() {
    assert!(lines_match(&["a", "...", "d [..] f"], &["a", "b", "c", "d e f"]));
    assert!(lines_match(&["..."], &[]));
    assert!(!lines_match(&["a"], &["a", "b"]));
    assert!(!lines_match(&["a[..]c"], &["abcd"]));
}

/// Returns the page with what its commands printed in place of what differs.
fn run_page(page: &Path, commands: &mut usize, differences: &mut Vec<String>) -> String {
    let folder = tempfile::tempdir().unwrap();
    copy_tree(&repository().join("examples"), &folder.path().join("examples"));
    let text = fs::read_to_string(page).unwrap();
    let (mut lines, mut updated) = (text.lines(), Vec::new());
    while let Some(line) = lines.next() {
        updated.push(line.to_owned());
        let Some(info) = line.strip_prefix("```") else { continue };
        let body: Vec<&str> = lines.by_ref().take_while(|line| *line != "```").collect();
        if info == "console" {
            let steps = steps(&body);
            *commands += steps.len();
            for (step, output) in steps.iter().zip(run_steps(&steps, folder.path())) {
                let mut printed: Vec<&str> = output.trim_end().lines().map(str::trim_end).collect();
                let blank = step.expected.iter().rev().take_while(|line| line.is_empty()).count();
                if lines_match(&step.expected[..step.expected.len() - blank], &printed) {
                    printed.clone_from(&step.expected);
                } else {
                    let (command, expected) = (step.written.join("\n"), step.expected.join("\n"));
                    let page = page.display();
                    differences.push(format!(
                        "{page}\n{command}\n--- shows\n{expected}\n--- prints\n{output}"
                    ));
                }
                updated.extend(step.written.iter().chain(&printed).map(ToString::to_string));
            }
        } else {
            if let Some((_, title)) = info.split_once("title=") {
                provide(folder.path(), title.trim_matches('"'), &(body.join("\n") + "\n"));
            }
            updated.extend(body.iter().map(ToString::to_string));
        }
        updated.push("```".to_owned());
    }
    updated.join("\n") + "\n"
}

fn provide(folder: &Path, name: &str, contents: &str) {
    if name.starts_with("examples/") {
        assert_eq!(
            fs::read_to_string(folder.join(name)).unwrap(),
            contents,
            "the docs' copy of {name}"
        );
    } else {
        write_file(&folder.join(name), contents);
    }
}

fn steps<'a>(body: &[&'a str]) -> Vec<Step<'a>> {
    let mut steps: Vec<Step<'a>> = Vec::new();
    for &line in body {
        if line.starts_with("$ ") {
            steps.push(Step { written: vec![line], expected: Vec::new() });
            continue;
        }
        let step = steps.last_mut().expect("a console block starts with `$ `");
        let is_open = step.written.last().is_some_and(|last| last.ends_with(['\\', '|']));
        if step.expected.is_empty() && (is_open || line.starts_with("> ")) {
            step.written.push(line);
        } else {
            step.expected.push(line);
        }
    }
    steps
}

/// One shell runs a whole block, so that `cd`, variables and `$?` work as they would for a reader.
fn run_steps(steps: &[Step<'_>], folder: &Path) -> Vec<String> {
    let mut script = "exec 2>&1\n".to_owned();
    for step in steps {
        for line in &step.written {
            let line = line.strip_prefix("$ ").or(line.strip_prefix("> ")).unwrap_or(line);
            script += &line.replace("cargo run -q -- ", "kcel ");
            script.push('\n');
        }
        script += &format!("status=$?; printf '{SEPARATOR}'; (exit $status)\n");
    }
    let binaries = Path::new(KCEL).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let mut bash = Command::new("bash");
    let run = Run::of(
        isolate(&mut bash).args(["-c", &script]).env("PATH", path).current_dir(folder),
        &[],
    );
    let outputs: Vec<String> = run.stdout.split(SEPARATOR).map(str::to_owned).collect();
    assert_eq!(outputs.len(), steps.len() + 1, "the shell ended early:\n{script}\n{}", run.stdout);
    outputs
}

fn lines_match(expected: &[&str], printed: &[&str]) -> bool {
    match (expected, printed) {
        (["...", rest @ ..], _) => {
            (0..=printed.len()).any(|skip| lines_match(rest, &printed[skip..]))
        }
        ([pattern, rest @ ..], [line, after @ ..]) => {
            line_matches(pattern.trim_end(), line) && lines_match(rest, after)
        }
        _ => expected.is_empty() && printed.is_empty(),
    }
}

fn line_matches(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("[..]") else { return pattern == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).any(|skip| line.get(skip..).is_some_and(|tail| line_matches(rest, tail)))
    })
}
