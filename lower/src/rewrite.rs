//! Replacing what matches one CEL pattern by another.

use std::fmt;
use std::sync::Arc;

use kcel_parser::{Issue, Issues};
use kcel_value::Type;

use crate::read::APPLY;
use crate::term::{Op, Origin, Term, fresh};

/// What `K(x)` matches: a macro's body, with the names of its variables.
const LAMBDA: &str = "@lambda";

type Condition = Arc<dyn Fn(&Match) -> bool + Send + Sync>;

/// In its patterns a name with a capital stands for any expression, and `K(x)` for one that may read
/// the macro's variable `x`.
#[derive(Clone)]
pub struct Rewrite {
    pub(crate) from: Term,
    to: Term,
    condition: Option<Condition>,
}

/// What the variables of a pattern stand for.
#[derive(Debug, Default)]
pub struct Match(Vec<(String, Term)>);

impl Match {
    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.0.iter().map(|(_, term)| term)
    }

    pub fn get(&self, variable: &str) -> Option<&Term> {
        let (_, term) = self.0.iter().find(|(name, _)| name[1..] == *variable)?;
        Some(if term.function() == Some(LAMBDA) { &term.operands()[1] } else { term })
    }

    pub fn ty(&self, variable: &str) -> &Type {
        self.get(variable).map_or(&Type::Dyn, Term::ty)
    }

    /// `loops` pairs the variables of the pattern's open macros with those of the term's.
    fn add(&mut self, pattern: &Term, term: &Term, loops: &mut Vec<(String, String)>) -> bool {
        let actual = |name: &str| loops.iter().rfind(|it| it.0 == name).map(|it| it.1.clone());
        let (name, value) = match (pattern.op(), pattern.parts()) {
            (Op::Ident(name), _) if name.starts_with('@') => (name.as_str(), term.clone()),
            (Op::Ident(name), _) if let Some(actual) = actual(name) => {
                return term.as_ident() == Some(&actual);
            }
            (_, (APPLY, [name, arguments @ ..])) => {
                let variables = arguments.iter().filter_map(|it| actual(it.as_ident()?)).collect();
                let lambda = Term::looping(LAMBDA, variables, [true.into(), term.clone()]);
                (name.as_ident().unwrap_or_default(), lambda)
            }
            _ => return self.add_operands(pattern, term, loops),
        };
        match self.0.iter().find(|(known, _)| known == name) {
            _ if loops.iter().any(|(_, variable)| value.reads(variable)) => false,
            Some((_, earlier)) => *earlier == value,
            None => {
                self.0.push((name.to_owned(), value));
                true
            }
        }
    }

    fn add_operands(
        &mut self,
        pattern: &Term,
        term: &Term,
        loops: &mut Vec<(String, String)>,
    ) -> bool {
        let is_same = match (pattern.op(), term.op()) {
            (Op::Macro(one, these), Op::Macro(other, those)) => {
                one == other && these.len() == those.len()
            }
            (Op::Call(one), Op::Method(other)) => one == "size" && other == "size",
            (one, other) => one == other,
        };
        let mut pairs = pattern.operands().iter().zip(term.operands()).enumerate();
        is_same
            && pattern.operands().len() == term.operands().len()
            && pairs.all(|(position, (part, operand))| {
                let (outer, [these, those]) = (
                    loops.len(),
                    [pattern, term].map(|it| it.op().declares(position).iter().cloned()),
                );
                loops.extend(these.zip(those));
                let is_match = self.add(part, operand, loops);
                loops.truncate(outer);
                is_match
            })
    }
}

impl Rewrite {
    pub fn new(from: &str, to: &str) -> Result<Self, Issues> {
        let (text, from, to) = (to, Term::pattern(from)?, Term::pattern(to)?);
        let arity = |term: &Term, name: &str| {
            let is_use = |it: &Term| it.function() == Some(APPLY) && it.operands()[0].reads(name);
            term.find(&is_use).map(|it| it.operands().len())
        };
        let is_stray = |name: &&String| {
            name.starts_with('@') && (!from.reads(name) || arity(&from, name) != arity(&to, name))
        };
        match to.free().iter().find(is_stray) {
            Some(name) => {
                let message = format!("the first pattern has no {} of this form", &name[1..]);
                Err(Issues::single(text.into(), Issue::new(0..text.len(), message)))
            }
            None => Ok(Self { from, to, condition: None }),
        }
    }

    /// One of our own. A slip in it is then a refusal, which a test finds.
    pub(crate) fn of(from: &str, to: &str) -> Self {
        Self::new(from, to).unwrap_or_else(|issues| Self {
            from: Term::ident("@ANY"),
            to: Term::refused(issues.to_string()),
            condition: None,
        })
    }

    #[must_use]
    pub fn when(self, condition: impl Fn(&Match) -> bool + Send + Sync + 'static) -> Self {
        let earlier = self.condition;
        let both =
            move |found: &Match| earlier.as_ref().is_none_or(|it| it(found)) && condition(found);
        Self { condition: Some(Arc::new(both)), ..self }
    }

    /// With `shares`, an operand that is read several times is evaluated once.
    pub(crate) fn apply(&self, term: &Term, shares: bool) -> Option<Term> {
        let mut found = Match::default();
        let is_match = found.add(&self.from, term, &mut Vec::new());
        if !is_match || self.condition.as_ref().is_some_and(|condition| !condition(&found)) {
            return None;
        }
        let operands = found.0.iter().map(|(name, value)| Operand {
            name,
            value,
            is_needed: self.from.needs(name),
        });
        let to = placed(&self.to, term.origin());
        let filled = fill(&to, &operands.collect::<Vec<_>>(), term.ty(), shares);
        Some(filled.map(&mut reduce).like(term))
    }
}

impl fmt::Debug for Rewrite {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{} => {}", self.from, self.to).replace('@', ""))
    }
}

/// Applies the first rewrite that matches at each node, after its operands. What a rewrite makes is
/// left as it is, so this ends.
pub fn rewrite(term: &Term, rewrites: &[Rewrite]) -> Term {
    term.map(&mut |node| rewrites.iter().find_map(|rewrite| rewrite.apply(node, true)))
}

fn placed(pattern: &Term, origin: Option<&Arc<Origin>>) -> Term {
    pattern.map(&mut |node| node.function().map(|_| node.clone().at(origin)))
}

/// `@apply(@lambda(x, body), argument)` is the body with the argument for `x`.
fn reduce(term: &Term) -> Option<Term> {
    let (APPLY, [lambda, arguments @ ..]) = term.parts() else { return None };
    let names = lambda.op().declares(1).iter().map(String::as_str);
    let values: Vec<_> = names.zip(arguments.iter().cloned()).collect();
    Some(lambda.operands().get(1)?.substitute(&values))
}

pub(crate) struct Operand<'a> {
    pub name: &'a str,
    pub value: &'a Term,
    /// Whether its error must be the result's.
    pub is_needed: bool,
}

/// `body`, which has the type `ty`, with each operand for its name. Stock CEL has no `cel.bind`, so one
/// that must be evaluated first becomes the only item of a list: `[value].map(name, body)[0]`.
pub(crate) fn fill(body: &Term, operands: &[Operand<'_>], ty: &Type, shares: bool) -> Term {
    let (mut values, mut first) = (Vec::new(), Vec::<(String, &Term)>::new());
    for &Operand { name, value, is_needed } in operands {
        let is_term = value.function() != Some(LAMBDA);
        let is_shared = shares
            && is_term
            && !value.is_path()
            && body.repeats(name)
            && (is_needed || !value.can_fail());
        let is_forced = is_needed && is_term && !body.needs(name) && value.can_fail();
        let wanted = name.trim_start_matches('@').to_lowercase();
        let variable = fresh(if is_shared { &wanted } else { "_" }, |it| {
            it != name && body.reads(it)
                || operands.iter().any(|operand| operand.value.reads(it))
                || first.iter().any(|(taken, _)| taken == it)
        });
        let shared = Term::ident(&variable).typed(value.ty().clone());
        values.push((name, if is_shared { shared } else { value.clone() }));
        first.extend((is_shared || is_forced).then_some((variable, value)));
    }
    first.into_iter().rfold(body.substitute(&values), |body, (variable, value)| {
        let operands = [Term::new(Op::List, vec![value.clone()]), body];
        match ty {
            Type::Bool => Term::looping("all", vec![variable], operands),
            _ => Term::template("A[0]", [&Term::looping("map", vec![variable], operands)]),
        }
    })
}
