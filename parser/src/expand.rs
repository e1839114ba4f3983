//! Turns macro calls into the trees that cel-go makes of them.

use crate::builder::{Builder, Location, Parsed};
use crate::macros::Expansion;
use crate::{
    ACCUMULATOR, Call, Comprehension, Expr, ExprKind, Form, Issue, List, Literal, Macro, Select,
    Spans, operators,
};

/// The list that `sortBy` sorts, bound so that it is evaluated once.
const SORT_INPUT: &str = "@__sortBy_input__";
/// The accumulator's name in older versions of cel-go, which is still refused as a variable.
const OLD_ACCUMULATOR: &str = "__result__";

/// The variable that holds one value of a `cel.block`.
pub(crate) fn block_variable(index: usize) -> String {
    format!("cel.index({index})")
}

/// The server's complaint about a macro's arguments, if it has one.
pub(crate) fn misuse(definition: Macro, call: &Call, spans: &Spans) -> Option<Issue> {
    let (at, message) = match definition.expansion {
        Expansion::Has => {
            let argument = call.args.first().filter(|argument| argument.as_select().is_none())?;
            let help = "has() tests a field, as in has(a.b); for a computed key, write key in map";
            return Some(
                spans.issue(argument.id, "invalid argument to has() macro").with_help(help),
            );
        }
        Expansion::Loop(Form::Map | Form::Filter, _) | Expansion::OnKeys(_) => {
            bad_variables(&call.args[..1], "argument is not an identifier")?
        }
        Expansion::Loop(_, count) => {
            bad_variables(&call.args[..count], "argument must be a simple name")?
        }
        Expansion::SortBy => match &call.target {
            Some(
                target @ Expr {
                    kind: ExprKind::Literal(_) | ExprKind::Map(_) | ExprKind::Message(_),
                    ..
                },
            ) => {
                let kinds = "a list, identifier, comprehension, call or select expression";
                (target, format!("sortBy can only be applied to {kinds}"))
            }
            _ => bad_variables(&call.args[..1], "argument is not an identifier")?,
        },
        Expansion::Bind => (
            not_a_name(&call.args[..1])?,
            "cel.bind() variable names must be simple identifiers".into(),
        ),
        Expansion::Block => {
            let is_plain = |list: &List| !list.items.is_empty() && list.optional_indices.is_empty();
            (
                call.args.first().filter(|values| !values.as_list().is_some_and(is_plain))?,
                "cel.block() requires a list literal of one or more values".into(),
            )
        }
        Expansion::Extension { .. } => (
            call.args.get(1).filter(|name| name.qualified_name().is_none())?,
            "invalid extension field".into(),
        ),
        Expansion::Numbered(name) => (
            call.args.iter().find(|arg| arg.as_int().is_none_or(|number| number < 0))?,
            format!("cel.{name}() requires int literals that are not negative"),
        ),
        Expansion::OptMap | Expansion::OptFlatMap => (
            not_a_name(&call.args[..1])?,
            format!("{}() variable name must be a simple identifier", definition.name),
        ),
        Expansion::Extreme(_) => {
            let (at, problem) = bad_numbers(call)?;
            (at, format!("math.{}() {problem}", definition.name))
        }
    };
    Some(
        spans.issue(at.id, message).with_help(format!("the macro is written {}", definition.usage)),
    )
}

fn not_a_name(variables: &[Expr]) -> Option<&Expr> {
    variables.iter().find(|variable| variable.as_ident().is_none())
}

fn bad_variables<'a>(variables: &'a [Expr], if_not_a_name: &str) -> Option<(&'a Expr, String)> {
    if let Some(variable) = not_a_name(variables) {
        return Some((variable, if_not_a_name.to_owned()));
    }
    if let [first, second] = variables
        && first == second
    {
        return Some((second, format!("duplicate variable name: {}", first.as_ident()?)));
    }
    let clash = variables.iter().find(|variable| variable.as_ident() == Some(OLD_ACCUMULATOR))?;
    Some((clash, "iteration variable overwrites accumulator variable".to_owned()))
}

fn bad_numbers(call: &Call) -> Option<(&Expr, &'static str)> {
    fn may_be_number(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Literal(literal) => {
                matches!(literal, Literal::Int(_) | Literal::Uint(_) | Literal::Double(_))
            }
            kind => !matches!(kind, ExprKind::List(_) | ExprKind::Map(_) | ExprKind::Message(_)),
        }
    }
    match call.args.as_slice() {
        [] => Some((call.target.as_ref()?, "requires at least one argument")),
        [only] => {
            let is_numbers =
                |list: &List| !list.items.is_empty() && list.items.iter().all(may_be_number);
            let fits = may_be_number(only) || only.as_list().is_some_and(is_numbers);
            (!fits).then_some((only, "invalid single argument value"))
        }
        many => Some((
            many.iter().find(|arg| !may_be_number(arg))?,
            "simple literal arguments must be numeric",
        )),
    }
}

/// Expands a call that matches `definition` and that [`misuse`] has passed.
pub(crate) fn expand(
    builder: &mut Builder,
    place: Location,
    definition: Macro,
    call: Call,
) -> Parsed {
    let mut expander = Expander { builder, place, args: call.args.into_iter() };
    let root = match call.target {
        Some(target) => expander.member_macro(definition.expansion, target)?,
        None => expander.presence_test()?,
    };
    builder.mark_expansion(&root, definition);
    Ok(root)
}

struct Expander<'a> {
    builder: &'a mut Builder,
    place: Location,
    /// The arguments not yet used.
    args: std::vec::IntoIter<Expr>,
}

impl Expander<'_> {
    fn presence_test(&mut self) -> Parsed {
        let argument = self.next_arg()?;
        let ExprKind::Select(select) = argument.kind else { return Ok(argument) };
        let test = self.node(ExprKind::Select(Box::new(Select { test_only: true, ..*select })))?;
        self.builder.link(test)
    }

    fn member_macro(&mut self, expansion: Expansion, target: Expr) -> Parsed {
        match expansion {
            Expansion::Has => self.presence_test(),
            Expansion::Loop(form, variables) => self.fold(form, variables, target),
            Expansion::Bind => {
                let (name, value, body) = (self.next_name()?, self.next_arg()?, self.next_arg()?);
                self.bind(name, value, body)
            }
            Expansion::Block => {
                let (values, body) = (self.next_arg()?, self.next_arg()?);
                let ExprKind::List(values) = values.kind else { return Ok(body) };
                let mut values = values.items.into_iter().enumerate();
                values.try_rfold(body, |body, (index, value)| {
                    // Later stages recurse along these, as along any chain.
                    let body = self.builder.link(body)?;
                    self.bind(block_variable(index), value, body)
                })
            }
            Expansion::Extension { test_only } => {
                let (operand, name) = (self.next_arg()?, self.next_arg()?.qualified_name());
                let field = name.unwrap_or_default().trim_start_matches('.').to_owned();
                let select = Box::new(Select { operand, field, test_only });
                let select = self.node(ExprKind::Select(select))?;
                self.builder.link(select)
            }
            Expansion::Numbered(name) => {
                let numbers = self.args.by_ref().filter_map(|arg| arg.as_int());
                let numbers: Vec<_> = numbers.map(|number| number.to_string()).collect();
                self.ident(&format!("cel.{name}({})", numbers.join(", ")))
            }
            Expansion::OptMap | Expansion::OptFlatMap => {
                let (name, body) = (self.next_name()?, self.next_arg()?);
                let target_again = self.builder.copy(&target)?;
                let present = self.member_call(target, "hasValue", Vec::new())?;
                let value = self.member_call(target_again, "value", Vec::new())?;
                let mut mapped = self.bind(name, value, body)?;
                if expansion == Expansion::OptMap {
                    mapped = self.call("optional.of", [mapped])?;
                }
                let none = self.call("optional.none", [])?;
                self.call(operators::CONDITIONAL, [present, mapped, none])
            }
            Expansion::SortBy => {
                let (list, range) = (self.ident(SORT_INPUT)?, self.ident(SORT_INPUT)?);
                let keys = self.fold(Form::Map, 1, range)?;
                let sorted = self.member_call(list, operators::SORT_BY_KEYS, vec![keys])?;
                self.bind(SORT_INPUT.to_owned(), target, sorted)
            }
            Expansion::OnKeys(function) => {
                let keys = self.fold(Form::Map, 1, target)?;
                self.member_call(keys, function, Vec::new())
            }
            Expansion::Extreme(function) => {
                let mut numbers: Vec<Expr> = self.args.by_ref().collect();
                if numbers.len() > 2 {
                    numbers = vec![self.list(numbers)?];
                }
                self.call(function, numbers)
            }
        }
    }

    /// Builds the shapes that [`Form`] documents.
    fn fold(&mut self, form: Form, variables: usize, range: Expr) -> Parsed {
        let variable = self.next_arg()?;
        let iter_var = variable.as_ident().unwrap_or_default().to_owned();
        let iter_var2 = if variables == 2 { Some(self.next_name()?) } else { None };
        let has_filter = matches!(form, Form::ExistsOne | Form::Filter) || self.args.len() == 2;
        let filter = if has_filter { Some(self.next_arg()?) } else { None };

        let mut step_args = vec![self.ident(ACCUMULATOR)?];
        let (accu_init, function, added) = match form {
            Form::All => (ExprKind::Literal(Literal::Bool(true)), operators::AND, self.next_arg()?),
            Form::Exists => {
                (ExprKind::Literal(Literal::Bool(false)), operators::OR, self.next_arg()?)
            }
            Form::ExistsOne => {
                (ExprKind::Literal(Literal::Int(0)), operators::ADD, self.literal(Literal::Int(1))?)
            }
            Form::TransformMap | Form::TransformMapEntry => {
                if form == Form::TransformMap {
                    step_args.push(self.ident(&iter_var)?);
                }
                (ExprKind::Map(Vec::new()), operators::MAP_INSERT, self.next_arg()?)
            }
            Form::Map | Form::Filter | Form::TransformList | Form::Bind => {
                let item = if form == Form::Filter { variable } else { self.next_arg()? };
                (ExprKind::List(Box::default()), operators::ADD, self.list(vec![item])?)
            }
        };
        step_args.push(added);
        let mut step = self.call(function, step_args)?;
        if let Some(filter) = filter {
            let unchanged = self.ident(ACCUMULATOR)?;
            step = self.call(operators::CONDITIONAL, [filter, step, unchanged])?;
        }

        let mut result = self.ident(ACCUMULATOR)?;
        if form == Form::ExistsOne {
            let one = self.literal(Literal::Int(1))?;
            result = self.call(operators::EQUALS, [result, one])?;
        }
        let (accu_init, condition) = (self.node(accu_init)?, self.loop_condition(form)?);
        let accu_var = ACCUMULATOR.to_owned();
        let fold = Comprehension {
            form,
            iter_var,
            iter_var2,
            range,
            accu_var,
            accu_init,
            condition,
            step,
            result,
        };
        self.node(ExprKind::Comprehension(Box::new(fold)))
    }

    fn loop_condition(&mut self, form: Form) -> Parsed {
        if !matches!(form, Form::All | Form::Exists) {
            return self.literal(Literal::Bool(true));
        }
        let mut undecided = self.ident(ACCUMULATOR)?;
        if form == Form::Exists {
            undecided = self.call(operators::NOT, [undecided])?;
        }
        self.call(operators::NOT_STRICTLY_FALSE, [undecided])
    }

    fn bind(&mut self, name: String, value: Expr, body: Expr) -> Parsed {
        let fold = Comprehension {
            form: Form::Bind,
            iter_var: "#unused".to_owned(),
            iter_var2: None,
            range: self.list(Vec::new())?,
            accu_init: value,
            condition: self.literal(Literal::Bool(false))?,
            step: self.ident(&name)?,
            accu_var: name,
            result: body,
        };
        self.node(ExprKind::Comprehension(Box::new(fold)))
    }

    fn next_arg(&mut self) -> Parsed {
        self.args.next().ok_or_else(|| {
            Box::new(Issue::new(self.place.start..self.place.end, "missing macro argument"))
        })
    }

    fn next_name(&mut self) -> Parsed<String> {
        Ok(self.next_arg()?.as_ident().unwrap_or_default().to_owned())
    }

    fn node(&mut self, kind: ExprKind) -> Parsed {
        self.builder.node(self.place, kind)
    }

    fn literal(&mut self, literal: Literal) -> Parsed {
        self.node(ExprKind::Literal(literal))
    }

    fn ident(&mut self, name: &str) -> Parsed {
        self.node(ExprKind::Ident(name.to_owned()))
    }

    fn list(&mut self, items: Vec<Expr>) -> Parsed {
        self.node(ExprKind::List(Box::new(List { items, optional_indices: Vec::new() })))
    }

    fn call(&mut self, function: &str, args: impl Into<Vec<Expr>>) -> Parsed {
        self.builder.call(self.place, function, None, args.into())
    }

    fn member_call(&mut self, target: Expr, function: &str, args: Vec<Expr>) -> Parsed {
        self.builder.call(self.place, function, Some(target), args)
    }
}
