//! Type checking: cel-go's rules and its words.

mod aggregate;
mod call;
pub(crate) mod help;
mod validate;

use std::ops::Range;

use kcel_parser::{
    Ast, Comprehension, Expr, ExprId, ExprKind, Issue, Issues, Literal, MapEntry, Message, Spans,
    Syntax,
};
use kcel_value::{ObjectType, Type};

use crate::inference::{Inference, MAX_TYPE_STEPS};
use crate::types::{field_type, loop_variables, unwrap_optional, with_fields};
use crate::{Checked, Declarations, SignatureIndex};

/// Resolves the names in `ast`, and gives each node a type and each call its overloads.
pub fn check(ast: Ast, declarations: &Declarations) -> Result<Checked, Issues> {
    let (checked, mut issues) = infer(ast, declarations);
    if issues.is_empty() {
        validate::validate(&checked, declarations, &mut issues);
    }
    if issues.is_empty() { Ok(checked) } else { Err(issues) }
}

/// Types all that it can. The rest has the type [`Type::Error`].
pub(crate) fn infer(mut ast: Ast, declarations: &Declarations) -> (Checked, Issues) {
    let nodes = ast.spans.id_count();
    let mut checker = Checker {
        declarations,
        spans: &ast.spans,
        locals: Vec::new(),
        bound: Vec::new(),
        inference: Inference::new(declarations.options),
        types: vec![Type::Dyn; nodes],
        candidate_ranges: vec![0..0; nodes],
        candidates: Vec::new(),
        issues: Issues::new(ast.source.clone()),
        unavailable_calls: 0,
    };
    checker.expr(&mut ast.root);
    let Checker { mut inference, mut types, candidate_ranges, candidates, mut issues, .. } =
        checker;
    for ty in &mut types {
        *ty = inference.finish(ty);
    }
    if inference.overflowed {
        let message = format!("expression type size exceeds limit: {MAX_TYPE_STEPS}");
        issues = Issues::single(
            ast.source.clone(),
            Issue { anchor: None, ..ast.spans.issue(ast.root.id, message) },
        );
    }
    (
        Checked {
            ast,
            types,
            candidate_ranges,
            candidates,
            shared: declarations.shared.clone(),
            options: declarations.options,
        },
        issues,
    )
}

struct Checker<'a> {
    declarations: &'a Declarations,
    spans: &'a Spans,
    /// The variables of the enclosing comprehensions, innermost last.
    locals: Vec<(String, Type)>,
    /// The indices of those that `cel.bind` made.
    bound: Vec<usize>,
    inference: Inference,
    types: Vec<Type>,
    candidate_ranges: Vec<Range<usize>>,
    candidates: Vec<SignatureIndex>,
    issues: Issues,
    /// How many enclosing calls are of something unavailable. Names in them are undeclared for that
    /// reason (`math` in `math.ceil`, `x` in `sortBy(x, x)`), so no other is suggested.
    unavailable_calls: usize,
}

impl Checker<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        let id = expr.id;
        self.types[id.index()] = match self.declared_name(expr) {
            Some(ty) => ty,
            None => self.compute_type(id, &mut expr.kind),
        };
    }

    fn compute_type(&mut self, id: ExprId, kind: &mut ExprKind) -> Type {
        match kind {
            ExprKind::Literal(literal) => literal_type(literal),
            ExprKind::Ident(name) => self.undeclared_variable(id, name),
            ExprKind::Select(select) => {
                self.expr(&mut select.operand);
                let field = self.select(id, &select.operand, &select.field, false);
                if select.test_only { Type::Bool } else { field }
            }
            ExprKind::Call(call) => self.call(id, call),
            ExprKind::List(list) => self.list(list),
            ExprKind::Map(entries) => self.map(entries),
            ExprKind::Comprehension(fold) => self.comprehension(id, fold),
            ExprKind::Message(message) => self.message(id, message),
        }
    }

    /// If `expr` spells a variable or a constant, makes it an `Ident` with the full name.
    fn declared_name(&self, expr: &mut Expr) -> Option<Type> {
        if let Some(local) = self.shadowing_local(expr) {
            return expr.as_ident().map(|_| local.clone());
        }
        let qualified;
        let name = match &expr.kind {
            ExprKind::Ident(name) => name,
            ExprKind::Select(_) if self.declarations.may_qualify(first_name(expr)?) => {
                qualified = expr.qualified_name()?;
                &qualified
            }
            _ => return None,
        };
        let (renamed, ty) = self.declarations.resolve(name, |full_name| {
            let ty = self.lookup(full_name)?.clone();
            Some(((expr.as_ident() != Some(full_name)).then(|| full_name.to_owned()), ty))
        })?;
        if let Some(full_name) = renamed {
            expr.kind = ExprKind::Ident(full_name);
        }
        Some(ty)
    }

    /// The type of the local that starts the dotted name `expr`, if it hides longer declarations.
    fn shadowing_local(&self, expr: &Expr) -> Option<&Type> {
        let first = first_name(expr)?;
        let index = self.locals.iter().rposition(|(local, _)| local == first)?;
        let shadows =
            self.declarations.options.macro_variables_shadow || self.bound.contains(&index);
        shadows.then(|| &self.locals[index].1)
    }

    fn lookup(&self, name: &str) -> Option<&Type> {
        let local = self.locals.iter().rev().find(|(local, _)| local == name).map(|(_, ty)| ty);
        local
            .or_else(|| self.declarations.variable(name))
            .or_else(|| self.declarations.constant(name))
    }

    fn undeclared_variable(&mut self, id: ExprId, name: &str) -> Type {
        let (declarations, locals, explained) =
            (self.declarations, &self.locals, self.unavailable_calls > 0);
        self.issues.push_with(|| Issue {
            help: if explained {
                None
            } else {
                help::undeclared_variable(declarations, locals, name)
            },
            ..self.spans.issue(id, undeclared(declarations, name))
        });
        Type::Error
    }

    /// The type of `operand.field`, or of `operand.?field`. The operand has been checked.
    fn select(&mut self, id: ExprId, operand: &Expr, field: &str, optional: bool) -> Type {
        let operand_type = self.resolved_type(operand);
        let target = unwrap_optional(&operand_type);
        let declarations = self.declarations;
        let has_no_fields = || help::not_selectable(declarations, target, field);
        let selected = match target {
            Type::Map(entry) => entry.1.clone(),
            Type::Object(object)
                if declarations.options.needs_escaped_fields
                    && object.fields.get(field).is_none()
                    && field_type(object, field).is_some() =>
            {
                let help = format!(
                    "Write `__{field}__`: new rules may leave the underscores out from Kubernetes 1.32."
                );
                self.report(id, || (format!("undefined field '{field}'"), Some(help)))
            }
            Type::Object(object) => {
                field_type(object, field).map(with_fields).unwrap_or_else(|| {
                    self.report(id, || {
                        (format!("undefined field '{field}'"), help::undefined_field(object, field))
                    })
                })
            }
            Type::Dyn | Type::Any | Type::Error | Type::Var(_) | Type::Param(_) => {
                self.inference.unify(&Type::Dyn, target);
                Type::Dyn
            }
            // Kubernetes declares its own types with cel.ObjectType, and then registers no such object.
            Type::Opaque(name) if name.starts_with("kubernetes.") => self.report(id, || {
                (format!("unexpected failed resolution of '{name}'"), has_no_fields())
            }),
            _ => {
                self.report(id, || {
                    (format!("type '{target}' does not support field selection"), has_no_fields())
                });
                Type::Dyn
            }
        };
        if optional || matches!(operand_type, Type::Optional(_)) {
            Type::optional(selected)
        } else {
            selected
        }
    }

    fn comprehension(&mut self, id: ExprId, fold: &mut Comprehension) -> Type {
        self.expr(&mut fold.range);
        self.expr(&mut fold.accu_init);
        let outer = self.locals.len();
        self.declare_loop_variables(fold);
        if self.spans.expanded_macro(id).is_some_and(|definition| definition.syntax == Syntax::BIND)
        {
            self.bound.push(outer);
        }
        self.expr(&mut fold.condition);
        self.expr(&mut fold.step);
        self.expect_same_type(&fold.accu_init, &fold.step);
        self.locals.truncate(outer + 1);
        self.expr(&mut fold.result);
        self.locals.truncate(outer);
        self.bound.pop_if(|index| *index == outer);
        self.resolved_type(&fold.result)
    }

    fn declare_loop_variables(&mut self, fold: &Comprehension) {
        let range = self.resolved_type(&fold.range);
        if let Type::Var(_) = range {
            self.inference.unify(&Type::Dyn, &range);
        }
        let (first, second) =
            loop_variables(&range, fold.iter_var2.is_some()).unwrap_or_else(|| {
                let rule = "cannot be range of a comprehension (must be list, map, or dynamic)";
                self.report(fold.range.id, || {
                    (format!("expression of type '{range}' {rule}"), help::not_a_range(&range))
                });
                (Type::Error, Type::Error)
            });
        self.locals.push((fold.accu_var.clone(), self.type_of(&fold.accu_init)));
        self.locals.push((fold.iter_var.clone(), first));
        self.locals.extend(fold.iter_var2.clone().map(|name| (name, second)));
    }

    fn expect_same_type(&mut self, model: &Expr, expr: &Expr) {
        let (expected, found) = (self.type_of(model), self.type_of(expr));
        if !self.inference.unify(&expected, &found) {
            self.report(expr.id, || (mismatch(&expected, &found), None));
        }
    }

    fn message(&mut self, id: ExprId, message: &mut Message) -> Type {
        let declarations = self.declarations;
        if let Some(object) = declarations.named_type(&message.name) {
            message.fields.iter_mut().for_each(|field| self.initialiser(&object, field));
            let unwrapped = object.message.as_ref().and_then(|message| message.unwrapped());
            return unwrapped.unwrap_or(Type::Object(object));
        }
        let declared = declarations.resolve(&message.name, |name| self.lookup(name).cloned());
        let text = match declared {
            None => undeclared(declarations, &message.name),
            Some(Type::Type(named)) => {
                let named = named.map_or_else(|| "type".to_owned(), |named| bare_name(&named));
                format!("'{named}' is not a message type")
            }
            Some(other) => format!("'{}' is not a type", bare_name(&other)),
        };
        let help = "only a message type can be built by name; a map is written {'key': value}";
        self.report(id, || (text, Some(help.to_owned())))
    }

    fn initialiser(&mut self, object: &ObjectType, entry: &mut MapEntry) {
        self.expr(&mut entry.key);
        self.expr(&mut entry.value);
        let name = entry.key.as_str().unwrap_or_default();
        let found = self.element_type(&entry.value, entry.optional);
        let Some(wanted) = field_type(object, name).cloned() else {
            self.report(entry.key.id, || {
                (format!("undefined field '{name}'"), help::undefined_field(object, name))
            });
            return;
        };
        if !self.inference.unify(&wanted, &found) {
            let text = format!(
                "expected type of field '{name}' is '{wanted}' but provided type is '{found}'"
            );
            self.report(entry.key.id, || (text, None));
        }
    }

    fn type_of(&self, expr: &Expr) -> Type {
        self.types[expr.id.index()].clone()
    }

    fn resolved_type(&mut self, expr: &Expr) -> Type {
        self.inference.resolve(&self.types[expr.id.index()])
    }

    /// Reports a message and its help, and gives the type of a node that has an error.
    fn report(&mut self, id: ExprId, describe: impl FnOnce() -> (String, Option<String>)) -> Type {
        self.issues.push_with(|| {
            let (message, help) = describe();
            Issue { help, ..self.spans.issue(id, message) }
        });
        Type::Error
    }
}

fn literal_type(literal: &Literal) -> Type {
    match literal {
        Literal::Null => Type::Null,
        Literal::Bool(_) => Type::Bool,
        Literal::Int(_) => Type::Int,
        Literal::Uint(_) => Type::Uint,
        Literal::Double(_) => Type::Double,
        Literal::String(_) => Type::String,
        Literal::Bytes(_) => Type::Bytes,
    }
}

/// The `a` of `a.b.c`.
fn first_name(mut expr: &Expr) -> Option<&str> {
    while let Some(select) = expr.as_select() {
        expr = &select.operand;
    }
    expr.as_ident()
}

/// A type's name without its arguments.
fn bare_name(ty: &Type) -> String {
    ty.to_string().split('(').next().unwrap_or_default().to_owned()
}

fn undeclared(declarations: &Declarations, name: &str) -> String {
    match declarations.container() {
        "" if declarations.options.omits_empty_container => {
            format!("undeclared reference to '{name}'")
        }
        container => format!("undeclared reference to '{name}' (in container '{container}')"),
    }
}

fn mismatch(expected: &Type, found: &Type) -> String {
    format!("expected type '{expected}' but found '{found}'")
}
