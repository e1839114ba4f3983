//! Terms from checked trees, from JSON, and from templates.

use std::sync::Arc;

use kcel_checker::Checked;
use kcel_parser::operators::{MATH_MAX, MATH_MIN};
use kcel_parser::{Ast, Expr, ExprKind, Form, Issues, Literal, MapEntry, Receiver, Syntax};
use serde_json::Value as Json;

use crate::term::{BIND, Op, Origin, Term, fresh};

/// What a template calls a pattern variable with arguments: `@apply(@K, x)` for `K(x)`.
pub(crate) const APPLY: &str = "@apply";

impl Term {
    /// `expression` is the caller's number for it, which each node's [`Origin`] remembers.
    pub fn of(checked: &Checked, expression: usize) -> Self {
        Reader { ast: checked.ast(), checked: Some((checked, expression)) }.term(checked.root(), 0)
    }

    pub fn of_json(json: &Json) -> Self {
        match json {
            Json::Null => Literal::Null.into(),
            Json::Bool(value) => (*value).into(),
            Json::String(text) => text.as_str().into(),
            Json::Number(number) => match (number.as_i64(), number.as_f64()) {
                (Some(whole), _) => whole.into(),
                (_, real) => Literal::Double(real.unwrap_or_default().into()).into(),
            },
            Json::Array(items) => Self::new(Op::List, items.iter().map(Self::of_json).collect()),
            Json::Object(members) => {
                let halves =
                    members.iter().flat_map(|(key, it)| [(&**key).into(), Self::of_json(it)]);
                Self::new(Op::Map, halves.collect())
            }
        }
    }

    /// CEL text in which `A`, `B` and so on stand for the operands in turn.
    pub fn template<const N: usize>(text: &str, operands: [&Term; N]) -> Self {
        let names: Vec<_> = ('A'..='Z').take(N).map(|letter| format!("@{letter}")).collect();
        let values = names.iter().map(String::as_str).zip(operands.map(Self::clone));
        match Self::pattern(text) {
            Ok(pattern) => pattern.substitute(&values.collect::<Vec<_>>()),
            Err(issues) => Self::refused(issues.to_string()),
        }
    }

    /// Each name with a capital gets an `@` before it, so that no author's name is taken for it.
    pub(crate) fn pattern(text: &str) -> Result<Self, Issues> {
        let ast = kcel_parser::parse(text, Syntax::ALL)?;
        let term = Reader { ast: &ast, checked: None }.term(&ast.root, 0);
        Ok(term.as_pattern(&mut Vec::new()))
    }

    /// Without a checker, a name that nothing declares is taken for a namespace where it is called.
    fn as_pattern(&self, declared: &mut Vec<String>) -> Self {
        let is_variable = |name: &str| name.starts_with(|first: char| first.is_ascii_uppercase());
        let operands = self.operands().iter().enumerate().map(|(position, operand)| {
            let outer = declared.len();
            declared.extend_from_slice(self.op().declares(position));
            let pattern = operand.as_pattern(declared);
            declared.truncate(outer);
            pattern
        });
        let mut operands: Vec<_> = operands.collect();
        let namespace = self.operands().first().and_then(Self::as_ident);
        match (self.op(), namespace) {
            (Op::Ident(name), _) if is_variable(name) => Self::ident(format!("@{name}")),
            (Op::Call(name), _) if is_variable(name) => {
                operands.insert(0, Self::ident(format!("@{name}")));
                Self::call(APPLY, operands)
            }
            (Op::Method(name), Some(namespace))
                if !is_variable(namespace) && declared.iter().all(|it| it != namespace) =>
            {
                Self::call(&format!("{namespace}.{name}"), &operands[1..])
            }
            _ => self.with(operands),
        }
    }
}

struct Reader<'a> {
    ast: &'a Ast,
    checked: Option<(&'a Checked, usize)>,
}

impl Reader<'_> {
    fn term(&self, expr: &Expr, depth: usize) -> Term {
        let term = match depth > kcel_parser::MAX_NESTING {
            true => Term::refused("it is nested too deeply"),
            false => self.bare(expr, &|expr| self.term(expr, depth + 1)),
        };
        let Some((checked, expression)) = self.checked else { return term };
        let function = term.function().unwrap_or_default().to_owned();
        let origin = Origin { expression, span: self.ast.spans.span(expr.id), function };
        term.typed(checked.type_of(expr).clone()).at(Some(&Arc::new(origin)))
    }

    fn bare(&self, expr: &Expr, read: &dyn Fn(&Expr) -> Term) -> Term {
        if let Some((definition, call)) = self.ast.macro_call(expr)
            && definition.receiver != Receiver::Namespace("math")
        {
            let name = if call.target.is_some() { definition.name } else { BIND };
            return declaring(name, &call.variables, call.target.iter().chain(&call.args), read);
        }
        let optional = |term, is_optional| match is_optional {
            true => Term::new(Op::Optional, vec![term]),
            false => term,
        };
        let entries = |entries: &[MapEntry]| {
            let halves = |it: &MapEntry| [read(&it.key), optional(read(&it.value), it.optional)];
            entries.iter().flat_map(halves).collect()
        };
        match &expr.kind {
            ExprKind::Literal(literal) => literal.clone().into(),
            ExprKind::Ident(name) => Term::ident(name),
            ExprKind::Select(select) => {
                let op = if select.test_only { Op::Has } else { Op::Select };
                Term::new(op(select.field.clone()), vec![read(&select.operand)])
            }
            ExprKind::Call(call) => {
                let op = if call.target.is_some() { Op::Method } else { Op::Call };
                let function = match call.function.as_str() {
                    MATH_MAX => "math.greatest",
                    MATH_MIN => "math.least",
                    function => function,
                };
                Term::new(op(function.to_owned()), call.operands().map(read).collect())
            }
            ExprKind::List(list) => {
                let items = list.items.iter().enumerate();
                let items = items.map(|(at, item)| optional(read(item), list.is_optional(at)));
                Term::new(Op::List, items.collect())
            }
            ExprKind::Map(all) => Term::new(Op::Map, entries(all)),
            ExprKind::Message(message) => {
                Term::new(Op::Message(message.name.clone()), entries(&message.fields))
            }
            // A value of `cel.block`.
            ExprKind::Comprehension(fold) if fold.form == Form::Bind => {
                declaring(BIND, &[&fold.accu_var], [&fold.accu_init, &fold.result].iter(), read)
            }
            ExprKind::Comprehension(_) => Term::refused("this macro has no stock form"),
        }
    }
}

/// A macro's call. A variable that no text can name, as those of `cel.block`, gets a plain name.
fn declaring<'e>(
    name: &str,
    variables: &[&str],
    operands: impl Iterator<Item = &'e &'e Expr>,
    read: &dyn Fn(&Expr) -> Term,
) -> Term {
    let (mut operands, mut names) = (Vec::from_iter(operands.map(|it| read(it))), Vec::new());
    for &variable in variables {
        let mut plain = variable.to_owned();
        if !kcel_parser::is_identifier(variable) {
            let is_read = |name: &str| operands.iter().any(|operand| operand.reads(name));
            plain = fresh("it", |name| is_read(name) || names.iter().any(|it| it == name));
            let values = [(variable, Term::ident(&plain))];
            operands.iter_mut().skip(1).for_each(|body| *body = body.substitute(&values));
        }
        names.push(plain);
    }
    Term::looping(name, names, operands)
}
