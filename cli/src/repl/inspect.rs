//! The commands that only look.

use kcel::{Rule, RuleOutcome, Scope, Scratch, Verdict};
use kcel_report::mutations;
use kcel_report::text::{self, harmless};
use serde_json::Value as Json;

use super::commands::{COMMANDS, Refusal, Reply, drawn, find};
use super::evaluate::brief;
use super::field_path::FieldPath;
use super::session::{Session, failure, written_at};
use super::show::{self, dim, type_name};

/// What is loaded, in a line or two.
pub fn summary(session: &Session) -> String {
    let Some(subject) = &session.subject else { return "no object or kind is loaded".to_owned() };
    let mut line = match (&subject.object, session.scope()) {
        (None, _) => format!("{}: types only, until you :load an object", subject.label()),
        (Some(object), Some(_)) => format!("{} from {}", subject.label(), object.file()),
        (Some(_), None) => {
            let unknown = session.files.validator.scope(&subject.api_version, &subject.kind, "");
            let why = unknown.err().filter(|_| !subject.kind.is_empty());
            let why = why.map(|why| format!(": {why}")).unwrap_or_default();
            format!("{}, with self as dyn{why}", subject.label())
        }
    };
    match (session.old_object(), &session.settings.old) {
        (Some(old), _) => line += &format!(", as an update of {}:{}", old.file(), old.line()),
        (None, Some(path)) => line += &format!("; {} has no old version of it", path.display()),
        (None, None) => {}
    }
    if session.files.objects.len() > 1 {
        line += "; :use lists the other objects";
    }
    let lines = [harmless(&line).into_owned()].into_iter().chain(absence(session));
    lines.collect::<Vec<_>>().join("\n")
}

/// Says so if the object has no value here.
pub fn absence(session: &Session) -> Option<String> {
    session.object()?;
    let (_, why) = session.unbound.iter().find(|(name, _)| *name == "self")?;
    Some(dim(&harmless(&format!("// types only: {why}"))))
}

/// The name and type of each field at a place: the schema's, or else the object's.
pub fn fields_at(session: &Session, place: &FieldPath) -> Vec<(String, String)> {
    let type_at = |name: &str| match session.scope_at(&place.child(name)) {
        Some(Ok(scope)) => self_type(&scope),
        Some(Err(_)) => "hidden from rules".to_owned(),
        None => "dyn".to_owned(),
    };
    let scope = session.scope_at(place).and_then(Result::ok);
    let mut names: Vec<_> = scope.iter().flat_map(Scope::fields).map(str::to_owned).collect();
    if names.is_empty()
        && let Some(Json::Object(written)) = session.object().and_then(|one| written_at(one, place))
    {
        names.extend(written.into_iter().map(|(name, _)| name));
    }
    names.iter().map(|name| (name.clone(), type_at(name))).collect()
}

fn self_type(scope: &Scope<'_>) -> String {
    let environment = scope.environment();
    let own = environment.variables().find(|(name, _)| *name == "self");
    own.map(|(_, declared)| type_name(&declared.to_string())).unwrap_or_default()
}

pub fn fields(session: &mut Session, _: &str) -> Reply {
    if session.subject.is_none() {
        return Err(failure("nothing is loaded: :load a CRD or an object first").into());
    }
    let scope = session.scope();
    let row = |(name, found): (String, String)| {
        let is_optional = scope.as_ref().is_some_and(|scope| {
            scope.fields().any(|field| field == name) && !scope.always_has(&name)
        });
        let value = brief(session, &format!("dyn(self)[{}]", Json::from(name.as_str())))
            .or_else(|| brief(session, &format!("self.`{name}`")));
        [name + if is_optional { "?" } else { "" }, found, value.unwrap_or_default()]
    };
    let mut rows: Vec<_> =
        fields_at(session, &session.settings.place).into_iter().map(row).collect();
    if rows.is_empty() {
        let found = scope.as_ref().map_or("dyn".to_owned(), self_type);
        rows.push(["self".to_owned(), found, brief(session, "self").unwrap_or_default()]);
    }
    Ok(show::table(&rows))
}

fn judge(session: &Session) -> Option<Verdict> {
    let request = session.request().explain(true).record_runs(true).every_violation(true);
    let json = session.object()?.json();
    Some(session.files.validator.validate_with(&mut Scratch::new(), json, &request))
}

pub fn rules(session: &mut Session, _: &str) -> Reply {
    let (place, verdict) = (&session.settings.place, judge(session));
    let rules = session.scope().map(|scope| scope.rules()).unwrap_or_default();
    let fate = |rule: &Rule| {
        let Some(verdict) = &verdict else { return String::new() };
        let is_here = |field| FieldPath::default().follow(field).is_same_as(place);
        let run = verdict.runs().iter().find(|run| run.rule() == rule && is_here(run.field()));
        run.map_or(": did not run".to_owned(), |run| {
            let word = match run.outcome() {
                RuleOutcome::Passed => "holds",
                RuleOutcome::Failed => "FAILS",
                _ => "ENDS IN AN ERROR",
            };
            format!(": {word}, cost {}", show::grouped(run.cost()))
        })
    };
    let each = rules.iter().map(|rule| {
        let from = rule.location().map_or("built in".to_owned(), |location| location.to_string());
        let remarks = format!("{from}{}\n{}", fate(rule), rule.message());
        let remarks = remarks.lines().map(|line| dim(&format!("// {}", harmless(line))) + "\n");
        let source = harmless(rule.text().trim());
        remarks.collect::<String>() + &show::highlighted(&source)
    });
    let count = match rules.len() {
        0 => "no rules".to_owned(),
        1 => "1 rule".to_owned(),
        many => format!("{many} rules"),
    };
    let node = session.scope().and_then(|scope| scope.location());
    let node = node.map_or("here".to_owned(), |location| format!("on the node at {location}"));
    Ok(each
        .chain([harmless(&format!("{count} {node}")).into_owned()])
        .collect::<Vec<_>>()
        .join("\n\n"))
}

pub fn validate(session: &mut Session, _: &str) -> Reply {
    let judged = session.object().zip(judge(session));
    let (object, verdict) = judged.ok_or_else(|| failure("no object is loaded: :load one"))?;
    let word = if verdict.is_allowed() { "allowed" } else { "denied" };
    let word = text::summary(word, verdict.is_allowed(), text::stdout_has_colour());
    let cost = dim(&format!("// cost {}", show::grouped(verdict.cost())));
    let changes = mutations::drawn(verdict.mutations(), object, text::stdout_has_colour());
    let told = changes + &drawn(&verdict.diagnostics(object), "");
    let shown = format!("{}\n\n{word}  {cost}", told.trim_end());
    let shown = shown.trim_start().to_owned();
    if verdict.is_allowed() { Ok(shown) } else { Err(Refusal::Drawn(shown)) }
}

pub fn help(session: &mut Session, name: &str) -> Reply {
    if name.is_empty() || name.starts_with(':') {
        let asked = find(name.trim_start_matches(':')).map(|command| command.name);
        let shown = COMMANDS.iter().filter(|one| asked.is_none_or(|asked| asked == one.name));
        let rows = shown.map(|one| [format!(":{} {}", one.name, one.usage), one.help.to_owned()]);
        return Ok(show::table(&rows.collect::<Vec<_>>()));
    }
    let name = name.trim_end_matches("()");
    let mut found: Vec<_> = session.environment.functions().collect();
    let is_exact = found.iter().any(|function| function.name() == name);
    found.retain(|function| match is_exact {
        true => function.name() == name,
        false => format!("{} {}", function.signature(), function.help())
            .to_lowercase()
            .contains(&name.to_lowercase()),
    });
    let mut lines = Vec::new();
    for forms in found.chunk_by(|one, next| one.help() == next.help() || next.help().is_empty()) {
        lines.extend(forms.iter().map(|form| form.signature().to_owned()));
        let first = &forms[0];
        let origin = match (first.is_addition(), first.since()) {
            (true, _) => " An addition: Kubernetes lacks it.".to_owned(),
            (_, Some(release)) => format!(" Since Kubernetes {release}."),
            _ => String::new(),
        };
        lines.push(format!("    {}{origin}", first.help()));
        let example = forms.iter().find_map(|form| form.example()).filter(|_| is_exact);
        lines.extend(example.map(|(source, result)| {
            format!("    {}  {}", show::highlighted(source), dim(&format!("// {result}")))
        }));
    }
    match lines.is_empty() {
        true => Err(failure(format!("no function has {name:?} in its name or its help")).into()),
        false => Ok(lines.join("\n")),
    }
}
