//! Rewriting an expression until a stock server accepts it, in the cheapest way.

use std::sync::Arc;

use kcel_checker::{Checked, SizeHints, estimate};
use kcel_parser::operators::{OPTIONAL_SELECT, is_internal};
use kcel_parser::{MACROS, Syntax, is_identifier};
use kcel_runtime::{Context, Environment};
use kcel_value::{Arena, Release, Type};

use crate::cost::cost_at;
use crate::forms;
use crate::logic::MAYBE;
use crate::rewrite::{Operand, Rewrite, fill};
use crate::term::{BIND, Op, Origin, Term};

/// Forms are compared by their cost on lists and strings of this size.
const USUAL_SIZE: u64 = 100;
/// The most forms that one call has.
const MOST_FORMS: usize = 4;
/// Rewrites inside rewrites. Ours stay far below; a caller's may go round in a circle.
const MAX_REWRITES: usize = 64;

/// Where an expression is to run.
#[derive(Clone, Copy)]
pub struct Target<'t> {
    pub release: Release,
    /// What that release accepts there, with the variables.
    pub environment: &'t Environment,
    pub hints: &'t dyn SizeHints,
    /// The most that the server lets its estimate be.
    pub budget: u64,
    /// Stock forms for the caller's own functions.
    pub rewrites: &'t [Rewrite],
}

#[derive(Clone, Debug)]
pub struct Lowered {
    pub text: String,
    pub checked: Checked,
}

/// Why an expression has no stock form.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub origin: Option<Arc<Origin>>,
    pub reason: String,
    /// The first release in which it has one.
    pub since: Option<Release>,
}

impl Refusal {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { origin: None, reason: reason.into(), since: None }
    }

    pub fn help(&self) -> Option<String> {
        self.since.map(|since| format!("it has one from Kubernetes {since}"))
    }

    fn of(term: &Term, reason: String) -> Self {
        Self { origin: term.origin().cloned(), ..Self::new(reason) }
    }
}

impl Target<'_> {
    /// Whether it can stay as its author wrote it.
    pub fn accepts(&self, term: &Term) -> bool {
        term.find(&|node| !has(self.environment, node)).is_none()
    }

    /// `wanted` is the type that the server asks of the result, if any.
    pub fn lower(&self, term: &Term, wanted: Option<&Type>) -> Result<Lowered, Refusal> {
        self.forms(term, wanted).map(|mut forms| forms.swap_remove(0))
    }

    /// At least one. Of those within the budget, the cheapest comes first.
    pub fn forms(&self, term: &Term, wanted: Option<&Type>) -> Result<Vec<Lowered>, Refusal> {
        let term = forms::normal(term);
        let (mut forms, mut tried, mut refusal) = (Vec::new(), Vec::new(), None);
        let choices = (0..MOST_FORMS).flat_map(|form| [(form, false), (form, true)]);
        for (form, shares) in choices.take(if self.accepts(&term) { 1 } else { usize::MAX }) {
            let pass = Pass { target: self, environment: self.environment, form, shares };
            let lowered = match pass.lower(&term, 0) {
                Ok(lowered) if tried.contains(&lowered) => continue,
                Ok(lowered) => self.finish(tried.push_mut(lowered), wanted),
                Err(refusal) => Err(refusal),
            };
            match lowered {
                Ok(lowered) => forms.push(lowered),
                Err(why) => _ = refusal.get_or_insert(why),
            }
        }
        if let Some(refusal) = refusal.filter(|_| forms.is_empty()) {
            return Err(self.with_release(refusal, &term));
        }
        let excess =
            |it: &Lowered| estimate(&it.checked, self.hints).max.saturating_sub(self.budget);
        if forms.iter().all(|it| excess(it) > 0) {
            let pass = Pass { target: self, environment: self.environment, form: 0, shares: true };
            let guarded = forms.iter().map(|it| forms::guarded(&Term::of(&it.checked, 0)));
            let guarded =
                guarded.filter_map(|it| self.finish(&pass.lower(&it, 0).ok()?, wanted).ok());
            forms.extend(Vec::from_iter(guarded));
        }
        forms.sort_by_cached_key(|it| (excess(it), cost_at(&it.checked, self.hints, USUAL_SIZE)));
        Ok(forms)
    }

    fn with_release(&self, refusal: Refusal, term: &Term) -> Refusal {
        let may_come = |&later: &Release| later > self.release && refusal.origin.is_some();
        let since = Release::supported().filter(may_come).find(|&later| {
            let environment = &kcel_libs::environment_for_new_rules(later, false);
            Pass { target: self, environment, form: 0, shares: true }.lower(term, 0).is_ok()
        });
        Refusal { since, ..refusal }
    }

    /// Checks it as the server will. Where a part has become `dyn`, a literal's other parts must be.
    fn finish(&self, term: &Term, wanted: Option<&Type>) -> Result<Lowered, Refusal> {
        let invalid = |why: &str| Refusal::new(format!("its stock form is not valid: {why}"));
        let check = |environment: &Environment, text: &str| {
            let checked = environment.check(text);
            checked.map_err(|issues| invalid(issues.iter().next().map_or("", |it| &it.message)))
        };
        let mut text = term.simplified().to_string();
        let mut checked = check(self.environment, &text).or_else(|_| {
            let mut lenient = self.environment.clone();
            lenient.declarations.options.homogeneous_literals = false;
            text = Term::of(&check(&lenient, &text)?, 0).map(&mut homogeneous).to_string();
            check(self.environment, &text)
        })?;
        if let (Some(wanted), Type::Dyn) = (wanted, checked.result_type()) {
            let form = if *wanted == Type::Bool { "A == true" } else { "'' + A" };
            text = Term::template(form, [&Term::of(&checked, 0)]).to_string();
            checked = check(self.environment, &text)?;
        }
        self.environment.plan(&checked).map_err(|error| invalid(&error.to_string()))?;
        Ok(Lowered { text, checked })
    }
}

/// One way to lower.
struct Pass<'p> {
    target: &'p Target<'p>,
    environment: &'p Environment,
    /// Which of a call's forms to take, if it has that many.
    form: usize,
    shares: bool,
}

impl Pass<'_> {
    /// Outer calls go first, since a call on another often has a better form than the two apart.
    fn lower(&self, term: &Term, depth: usize) -> Result<Term, Refusal> {
        let lacks = |term: &Term| !has(self.environment, term);
        if term.find(&lacks).is_none() {
            return Ok(term.clone());
        } else if depth > MAX_REWRITES {
            return Err(Refusal::of(term, "its rewrites do not end".into()));
        } else if let Some(plainer) =
            self.constant(term).or_else(|| lacks(term).then(|| self.plainer(term))?)
        {
            return self
                .lower(&plainer.like(term), depth + usize::from(term.function() != Some(BIND)));
        }
        let known = forms::matching(term, self.target.release);
        let own = self.target.rewrites.iter().chain(known.iter().map(AsRef::as_ref));
        let forms = own.filter(|form| form.from.find(&lacks).is_some() || lacks(term));
        let mut forms: Vec<_> = forms.filter_map(|form| form.apply(term, self.shares)).collect();
        let first = self.form.min(forms.len().saturating_sub(1));
        forms.rotate_left(first);
        for form in forms {
            match self.lower(&form, depth + 1) {
                // The fault is in an operand, which no other form mends.
                Err(refusal) if refusal.origin.as_ref() != term.origin() => return Err(refusal),
                Err(_) => {}
                lowered => return lowered,
            }
        }
        if lacks(term) {
            return Err(self.refusal(term));
        }
        let operands = term.operands().iter().map(|operand| self.lower(operand, depth));
        Ok(term.with(operands.collect::<Result<_, _>>()?))
    }

    /// The forms that no pattern can state.
    fn plainer(&self, term: &Term) -> Option<Term> {
        let first = term.operands().first();
        Some(match (term.op(), term.parts()) {
            (Op::Named(_), _) => first?.clone(),
            (_, (MAYBE, [test, value])) => {
                Term::template("A ? optional.of(B) : optional.none()", [test, value])
            }
            (Op::Macro(_, variables), (BIND, [value, body])) => {
                let name = &variables[0];
                let operand = Operand { name, value, is_needed: body.needs(name) };
                fill(body, &[operand], term.ty(), self.shares)
            }
            (Op::Select(field), _) => Term::template("A[B]", [first?, &field.as_str().into()]),
            (Op::Has(field), _) => Term::template("B in A", [first?, &field.as_str().into()]),
            (_, (OPTIONAL_SELECT, [operand, field])) => Term::template("A[?B]", [operand, field]),
            _ => return None,
        })
    }

    /// The value of a term that reads no variable, where JSON can hold it.
    fn constant(&self, term: &Term) -> Option<Term> {
        fn is_plain(ty: &Type) -> bool {
            match ty {
                Type::List(item) => is_plain(item),
                _ => matches!(ty, Type::Bool | Type::Int | Type::String),
            }
        }
        const LONGEST: u64 = 200;
        let environment = kcel_libs::environment(self.target.release.max(Release::DEFAULT), true);
        let text = term.free().is_empty().then(|| term.to_string())?;
        let checked = environment.check(&text).ok().filter(|it| is_plain(it.result_type()))?;
        let (program, arena) = (environment.plan(&checked).ok()?, Arena::new());
        let value = program.evaluate(&mut Context::new(&arena), &[]).ok()?;
        let json = (value.cost_size() <= LONGEST).then(|| kcel_libs::json(value))?;
        Some(Term::of_json(&serde_json::to_value(json).ok()?).typed(checked.result_type().clone()))
    }

    fn refusal(&self, term: &Term) -> Refusal {
        if let Op::Refused(reason) = term.op() {
            return Refusal::of(term, reason.clone());
        }
        let written = term.origin().map(|it| it.function.as_str()).filter(|it| !is_internal(it));
        let name = written.filter(|it| !it.is_empty()).or(term.function()).unwrap_or_default();
        let why = forms::why_not(term).map(|why| format!(": {why}")).unwrap_or_default();
        let release = self.target.release;
        Refusal::of(term, format!("`{name}` has no stock form in Kubernetes {release}{why}"))
    }
}

/// Whether `environment` has this node, whatever its operands are.
fn has(environment: &Environment, term: &Term) -> bool {
    let may_name =
        |field: &str| is_identifier(field) || environment.syntax.contains(Syntax::BACKQUOTES);
    let is_declared = |function: &str, is_member: bool| {
        let (declarations, operands) = (&environment.declarations, term.operands());
        let is_text = operands.first().is_some_and(|first| *first.ty() == Type::String);
        declarations.overloads(function).iter().map(|&it| &declarations.signatures()[it]).any(
            |it| {
                it.member == is_member
                    && it.params.len() == operands.len()
                    && !(is_text && matches!(it.params[0], Type::List(_)))
            },
        )
    };
    match (term.op(), term.parts()) {
        (Op::Named(_) | Op::Refused(_), _) | (_, (MAYBE | BIND, _)) => false,
        (Op::Select(field) | Op::Has(field), _) => may_name(field),
        (_, (OPTIONAL_SELECT, [_, field])) => field.as_str().is_none_or(may_name),
        // It compiles, but a server finds only its own formats.
        (_, ("format.named", [name])) => {
            name.as_str().is_some_and(|name| !forms::formats::is_added(name))
                && is_declared("format.named", false)
        }
        (Op::Macro(_, variables), _) if variables.len() == 2 => {
            environment.syntax.contains(Syntax::TWO_VARIABLE)
        }
        (Op::Macro(name, _), _) => MACROS
            .iter()
            .find(|it| it.name == name)
            .is_some_and(|it| environment.syntax.contains(it.syntax)),
        (Op::Call(function), _) => is_internal(function) || is_declared(function, false),
        (Op::Method(function), _) => is_declared(function, true),
        _ => true,
    }
}

/// A list or a map whose items, keys or values differ in type, with each of them as `dyn`.
fn homogeneous(term: &Term) -> Option<Term> {
    let stride = match term.op() {
        Op::List => 1,
        Op::Map => 2,
        _ => return None,
    };
    let operands = term.operands();
    let type_at =
        |at: usize| match (operands[at].op(), operands[at].operands().first().map(Term::ty)) {
            (Op::Optional, Some(Type::Optional(held))) => Type::clone(held),
            _ => operands[at].ty().clone(),
        };
    let parts = operands.iter().enumerate().map(|(at, part)| {
        let mut kin = (at % stride..operands.len()).step_by(stride);
        match part.op() {
            _ if type_at(at) == Type::Dyn || kin.all(|other| type_at(other) == type_at(at)) => {
                part.clone()
            }
            Op::Optional => {
                part.with(vec![Term::template("A.optMap(x, dyn(x))", [&part.operands()[0]])])
            }
            _ => Term::call("dyn", [part.clone()]),
        }
    });
    Some(term.with(parts.collect()))
}
