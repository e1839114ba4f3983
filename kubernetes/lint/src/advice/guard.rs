//! Where the test for an absent field goes in an expression that reads it.

use std::ops::Range;

use kcel_parser::operators::{AND, CONDITIONAL, NOT, OR};
use kcel_parser::{Ast, Expr, Syntax, parse};
use kcel_status::{Edit, Fix, Path};

/// A part of an expression whose value is a bool, and the operator that it is an operand of.
type Condition<'a> = (&'a Expr, &'a str);

/// The two ways to put `test` before the innermost condition that holds `read`: it then is true
/// without the field, or false.
pub(super) fn fixes(
    path: &Path,
    source: &str,
    is_condition: bool,
    read: &Range<usize>,
    test: &str,
) -> Vec<Fix> {
    let Ok(ast) = parse(source, Syntax::ALL) else { return Vec::new() };
    let whole = is_condition.then_some((&ast.root, ""));
    let Some((condition, operator)) = innermost(&ast, whole, read) else { return Vec::new() };
    let part = ast.spans.span(condition.id);
    let negated = if test.ends_with(')') { format!("!{test}") } else { format!("!({test})") };
    let fix = |(guard, joint, symbol): (&str, &str, &str)| {
        let is_bare = ["", CONDITIONAL, joint].contains(&operator);
        let (open, close) = if is_bare { ("", "") } else { ("(", ")") };
        let (before, after) = (format!("{open}{guard} {symbol} "), close.to_owned());
        let (start, end) = (&source[..part.start], &source[part.end..]);
        // A span leaves out the brackets around its first and last operands.
        parse(&source[part.clone()], Syntax::ALL).ok()?;
        parse(&[start, &before, &source[part.clone()], &after, end].concat(), Syntax::ALL).ok()?;
        Some(Fix {
            description: format!("write `{guard} {symbol}` before it"),
            edits: vec![Edit::Enclose { path: path.clone(), part: part.clone(), before, after }],
        })
    };
    [(&*negated, OR, "||"), (test, AND, "&&")].into_iter().filter_map(fix).collect()
}

/// `None` if there is none inside the macro whose body has the read, which may name its variable.
fn innermost<'a>(
    ast: &'a Ast,
    mut found: Option<Condition<'a>>,
    read: &Range<usize>,
) -> Option<Condition<'a>> {
    let has_read = |expr: &&Expr| {
        let span = ast.spans.span(expr.id);
        span.start <= read.start && read.end <= span.end
    };
    let mut expr = &ast.root;
    loop {
        let is_condition = found.is_some_and(|(condition, _)| condition.id == expr.id);
        if let Some(fold) = expr.as_comprehension() {
            let body = fold.body();
            expr = match (body.test.filter(has_read), body.value.filter(has_read)) {
                _ if has_read(&&fold.range) => &fold.range,
                (Some(test), _) => found.insert((test, "")).0,
                (None, value) => {
                    found = None;
                    value?
                }
            };
            continue;
        }
        let Some(child) = expr.children().into_iter().find(has_read) else { return found };
        if let Some(call) = expr.as_call() {
            let is_first = call.args.first().is_some_and(|first| first.id == child.id);
            match call.function.as_str() {
                operator @ (AND | OR | NOT) => found = Some((child, operator)),
                CONDITIONAL if is_first || is_condition => found = Some((child, CONDITIONAL)),
                _ => {}
            }
        }
        expr = child;
    }
}
