//! The stock forms of what a release lacks: our additions, and stock functions that came later.
//!
//! Where several patterns match, each is tried and the cheapest is kept. A form may use what is itself
//! lowered in turn, so that it needs no release of its own: it has none where that fails.

pub(crate) mod formats;
mod lists;
mod math;
mod paths;
mod selectors;

use std::borrow::Cow;
use std::sync::LazyLock;

use kcel_parser::operators::{EQUALS, NOT_EQUALS, OPTIONAL_SELECT};
use kcel_value::{Release, Type};

use crate::logic::MAYBE;
use crate::rewrite::Rewrite;
use crate::term::{Op, Term};

static FORMS: LazyLock<Vec<Rewrite>> =
    LazyLock::new(|| [lists::forms(), paths::forms(), math::forms(), selectors::forms()].concat());

/// Those that may match at this node.
pub(crate) fn matching(term: &Term, release: Release) -> Vec<Cow<'static, Rewrite>> {
    let fixed = FORMS.iter().filter(|form| form.from.function() == term.function());
    fixed
        .map(Cow::Borrowed)
        .chain(formats::forms(term, release).into_iter().map(Cow::Owned))
        .collect()
}

/// With one spelling for what has several, so that the forms need know only that.
pub(crate) fn normal(term: &Term) -> Term {
    let plain = term.map(&mut |node| match (node.op(), node.operands()) {
        (Op::Named(_), [value]) => Some(value.clone()),
        (Op::Macro(name, variables), [_, key])
            if name != "sortBy"
                && let Some(function) = name.strip_suffix("By") =>
        {
            let keys = Term::looping("map", variables.clone(), node.operands())
                .typed(Type::list(key.ty().clone()));
            Some(Term::new(Op::Method(function.to_owned()), vec![keys]))
        }
        _ => formats::by_name(node),
    });
    plain.simplified()
}

/// With `has` in the place of each `.?`, through which a server's estimate loses the schema's bounds.
pub fn guarded(term: &Term) -> Term {
    let guarded = term.map(&mut |node| match node.parts() {
        (OPTIONAL_SELECT, [owner, field])
            if matches!(owner.ty(), Type::Object(_) | Type::Map(_)) =>
        {
            let field = field.as_str()?;
            let step = |op: fn(String) -> Op| Term::new(op(field.to_owned()), vec![owner.clone()]);
            Some(step(Op::Has).typed(Type::Bool).maybe(&step(Op::Select)).like(node))
        }
        _ => None,
    });
    guarded.simplified().map(&mut |node| {
        let (function @ (EQUALS | NOT_EQUALS), [left, right]) = node.parts() else { return None };
        let ((MAYBE, [has, value]), (MAYBE, [had, old])) = (left.parts(), right.parts()) else {
            return None;
        };
        let same = Term::template("A == B && (!A || C == D)", [has, had, value, old]);
        Some(if function == EQUALS { same } else { same.not() })
    })
}

/// What keeps a call from having a form, where there is more to say than that it has none.
pub(crate) fn why_not(term: &Term) -> Option<&'static str> {
    let function = term.function()?;
    Some(match function.split('.').next()? {
        _ if function == "format.named" => "a server finds only its own formats by a computed name",
        "format" => "no pattern states all of this format and its messages",
        "json" | "pem" | "x509" | "base64" | "url" | "regex" => {
            "stock CEL has nothing that reads this"
        }
        "quantity" => "stock CEL cannot add up a list of quantities",
        "math" if term.operands().iter().any(|it| *it.ty() == Type::Dyn) => {
            "its argument has no known type; convert it with int() or double()"
        }
        _ => return None,
    })
}
