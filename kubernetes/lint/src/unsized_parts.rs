//! The parts of an expression whose size the estimator cannot know, and what to write instead.

use kcel_checker::Checked;
use kcel_parser::{Expr, ExprKind, Literal, operators};
use kcel_value::{Type, escape};

/// Texts that mean the same, with some such parts written otherwise. Whether one is any cheaper is
/// for the estimator to say: `format` helps only where nothing reads the whole of its result.
pub(crate) fn rewritten(checked: &Checked, is_message: bool) -> impl Iterator<Item = String> {
    [false, true].into_iter().filter_map(move |formats| {
        let mut root = checked.root().clone();
        Rewriter { checked, formats, is_message }.visit(&mut root);
        (root != *checked.root()).then(|| checked.ast().print(&root))
    })
}

struct Rewriter<'r> {
    checked: &'r Checked,
    /// Whether concatenations become calls of `format`.
    formats: bool,
    is_message: bool,
}

impl Rewriter<'_> {
    fn visit(&self, expr: &mut Expr) {
        if let Some(text) = self.guarded(expr).or_else(|| self.formatted(expr)) {
            // A name is printed as it stands.
            return expr.kind = ExprKind::Ident(text);
        }
        if let ExprKind::Select(select) = &mut expr.kind {
            select.field = self.field(&select.operand, &select.field);
        }
        let mut children = Vec::new();
        expr.push_children_mut(&mut children);
        children.into_iter().for_each(|child| self.visit(child));
    }

    fn print(&self, expr: &Expr) -> String {
        let mut expr = expr.clone();
        self.visit(&mut expr);
        self.checked.ast().print(&expr)
    }

    /// The estimator finds a property with a reserved name only by its escaped one.
    fn field(&self, owner: &Expr, name: &str) -> String {
        let is_key = match self.checked.type_of(owner) {
            Type::Optional(inner) => matches!(**inner, Type::Map(_) | Type::Dyn),
            other => matches!(other, Type::Map(_) | Type::Dyn),
        };
        if escape::is_reserved(name) && !is_key { format!("__{name}__") } else { name.to_owned() }
    }

    /// `a.?b.orValue(c)` as `(has(a.b) ? a.b : c)`.
    fn guarded(&self, expr: &Expr) -> Option<String> {
        let call = expr.as_call().filter(|_| is_sized(self.checked, expr))?;
        let mut tests = Vec::new();
        match (call.function.as_str(), &call.args[..]) {
            ("value", []) => self.unwrapped(call.target.as_ref()?, &mut tests),
            ("orValue", [other]) => {
                let path = self.unwrapped(call.target.as_ref()?, &mut tests)?;
                Some(format!("({} ? {path} : {})", tests.join(" && "), self.print(other)))
            }
            _ => None,
        }
    }

    /// A chain of optional selections as plain ones, and the tests that they need.
    fn unwrapped(&self, expr: &Expr, tests: &mut Vec<String>) -> Option<String> {
        if !matches!(self.checked.type_of(expr), Type::Optional(_)) {
            return (expr.as_ident().is_some() || expr.as_select().is_some())
                .then(|| self.print(expr));
        }
        let (owner, name) = match &expr.kind {
            ExprKind::Select(select) => (&select.operand, select.field.as_str()),
            ExprKind::Call(call) if call.function == operators::OPTIONAL_SELECT => {
                (call.args.first()?, call.args.get(1)?.as_str()?)
            }
            _ => return None,
        };
        let path = format!("{}.{}", self.unwrapped(owner, tests)?, self.field(owner, name));
        tests.push(format!("has({path})"));
        Some(path)
    }

    /// `'is ' + string(n)` as `'is %d'.format([n])`.
    fn formatted(&self, expr: &Expr) -> Option<String> {
        let mut parts = Vec::new();
        self.concatenated(expr, &mut parts);
        if !self.formats || parts.len() < 2 || parts.iter().all(|part| part.as_call().is_none()) {
            return None;
        }
        let (mut template, mut arguments) = (String::new(), Vec::new());
        for part in parts {
            if let Some(text) = part.as_str() {
                template += &text.replace('%', "%%");
                continue;
            }
            let converted = part.as_call().filter(|call| call.function == "string");
            let (clause, argument) = match converted.and_then(|call| call.args.first()) {
                Some(value) => match self.checked.type_of(value) {
                    Type::Int | Type::Uint => ("%d", value),
                    // `format` may write these a little differently.
                    Type::Double | Type::Bool if self.is_message => ("%s", value),
                    _ => ("%s", part),
                },
                None => ("%s", part),
            };
            template += clause;
            arguments.push(self.print(argument));
        }
        Some(format!("{}.format([{}])", Literal::String(template.into()), arguments.join(", ")))
    }

    fn concatenated<'e>(&self, expr: &'e Expr, parts: &mut Vec<&'e Expr>) {
        match expr.as_call() {
            Some(call)
                if call.function == operators::ADD
                    && *self.checked.type_of(expr) == Type::String =>
            {
                call.args.iter().for_each(|part| self.concatenated(part, parts));
            }
            _ => parts.push(expr),
        }
    }
}

fn is_sized(checked: &Checked, expr: &Expr) -> bool {
    matches!(checked.type_of(expr), Type::String | Type::Bytes | Type::List(_) | Type::Map(_))
}

/// A part that no rewriting of ours gives a size, and how its author can do without it.
pub(crate) fn first(checked: &Checked) -> Option<(&Expr, &'static str)> {
    const APART: &str = "test the number as a number and each string by itself: a text that is built \
        from them with `format` fits only if it goes to no more than `size`, `startsWith` or `==`";
    let rewriter = Rewriter { checked, formats: false, is_message: false };
    checked.root().walk().filter(|expr| is_sized(checked, expr)).find_map(|expr| {
        let call = expr.as_call()?;
        let first = call.operands().next()?;
        let help = match call.function.as_str() {
            "string" if !is_sized(checked, first) => APART,
            "format" => APART,
            "orValue" | "value" if rewriter.guarded(expr).is_some() => return None,
            "orValue" | "value" if first.walk().any(|it| it.as_ident() == Some("oldSelf")) => {
                "leave out `optionalOldSelf`, or compare the old value as a whole"
            }
            "orValue" | "value" => "guard with `has` or `in` instead, and read the field itself",
            name if name.starts_with("get") => "test the text that it was parsed from instead",
            operators::INDEX if first.as_call().is_some() => "loop over the field itself instead",
            _ => return None,
        };
        Some((expr, help))
    })
}
