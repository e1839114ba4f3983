//! A term as text, by way of the parser's tree and printer.

use std::fmt;

use kcel_parser::operators::{AND, OPTIONAL_SELECT, OR};
use kcel_parser::{Call, Expr, ExprKind, List, Literal, MapEntry, Message, Select};

use crate::term::{BIND, Op, Term};

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        expr(self).fmt(out)
    }
}

fn expr(term: &Term) -> Expr {
    let operands = term.operands();
    let each = |terms: &[Term]| terms.iter().map(expr).collect::<Vec<_>>();
    let name = |name: &str| Expr::unparsed(ExprKind::Ident(name.to_owned()));
    let entries = || {
        let entry = |[key, value]: &[Term; 2]| MapEntry {
            key: if matches!(term.op(), Op::Message(_)) { field_name(key) } else { expr(key) },
            value: expr(value),
            optional: *value.op() == Op::Optional,
        };
        operands.as_chunks().0.iter().map(entry).collect()
    };
    Expr::unparsed(match term.op() {
        // A name is printed as it stands.
        Op::Literal(Literal::String(text)) if let Some(plainer) = without_escapes(text) => {
            return name(&plainer);
        }
        Op::Literal(literal) => ExprKind::Literal(literal.clone()),
        Op::Ident(text) | Op::Refused(text) => return name(text),
        Op::Optional | Op::Named(_) => return expr(&operands[0]),
        Op::Select(field) | Op::Has(field) => {
            let (operand, test_only) = (expr(&operands[0]), matches!(term.op(), Op::Has(_)));
            ExprKind::Select(Box::new(Select { operand, field: field.clone(), test_only }))
        }
        Op::Call(function) if function == AND || function == OR => {
            return balanced(function, operands);
        }
        Op::Call(function) if function == OPTIONAL_SELECT => {
            call(function, None, vec![expr(&operands[0]), field_name(&operands[1])])
        }
        Op::Call(function) => call(function, None, each(operands)),
        Op::Method(function) => call(function, Some(expr(&operands[0])), each(&operands[1..])),
        Op::Macro(function, variables) => {
            let (target, rest) = match function.as_str() {
                BIND => (None, operands),
                _ => (Some(expr(&operands[0])), &operands[1..]),
            };
            call(function, target, variables.iter().map(|it| name(it)).chain(each(rest)).collect())
        }
        Op::List => {
            let optional = (0..operands.len()).filter(|&at| *operands[at].op() == Op::Optional);
            let (items, optional_indices) = (each(operands), optional.collect());
            ExprKind::List(Box::new(List { items, optional_indices }))
        }
        Op::Map => ExprKind::Map(entries()),
        Op::Message(name) => {
            ExprKind::Message(Box::new(Message { name: name.clone(), fields: entries() }))
        }
    })
}

/// The printer must find it as a literal, and leaves its quotes out.
fn field_name(term: &Term) -> Expr {
    Expr::unparsed(ExprKind::Literal(Literal::String(term.as_str().unwrap_or_default().into())))
}

/// A string in other quotes, or raw, where that spares it its backslashes.
fn without_escapes(text: &str) -> Option<String> {
    let quote = ['\'', '"'].into_iter().find(|&quote| !text.contains(quote))?;
    let raw = if text.contains('\\') { "r" } else { "" };
    (!text.contains(char::is_control)).then(|| format!("{raw}{quote}{text}{quote}"))
}

fn call(function: &str, target: Option<Expr>, args: Vec<Expr>) -> ExprKind {
    ExprKind::Call(Box::new(Call { function: function.to_owned(), target, args }))
}

/// The tree that the parser makes of a run of `&&` or `||`, which needs no brackets.
fn balanced(function: &str, terms: &[Term]) -> Expr {
    if let [only] = terms {
        return expr(only);
    }
    let (left, right) = terms.split_at(terms.len().div_ceil(2));
    Expr::unparsed(call(function, None, vec![balanced(function, left), balanced(function, right)]))
}
