//! The table of commands, and those that change the session.

use std::io::{self, Write};
use std::path::PathBuf;

use kcel::{Release, TokenKind};
use kcel_report::failure::Failure;
use kcel_report::text;

use super::field_path::FieldPath;
use super::session::{Session, Settings, failure, subjects};
use super::{evaluate, inspect};

/// What a command has to show.
pub type Reply = Result<String, Refusal>;

pub enum Refusal {
    Failure(Failure),
    /// Ready to be printed.
    Drawn(String),
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

pub enum Flow {
    Done,
    Failed,
    Quit,
}

pub struct Command {
    pub name: &'static str,
    pub usage: &'static str,
    pub takes: Takes,
    pub help: &'static str,
    /// `None` ends the session.
    run: Option<fn(&mut Session, &str) -> Reply>,
}

/// What follows a command's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Expression,
    Files,
    Field,
    Subject,
    Function,
    Word(&'static [&'static str]),
}

const fn command(
    (name, usage, takes): (&'static str, &'static str, Takes),
    run: fn(&mut Session, &str) -> Reply,
    help: &'static str,
) -> Command {
    Command { name, usage, takes, help, run: Some(run) }
}

const SWITCH: Takes = Takes::Word(&["on", "off"]);

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    command(("load", "PATH...", Takes::Files), load, "Load CRDs, rule sets, policies and objects"),
    command(("old", "FILE|none", Takes::Files), old, "Load the stored object, which gives oldSelf"),
    command(("reload", "", Takes::Nothing), reload, "Read all files again"),
    command(("use", "[NAME]", Takes::Subject), pick, "List the loaded objects and kinds, or pick one"),
    command(("cd", "[FIELD]", Takes::Field), go, "Move self to spec.rules[0], to .. or to /"),
    command(("ls", "", Takes::Nothing), inspect::fields, "List the fields here, with types and values"),
    command(("rules", "", Takes::Nothing), inspect::rules, "List the rules here, and how each fares"),
    command(("validate", "", Takes::Nothing), inspect::validate, "Judge the whole object, with explanations"),
    command(("let", "[NAME = EXPR]", Takes::Expression), evaluate::define, "Keep a value in a variable, or list the variables"),
    command(("type", "[EXPR]", Takes::Expression), evaluate::type_of, "Show the type of this or the last expression"),
    command(("cost", "[EXPR]", Takes::Expression), evaluate::cost, "Show its estimated and actual cost"),
    command(("explain", "[EXPR]", Takes::Expression), evaluate::explain, "Show the values that decide it"),
    command(("stock", "[EXPR]", Takes::Expression), evaluate::stock, "Show it as a stock cluster would take it"),
    command(("kubernetes", "[RELEASE]", Takes::Word(&["latest"])), kubernetes, "Show or change the release"),
    command(("extensions", "on|off", SWITCH), extensions, "Offer kcel's additions, or only stock Kubernetes"),
    command(("optional", "on|off", SWITCH), optional, "Make oldSelf an optional, as optionalOldSelf does"),
    command(("limit", "COST|none", Takes::Word(&["none"])), limit, "Set what one evaluation may cost (1000000)"),
    command(("help", "[FUNCTION]", Takes::Function), inspect::help, "Show this list, or a function's forms and example"),
    Command { name: "quit", usage: "", takes: Takes::Nothing, help: "Leave, as Ctrl-D does", run: None },
];

/// A command's name and its argument; `None` for an expression.
pub fn split(entry: &str) -> Option<(&str, &str)> {
    let command = entry.trim_start().strip_prefix(':')?;
    let (name, argument) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    Some((name, argument.trim_start()))
}

/// The first that starts so, which lets `:t` and `:q` do.
pub fn find(name: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| !name.is_empty() && command.name.starts_with(name))
}

/// The CEL at the end of an entry, if it has any.
pub fn expression_in(entry: &str) -> Option<&str> {
    let Some((name, argument)) = split(entry) else { return Some(entry) };
    let command = find(name).filter(|command| command.takes == Takes::Expression)?;
    if command.name == "let" { Some(argument.split_once('=')?.1) } else { Some(argument) }
}

/// Whether a bracket or a long string is open, or an operator is last. An empty line ends any entry
/// outside a string.
pub fn is_unfinished(entry: &str) -> bool {
    let Some(source) = expression_in(entry).filter(|_| !is_remark(entry)) else { return false };
    let (mut depth, mut last) = (0_isize, "");
    for (kind, span) in kcel::tokens(source).filter(|(kind, _)| *kind != TokenKind::Comment) {
        last = &source[span];
        match (kind, last) {
            (TokenKind::UnclosedString, _) => {
                let quoted = last.trim_start_matches(char::is_alphabetic);
                return quoted.starts_with("'''") || quoted.starts_with("\"\"\"");
            }
            (TokenKind::Symbol, "(" | "[" | "{") => depth += 1,
            (TokenKind::Symbol, ")" | "]" | "}") => depth -= 1,
            _ => {}
        }
    }
    let operators =
        ["&&", "||", "?", ":", "+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "in"];
    (depth > 0 || operators.contains(&last)) && !entry.ends_with('\n')
}

fn is_remark(entry: &str) -> bool {
    entry.trim_start().starts_with('#')
        || kcel::tokens(entry).all(|(kind, _)| kind == TokenKind::Comment)
}

/// Runs one entry, and prints what comes of it.
pub fn enter(session: &mut Session, entry: &str) -> Result<Flow, Failure> {
    let entry = entry.trim();
    let reply = match split(entry).map(|(name, argument)| (name, find(name), argument)) {
        None if is_remark(entry) => return Ok(Flow::Done),
        None if session.environment.compile(entry).is_err()
            && ["exit", "quit"].contains(&entry) =>
        {
            return Ok(Flow::Quit);
        }
        None => evaluate::value(session, entry),
        Some((name, None, _)) => Err(failure(format!("there is no :{name}; see :help")).into()),
        Some((_, Some(Command { run: None, .. }), _)) => return Ok(Flow::Quit),
        Some((_, Some(Command { name, usage, run: Some(run), .. }), argument)) => {
            let is_needed = !usage.is_empty() && !usage.starts_with('[');
            match if argument.is_empty() { is_needed } else { usage.is_empty() } {
                true => Err(failure(format!("usage: :{name} {usage}").trim_end()).into()),
                false => run(session, argument),
            }
        }
    };
    let (shown, flow) = match reply {
        Ok(shown) => (shown, Flow::Done),
        Err(Refusal::Drawn(shown)) => (shown, Flow::Failed),
        Err(Refusal::Failure(Failure::Problems(problems))) => (drawn(&problems, ""), Flow::Failed),
        Err(Refusal::Failure(other)) => return Err(other),
    };
    if !shown.is_empty() {
        writeln!(io::stdout(), "{}", kcel_report::escape::without_commands(&shown))?;
    }
    Ok(flow)
}

pub fn drawn(problems: &[kcel::Diagnostic], subject: &str) -> String {
    let each = problems.iter().map(|one| text::diagnostic(one, subject, text::stdout_has_colour()));
    each.collect::<Vec<_>>().join("\n\n")
}

fn load(session: &mut Session, argument: &str) -> Reply {
    let paths = paths(argument);
    reread(session, |settings| {
        settings.paths.retain(|path| !paths.contains(path));
        settings.paths.extend(paths);
        settings.subject = None;
    })
}

fn old(session: &mut Session, argument: &str) -> Reply {
    let path = match &paths(argument)[..] {
        _ if argument == "none" => None,
        [path] => Some(path.clone()),
        _ => return Err(failure("usage: :old FILE|none").into()),
    };
    reread(session, |settings| settings.old = path)
}

fn reload(session: &mut Session, _: &str) -> Reply {
    reread(session, |_| {})
}

fn kubernetes(session: &mut Session, argument: &str) -> Reply {
    if !argument.is_empty() {
        let release: Release = argument.parse().map_err(failure)?;
        session.reload(|settings| settings.release = release)?;
    }
    Ok(format!("Kubernetes {}", session.settings.release))
}

fn reread(session: &mut Session, change: impl FnOnce(&mut Settings)) -> Reply {
    session.reload(change)?;
    let parts = [drawn(&session.files.warnings(), ""), inspect::summary(session)];
    Ok(parts.join("\n\n").trim_start().to_owned())
}

/// Paths are separated by spaces, which quotes or a backslash make part of one.
fn paths(argument: &str) -> Vec<PathBuf> {
    let words = shlex::split(argument).filter(|_| cfg!(unix));
    let words = words.unwrap_or_else(|| argument.split_whitespace().map(str::to_owned).collect());
    let expand = |word: String| match (word.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => word.into(),
    };
    words.into_iter().map(expand).collect()
}

fn pick(session: &mut Session, name: &str) -> Reply {
    let labels: Vec<_> = subjects(&session.files).iter().map(|one| one.label()).collect();
    if name.is_empty() {
        let current = session.subject.as_ref().map(|one| one.label());
        let mark = |label| if Some(label) == current.as_ref() { '*' } else { ' ' };
        let lines = labels.iter().map(|label| format!("{} {}", mark(label), text::harmless(label)));
        return Ok(lines.collect::<Vec<_>>().join("\n"));
    }
    let fits = |label: &&String| *label == name || label.split(['/', '.']).any(|part| part == name);
    let label = labels.iter().find(fits);
    let label = label.ok_or_else(|| failure(format!("no {name} is loaded; :use lists what is")))?;
    session.change(|settings| settings.subject = Some(label.clone())).or_else(|_| {
        session.change(|all| (all.subject, all.place) = (Some(label.clone()), FieldPath::default()))
    })?;
    Ok(inspect::summary(session))
}

fn go(session: &mut Session, way: &str) -> Reply {
    session.go_to(if way.is_empty() { "/" } else { way })?;
    Ok(inspect::absence(session).unwrap_or_default())
}

fn extensions(session: &mut Session, argument: &str) -> Reply {
    let is_on = switch(argument)?;
    Ok(session.change(|settings| settings.additions = is_on).map(|()| String::new())?)
}

fn optional(session: &mut Session, argument: &str) -> Reply {
    let is_on = switch(argument)?;
    Ok(session.change(|settings| settings.optional_old_self = is_on).map(|()| String::new())?)
}

fn switch(argument: &str) -> Result<bool, Failure> {
    match argument {
        "on" | "off" => Ok(argument == "on"),
        other => Err(failure(format!("expected on or off, found {other:?}"))),
    }
}

fn limit(session: &mut Session, argument: &str) -> Reply {
    let parsed = if argument == "none" { Ok(u64::MAX) } else { argument.replace(',', "").parse() };
    let limit =
        parsed.map_err(|_| failure(format!("expected a number or none, found {argument:?}")))?;
    Ok(session.change(|settings| settings.cost_limit = Some(limit)).map(|()| String::new())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_goes_on_while_something_is_open() {
        for entry in ["[1,", "a &&", "a ? b : // else", ":let x = f(", ":cost a ||", "'''one\n"] {
            assert!(is_unfinished(entry), "{entry}");
        }
        for entry in ["", "a", "'('", "a)", "'open", "[1,\n", ":cd spec[", ":cd /", "# see ("] {
            assert!(!is_unfinished(entry), "{entry}");
        }
    }
}
