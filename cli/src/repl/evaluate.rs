//! The commands that take an expression.

use std::rc::Rc;

use kcel::{EvalErrorKind, Evaluation, Program, TokenKind, Type};
use kcel_report::failure::{Failure, error};
use kcel_report::text;

use super::commands::{Refusal, Reply, drawn};
use super::session::{Session, Variable, failure};
use super::show::{self, dim, grouped, type_name};
use crate::commands::eval::marked;

/// The value and its cost. A result that would fail a rule comes with its explanation.
pub fn value(session: &mut Session, source: &str) -> Reply {
    let program = compile(session, source)?;
    let (mut shown, is_false) = run(session, &program, |result| {
        let cost = dim(&format!("// cost {}", grouped(result.cost())));
        Ok((
            format!("{}  {cost}", show::value(result.value(), &session.files.secrets)),
            result.value().as_bool() == Some(false),
        ))
    })?;
    if is_false {
        shown += &reasons(session, &program);
    }
    Ok(shown + &portability(session, &program))
}

pub fn explain(session: &mut Session, source: &str) -> Reply {
    let program = compile(session, source)?;
    let value =
        run(session, &program, |result| Ok(show::value(result.value(), &session.files.secrets)))?;
    Ok(value + &reasons(session, &program))
}

pub fn type_of(session: &mut Session, source: &str) -> Reply {
    Ok(type_name(&compile(session, source)?.result_type().to_string()))
}

pub fn stock(session: &mut Session, source: &str) -> Reply {
    let program = compile(session, source)?;
    let stock = session.environment.stock_form(program.source(), session.settings.release);
    stock.map_err(|refused| Refusal::Drawn(marked(program.source(), &refused)))
}

pub fn cost(session: &mut Session, source: &str) -> Reply {
    let program = compile(session, source)?;
    let actual = match missing(session, &program) {
        Some(why) => format!("unknown: {why}"),
        None => match program.evaluate(&mut session.bindings.borrow_mut()) {
            Ok(result) => grouped(result.cost()),
            Err(stopped) => {
                let why = session.files.secrets.conceal_error(&stopped.to_string());
                format!("{}, until: {why}", grouped(stopped.cost()))
            }
        },
    };
    let mut rows = estimate(session, &program);
    rows.push(["actual".to_owned(), actual]);
    Ok(show::table(&rows))
}

/// What the server reckons when the CRD is installed.
fn estimate(session: &Session, program: &Program) -> Vec<[String; 2]> {
    let range = |program: &Program| match program.estimated_cost().into_inner() {
        (least, most) if least == most => grouped(most),
        (least, u64::MAX) => format!("{} or more, with no bound", grouped(least)),
        (least, most) => format!("{} to {}", grouped(least), grouped(most)),
    };
    let row = |name: &str, text: String| [name.to_owned(), text];
    let Some(scope) = session.scope() else { return vec![row("estimated", range(program))] };
    let Ok(rule) = scope.environment().compile(program.source()) else {
        return vec![row("estimated", "unknown: it reads a variable that a rule lacks".to_owned())];
    };
    let (most, times) = (*rule.estimated_cost().end(), scope.cardinality());
    let (total, limit) = (most.saturating_mul(times), grouped(scope.estimate_limit()));
    let product = match times {
        1 => grouped(total),
        _ => format!("{} x {} places = {}", grouped(most), grouped(times), grouped(total)),
    };
    let verdict = match total <= scope.estimate_limit() {
        true => format!("{product}, within the limit of {limit}"),
        false => format!("{product}, OVER the limit of {limit}; kcel lint names the bounds to add"),
    };
    vec![row("estimated", range(&rule)), row("in a CRD", verdict)]
}

pub fn define(session: &mut Session, argument: &str) -> Reply {
    if argument.is_empty() {
        return Ok(variables(session));
    }
    let is_name = |name: &str| kcel::tokens(name).eq([(TokenKind::Name, 0..name.len())]);
    let parts = argument.split_once('=').map(|(name, source)| (name.trim(), source.trim()));
    let (name, source) = parts
        .filter(|(name, source)| is_name(name) && !name.contains('`') && !source.is_empty())
        .ok_or_else(|| failure("usage: :let NAME = EXPR"))?;
    if session.subject.is_some() && ["self", "oldSelf", "object", "oldObject"].contains(&name) {
        return Err(
            failure(format!("{name} comes from the loaded files; take another name")).into()
        );
    }
    let program = compile(session, source)?;
    // The type may have parts that nothing decided, as that of `[]` has.
    let [typed, untyped] = run(session, &program, |result| {
        let kept = |declared| Variable::new(name, declared, result.value()).map(Rc::new);
        Ok([kept(program.result_type())?, kept(Type::DYN)?])
    })?;
    let mut keep = |variable| {
        session.change(|settings| {
            settings.variables.retain(|other| other.name != name);
            settings.variables.push(variable);
        })
    };
    keep(typed).or_else(|_| keep(untyped))?;
    Ok(String::new())
}

fn variables(session: &Session) -> String {
    // A name with `@` only holds a place.
    let is_of_use = |name: &str| {
        !name.starts_with('@') && (name != "variables" || brief(session, name).is_some())
    };
    let rows = session.environment.variables().filter(|(name, _)| is_of_use(name)).map(
        |(name, declared)| {
            [
                name.to_owned(),
                type_name(&declared.to_string()),
                brief(session, name).unwrap_or_default(),
            ]
        },
    );
    show::table(&rows.collect::<Vec<_>>())
}

/// The value of an expression, cut to fit in a column.
pub fn brief(session: &Session, source: &str) -> Option<String> {
    let program = session.environment.compile(source).ok()?;
    let mut bindings = session.bindings.borrow_mut();
    let value = program.evaluate(&mut bindings).ok()?.value().to_string();
    Some(show::brief(&session.files.secrets.conceal(&value)))
}

/// With no source, the last one is meant.
fn compile(session: &mut Session, source: &str) -> Result<Program, Refusal> {
    if !source.is_empty() {
        source.clone_into(&mut session.last);
    } else if session.last.is_empty() {
        return Err(failure("there is no last expression: give one").into());
    }
    let source = &session.last;
    session.environment.compile(source).map_err(|errors| {
        let wants_self = session.subject.is_none()
            && errors.issues().iter().any(|issue| source.get(issue.span()) == Some("self"));
        let hint = if wants_self { "\n:load a CRD or an object to have self" } else { "" };
        Refusal::Drawn(marked(source, &errors) + hint)
    })
}

/// Why the program cannot run, if it reads a variable that has no value.
fn missing(session: &Session, program: &Program) -> Option<String> {
    let (source, mut previous) = (program.source(), "");
    kcel::tokens(source).find_map(|(_, span)| {
        let is_field = [".", "?"]
            .contains(&std::mem::replace(&mut previous, &source[span.clone()]))
            && source[..span.start].trim_end_matches('?').ends_with('.');
        let (name, why) =
            session.unbound.iter().find(|(name, _)| !is_field && *name == previous)?;
        let is_own = session.settings.variables.iter().any(|own| own.name == *name);
        (!is_own).then(|| format!("{name} has no value: {why}"))
    })
}

fn run<T>(
    session: &Session,
    program: &Program,
    then: impl FnOnce(Evaluation<'_>) -> Result<T, Failure>,
) -> Result<T, Refusal> {
    if let Some(why) = missing(session, program).filter(|_| session.subject.is_some()) {
        let found = type_name(&program.result_type().to_string());
        let problem = error(why).with_note(format!("it compiles, and its type is {found}"));
        return Err(Failure::from(problem).into());
    }
    let result = program.evaluate(&mut session.bindings.borrow_mut()).map(then);
    let stopped = match result {
        Ok(done) => return Ok(done?),
        Err(stopped) => stopped,
    };
    let message = session.files.secrets.conceal_error(&stopped.to_string());
    let (problem, reasons) = match stopped.kind() {
        EvalErrorKind::Expression if stopped.is_no_such_key() => {
            let help = "test for what may be absent with has(a.b), or read it as a.?b.orValue(..)";
            (error(message).with_help(help), reasons(session, program))
        }
        EvalErrorKind::Expression => (error(message), reasons(session, program)),
        EvalErrorKind::Interrupted => (error("interrupted"), String::new()),
        EvalErrorKind::CostLimit => {
            (error(message).with_help(":limit changes the limit"), String::new())
        }
        _ => (error(message), String::new()),
    };
    Err(Refusal::Drawn(drawn(&[problem], "") + &reasons))
}

/// The lines that explain the result, unless there is nothing to add to it.
fn reasons(session: &Session, program: &Program) -> String {
    let explanation = program.explain(&mut session.bindings.borrow_mut()).ok();
    let explanation = explanation.filter(|explanation| !explanation.causes().is_empty());
    let explanation = explanation.map(|one| session.files.secrets.conceal_explanation(one));
    let drawn = explanation.map(|one| text::explanation(&one, text::stdout_has_colour()));
    drawn.iter().flat_map(|drawn| drawn.lines()).map(|line| format!("\n  {line}")).collect()
}

/// A rule's author must not learn from the cluster that a function was ours.
fn portability(session: &Session, program: &Program) -> String {
    let settings = &session.settings;
    let stock = session.scope().filter(|_| settings.additions && !settings.additions_in_rules);
    let stock = stock.map(|scope| session.extend(scope.with_extensions(false).environment()));
    match stock.is_some_and(|stock| stock.compile(program.source()).is_err()) {
        true => {
            format!("\n{}", dim("// this needs kcel's additions, which a cluster refuses in a CRD"))
        }
        false => String::new(),
    }
}
