//! The session on a terminal.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::{env, fs};

use annotate_snippets::renderer::{AnsiColor, Style};
use kcel_report::failure::{Exit, Failure};
use kcel_report::text::{harmless, stdout_has_colour};
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use super::commands::{self, Flow};
use super::session::{INTERRUPTED, Session};
use super::show::{self, dim, styled};
use super::{complete, inspect};

const HISTORY_LENGTH: usize = 2000;
/// A longer entry is not compiled at every key for its hint.
const LONGEST_HINTED: usize = 2000;

pub fn run(session: Session) -> Result<Exit, Failure> {
    let broken =
        |cause: &dyn std::fmt::Display| Failure::new(format!("cannot use the terminal: {cause}"));
    // The editor reads Ctrl-C as a key. It is a signal only while an entry runs.
    ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))
        .map_err(|cause| broken(&cause))?;
    greet(&session)?;
    let mut editor = new_editor(session).map_err(|cause| broken(&cause))?;
    // A session works as well with no history, so a missing or read-only file is no error.
    let history = history_file().inspect(|file| _ = editor.load_history(file));
    loop {
        INTERRUPTED.store(false, Ordering::Relaxed);
        let prompt = editor.helper().map(|Assistant(session)| prompt(session)).unwrap_or_default();
        let entry = match editor.readline(&prompt) {
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(Exit::Passed),
            Err(other) => return Err(broken(&other)),
        };
        _ = editor.add_history_entry(entry.trim_end());
        history.iter().for_each(|file| _ = editor.append_history(file));
        if let Some(Assistant(session)) = editor.helper_mut()
            && matches!(commands::enter(session, &entry)?, Flow::Quit)
        {
            return Ok(Exit::Passed);
        }
    }
}

fn new_editor(session: Session) -> rustyline::Result<Editor<Assistant, FileHistory>> {
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .max_history_size(HISTORY_LENGTH)?;
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Assistant(session)));
    Ok(editor)
}

fn greet(session: &Session) -> io::Result<()> {
    let (version, release) = (env!("CARGO_PKG_VERSION"), session.settings.release);
    let hint = dim("Tab completes; :help lists the commands.");
    writeln!(io::stdout(), "kcel {version} for Kubernetes {release}. {hint}")?;
    session.subject.iter().try_for_each(|_| writeln!(io::stdout(), "{}", inspect::summary(session)))
}

fn prompt(session: &Session) -> String {
    let kind = session.subject.as_ref().map(|subject| subject.kind.as_str());
    let kind = kind.filter(|kind| !kind.is_empty()).unwrap_or("cel");
    let text = format!("{kind} {}", session.settings.place);
    format!("{}> ", harmless(text.trim_end()))
}

/// `KCEL_HISTORY` names another file, or if it is empty none.
fn history_file() -> Option<PathBuf> {
    if let Some(file) = env::var_os("KCEL_HISTORY") {
        return (!file.is_empty()).then(|| file.into());
    }
    let state = env::var_os("XDG_STATE_HOME").filter(|folder| !folder.is_empty());
    let state = state.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/state")))?;
    fs::create_dir_all(state.join("kcel")).ok()?;
    Some(state.join("kcel/history"))
}

struct Assistant(Session);

impl Helper for Assistant {}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        entry: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        Ok(complete::candidates(&self.0, &entry[..cursor]))
    }
}

/// Shown after the cursor, and never inserted.
struct TypeHint(String);

impl Hint for TypeHint {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = TypeHint;

    /// Without colour, a hint could not be told from what was typed.
    fn hint(&self, entry: &str, cursor: usize, _: &Context<'_>) -> Option<TypeHint> {
        let is_wanted = cursor == entry.len() && cursor <= LONGEST_HINTED && stdout_has_colour();
        let source = commands::expression_in(entry).filter(|_| is_wanted)?;
        let found = self.0.environment.compile(source).ok()?.result_type();
        Some(TypeHint(format!("  // {}", harmless(&show::type_name(&found.to_string())))))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, entry: &'l str, _: usize) -> Cow<'l, str> {
        let source = commands::expression_in(entry).unwrap_or_default();
        let command = &entry[..entry.len() - source.len()];
        (styled(command, Style::new().bold()) + &show::highlighted(source)).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        styled(prompt, AnsiColor::Blue.on_default().bold()).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        dim(hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor && stdout_has_colour()
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        Ok(match commands::is_unfinished(context.input()) {
            true => ValidationResult::Incomplete,
            false => ValidationResult::Valid(None),
        })
    }
}
