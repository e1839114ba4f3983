//! A tree back to text. Parsing that text gives the same tree.

use std::fmt::{self, Write};

use crate::expand::block_variable;
use crate::macros::Expansion;
use crate::operators::{self, INFIX, Precedence};
use crate::{
    Ast, Call, Comprehension, Expr, ExprKind, Form, List, Literal, Macro, MapEntry, Receiver,
    Select, Spans, is_identifier,
};

impl Ast {
    /// The text of one node of this tree, on one line, with its macros as they were called.
    pub fn print(&self, expr: &Expr) -> String {
        let mut printer = Printer { spans: &self.spans, out: String::new() };
        printer.expr(expr, Precedence::Conditional);
        printer.out
    }

    /// The call that `expr` was expanded from, unless that is `has` or belongs to a `cel.block`.
    pub fn macro_call<'a>(&self, expr: &'a Expr) -> Option<(Macro, MacroCall<'a>)> {
        let definition = self.spans.expanded_macro(expr.id)?;
        Some((definition, unexpand(definition, expr)?))
    }
}

/// For a tree in which macros are plain calls.
impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { spans: &Spans::default(), out: String::new() };
        printer.expr(self, Precedence::Conditional);
        out.write_str(&printer.out)
    }
}

impl fmt::Display for Ast {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.print(&self.root))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Uint(value) => write!(out, "{value}u"),
            Self::Double(value) => write!(out, "{:?}", value.0),
            Self::Bytes(bytes) => write!(out, "b'{}'", bytes.escape_ascii()),
            Self::String(text) => {
                out.write_char('\'')?;
                for character in text.chars() {
                    match character {
                        '\'' | '\\' | '\n' | '\r' | '\t' => {
                            write!(out, "{}", character.escape_default())?
                        }
                        _ if character.is_control() => {
                            write!(out, "\\u{:04x}", u32::from(character))?
                        }
                        _ => out.write_char(character)?,
                    }
                }
                out.write_char('\'')
            }
        }
    }
}

struct Printer<'a> {
    spans: &'a Spans,
    out: String,
}

/// A macro call, recovered from its expansion.
pub struct MacroCall<'a> {
    pub target: Option<&'a Expr>,
    pub variables: Vec<&'a str>,
    pub args: Vec<&'a Expr>,
}

impl Printer<'_> {
    /// Prints `expr` where one that binds at least as tightly as `least` is needed.
    fn expr(&mut self, expr: &Expr, least: Precedence) {
        let parenthesized = self.precedence(expr) < least;
        if parenthesized {
            self.out.push('(');
        }
        if !self.macro_call(expr) {
            match &expr.kind {
                ExprKind::Literal(literal) => self.out.push_str(&literal.to_string()),
                ExprKind::Ident(name) => self.out.push_str(name),
                ExprKind::Select(select) => self.select(select),
                ExprKind::Call(call) => self.call(expr, call),
                ExprKind::List(list) => self.list(list),
                ExprKind::Map(entries) => self.entries(entries, None),
                ExprKind::Message(message) => self.entries(&message.fields, Some(&message.name)),
                ExprKind::Comprehension(fold) => self.inner_fold(fold),
            }
        }
        if parenthesized {
            self.out.push(')');
        }
    }

    fn precedence(&self, expr: &Expr) -> Precedence {
        match &expr.kind {
            ExprKind::Literal(Literal::Int(i64::MIN..0)) => Precedence::Unary,
            ExprKind::Literal(Literal::Double(value)) if value.is_sign_negative() => {
                Precedence::Unary
            }
            ExprKind::Call(call) if self.spans.expanded_macro(expr.id).is_none() => {
                match call.function.as_str() {
                    operators::CONDITIONAL => Precedence::Conditional,
                    operators::NOT | operators::NEGATE => Precedence::Unary,
                    function => INFIX
                        .iter()
                        .find(|infix| infix.0 == function)
                        .map_or(Precedence::Member, |infix| infix.2),
                }
            }
            _ => Precedence::Member,
        }
    }

    fn select(&mut self, select: &Select) {
        self.out.push_str(if select.test_only { "has(" } else { "" });
        self.expr(&select.operand, Precedence::Member);
        self.out.push('.');
        self.field(&select.field);
        self.out.push_str(if select.test_only { ")" } else { "" });
    }

    fn field(&mut self, name: &str) {
        let quote = if is_identifier(name) { "" } else { "`" };
        self.out.extend([quote, name, quote]);
    }

    fn call(&mut self, expr: &Expr, call: &Call) {
        let precedence = self.precedence(expr);
        match (call.function.as_str(), call.args.as_slice()) {
            (operators::CONDITIONAL, [test, then, otherwise]) => {
                self.expr(test, Precedence::Or);
                self.out.push_str(" ? ");
                self.expr(then, Precedence::Or);
                self.out.push_str(" : ");
                self.expr(otherwise, Precedence::Conditional);
            }
            (operators::NOT, [operand]) => {
                self.out.push('!');
                self.expr(operand, Precedence::Member);
            }
            (operators::NEGATE, [operand]) => self.negation(operand),
            (operators::OPTIONAL_SELECT, [operand, name]) => {
                self.expr(operand, Precedence::Member);
                self.out.push_str(".?");
                self.field(name.as_str().unwrap_or_default());
            }
            (operators::INDEX | operators::OPTIONAL_INDEX, [operand, key]) => {
                self.expr(operand, Precedence::Member);
                self.out.push_str(if call.function == operators::INDEX { "[" } else { "[?" });
                self.expr(key, Precedence::Conditional);
                self.out.push(']');
            }
            (function, _) if precedence <= Precedence::And => {
                self.logical_run(expr, function, balanced_terms(expr, function));
            }
            (function, [left, right]) if precedence < Precedence::Unary => {
                self.expr(left, precedence);
                self.infix(function);
                self.expr(right, tighter(precedence));
            }
            (function, args) => {
                self.invocation(call.target.as_ref(), function, &[], &Vec::from_iter(args))
            }
        }
    }

    fn infix(&mut self, function: &str) {
        self.out.extend([" ", operators::infix_symbol(function).unwrap_or(function), " "]);
    }

    fn negation(&mut self, operand: &Expr) {
        self.out.push('-');
        let start = self.out.len();
        self.expr(operand, Precedence::Member);
        // Before a digit, the sign would become part of the literal.
        if self.out.as_bytes().get(start).is_some_and(u8::is_ascii_digit) {
            self.out.insert(start, '(');
            self.out.push(')');
        }
    }

    /// Prints `expr` as `terms` operands of `&&` or `||`.
    fn logical_run(&mut self, expr: &Expr, function: &str, terms: usize) {
        match sides(expr, function) {
            Some((left, right)) if terms > 1 => {
                self.logical_run(left, function, terms.div_ceil(2));
                self.infix(function);
                self.logical_run(right, function, terms / 2);
            }
            _ => self.expr(
                expr,
                if function == operators::OR { Precedence::And } else { Precedence::Relation },
            ),
        }
    }

    fn invocation(
        &mut self,
        target: Option<&Expr>,
        function: &str,
        variables: &[&str],
        args: &[&Expr],
    ) {
        if let Some(target) = target {
            self.expr(target, Precedence::Member);
            self.out.push('.');
        }
        self.out.extend([function, "("]);
        self.out.extend(variables.iter().flat_map(|name| [name, ", "]));
        for (index, arg) in args.iter().enumerate() {
            self.out.push_str(if index > 0 { ", " } else { "" });
            self.expr(arg, Precedence::Conditional);
        }
        self.out.push(')');
    }

    fn list(&mut self, list: &List) {
        self.out.push('[');
        for (index, item) in list.items.iter().enumerate() {
            self.start_element(index, list.is_optional(index));
            self.expr(item, Precedence::Conditional);
        }
        self.out.push(']');
    }

    fn entries(&mut self, entries: &[MapEntry], message_name: Option<&str>) {
        self.out.extend([message_name.unwrap_or_default(), "{"]);
        for (index, entry) in entries.iter().enumerate() {
            self.start_element(index, entry.optional);
            match message_name.and(entry.key.as_str()) {
                Some(field) => self.field(field),
                None => self.expr(&entry.key, Precedence::Or),
            }
            self.out.push_str(": ");
            self.expr(&entry.value, Precedence::Conditional);
        }
        self.out.push('}');
    }

    fn start_element(&mut self, index: usize, optional: bool) {
        self.out.extend([if index > 0 { ", " } else { "" }, if optional { "?" } else { "" }]);
    }

    /// Prints the macro call that `expr` came from, if it came from one.
    fn macro_call(&mut self, expr: &Expr) -> bool {
        let Some(definition) = self.spans.expanded_macro(expr.id) else { return false };
        if definition.expansion == Expansion::Block {
            self.block(expr);
            return true;
        }
        let Some(call) = unexpand(definition, expr) else { return false };
        if let Receiver::Namespace(namespace) = definition.receiver {
            self.out.extend([namespace, "."]);
        }
        self.invocation(call.target, definition.name, &call.variables, &call.args);
        true
    }

    fn block(&mut self, mut rest: &Expr) {
        self.out.push_str("cel.block([");
        for index in 0.. {
            let name = block_variable(index);
            let Some(bind) = rest.as_comprehension().filter(|it| it.accu_var == name) else {
                break;
            };
            self.out.push_str(if index > 0 { ", " } else { "" });
            self.expr(&bind.accu_init, Precedence::Conditional);
            rest = &bind.result;
        }
        self.out.push_str("], ");
        self.expr(rest, Precedence::Conditional);
        self.out.push(')');
    }

    /// A comprehension that is only a part of a macro's expansion: a `Map` or a `Bind`.
    fn inner_fold(&mut self, fold: &Comprehension) {
        let call = fold_call(fold);
        self.invocation(
            call.target,
            if fold.form == Form::Bind { "cel.bind" } else { "map" },
            &call.variables,
            &call.args,
        );
    }
}

fn tighter(precedence: Precedence) -> Precedence {
    match precedence {
        Precedence::Relation => Precedence::Sum,
        Precedence::Sum => Precedence::Product,
        _ => Precedence::Unary,
    }
}

fn sides<'a>(expr: &'a Expr, function: &str) -> Option<(&'a Expr, &'a Expr)> {
    let call = expr.as_call().filter(|call| call.function == function)?;
    Some((call.args.first()?, call.args.get(1)?))
}

/// The most terms that `expr` can be written with and still be balanced into the same tree.
fn balanced_terms(expr: &Expr, function: &str) -> usize {
    let Some((left, right)) = sides(expr, function) else { return 1 };
    (2 * balanced_terms(left, function)).min(2 * balanced_terms(right, function) + 1)
}

fn fold_call(fold: &Comprehension) -> MacroCall<'_> {
    if fold.form == Form::Bind {
        return MacroCall {
            target: None,
            variables: vec![&fold.accu_var],
            args: vec![&fold.accu_init, &fold.result],
        };
    }
    let body = fold.body();
    MacroCall {
        target: Some(&fold.range),
        variables: [Some(fold.iter_var.as_str()), fold.iter_var2.as_deref()]
            .into_iter()
            .flatten()
            .collect(),
        args: body
            .test
            .into_iter()
            .chain(body.value.filter(|_| fold.form != Form::Filter))
            .collect(),
    }
}

/// The call that expanded to `expr`. A presence test needs none: it prints as `has` by itself.
fn unexpand(definition: Macro, expr: &Expr) -> Option<MacroCall<'_>> {
    match definition.expansion {
        Expansion::Has
        | Expansion::Block
        | Expansion::Numbered(_)
        | Expansion::Extension { .. } => None,
        Expansion::Loop(..) | Expansion::Bind => Some(fold_call(expr.as_comprehension()?)),
        Expansion::OnKeys(_) => {
            Some(fold_call(expr.as_call()?.target.as_ref()?.as_comprehension()?))
        }
        Expansion::SortBy => {
            let bind = expr.as_comprehension()?;
            let keys = bind.result.as_call()?.args.first()?.as_comprehension()?;
            Some(MacroCall { target: Some(&bind.accu_init), ..fold_call(keys) })
        }
        Expansion::OptMap | Expansion::OptFlatMap => {
            let (present, mapped) = sides(expr, operators::CONDITIONAL)?;
            let bind = mapped
                .as_call()
                .map_or(Some(mapped), |wrapper| wrapper.args.first())?
                .as_comprehension()?;
            let target = present.as_call()?.target.as_ref();
            Some(MacroCall { target, variables: vec![&bind.accu_var], args: vec![&bind.result] })
        }
        Expansion::Extreme(_) => Some(MacroCall {
            target: None,
            variables: Vec::new(),
            args: expr.as_call()?.args.iter().collect(),
        }),
    }
}
