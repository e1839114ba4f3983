//! Reading an expression as a formula: which fields it needs, and under what conditions.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use kcel_openapi::CelType;
use kcel_parser::{Ast, Call, Comprehension, Expr, ExprKind, Form, Literal, operators as op};
use kcel_value::{Type, escape};

use super::fields::{FieldId, Fields, NEW};
use super::logic::{Fact, Joint, Term};

/// An expression is not read if it is deeper, or looks at places more often.
const MAX_DEPTH: usize = 64;
const MAX_USES: usize = 10_000;

/// What an expression does with the object.
#[derive(Default)]
pub(super) struct Traits {
    /// The fields that it selects with no regard to their being absent.
    pub reads: Vec<(FieldId, Range<usize>)>,
    /// The fields that it names and that rules cannot see.
    pub hidden: Vec<(FieldId, Range<usize>)>,
    /// The places that it compares with their old selves, and the facts that they are equal.
    pub frozen: Vec<(FieldId, Fact)>,
    pub named: BTreeSet<FieldId>,
    /// The places whose whole value it uses.
    pub consumed: BTreeSet<FieldId>,
}

/// What is known of a value.
#[derive(Clone, Default)]
pub(super) struct Known {
    pub place: Option<FieldId>,
    pub ty: Option<Arc<CelType>>,
    /// For an optional: that it has a value.
    pub has_value: Option<Term>,
    /// For a list that was computed: that it has an item, and the item.
    pub member: Option<Rc<(Term, Known)>>,
}

/// One of a rule set's `variables`. What it reads without a guard is not followed.
#[derive(Default)]
pub(super) struct Variable {
    known: Known,
    /// If it is a condition.
    term: Option<Term>,
    /// The places that it depends on, and those that it names.
    uses: BTreeSet<FieldId>,
    named: BTreeSet<FieldId>,
}

pub(super) type Variables = HashMap<String, Rc<Variable>>;

impl Variable {
    pub fn depending_on(fields: impl IntoIterator<Item = FieldId>) -> Self {
        Self { uses: fields.into_iter().collect(), ..Self::default() }
    }
}

/// What an expression sees.
pub(super) struct Scope<'v> {
    pub own: Known,
    pub old: Known,
    pub variables: &'v Variables,
}

struct Reader<'r, 's> {
    declared: &'r Variables,
    ast: &'r Ast,
    fields: &'r mut Fields<'s>,
    own: FieldId,
    /// Each with the part of `uses` that a computed value came from.
    variables: Vec<(&'r str, Known, Range<usize>)>,
    /// What must not fail for the innermost condition to have a value.
    needs: Vec<Term>,
    /// The places that the expression has looked at so far.
    uses: Vec<FieldId>,
    depth: usize,
    is_too_involved: bool,
    traits: Traits,
}

/// The formula of an expression, unless it is too involved. One that is not a condition is true
/// whenever it has a value.
pub(super) fn read(ast: &Ast, scope: Scope<'_>, fields: &mut Fields<'_>) -> Option<(Term, Traits)> {
    let mut reader = Reader::new(ast, scope, fields)?;
    let term = reader.condition(&ast.root);
    (!reader.is_too_involved).then_some((term, reader.traits))
}

pub(super) fn read_variable(
    ast: &Ast,
    scope: Scope<'_>,
    fields: &mut Fields<'_>,
) -> Option<Variable> {
    let mut reader = Reader::new(ast, scope, fields)?;
    let is_condition =
        is_condition(&ast.root) || reader.declared(&ast.root).is_some_and(|it| it.term.is_some());
    let (known, term) = match is_condition {
        true => (Known::default(), Some(Term::Excused(reader.condition(&ast.root).into()))),
        false => (Known { member: None, ..reader.value(&ast.root) }, None),
    };
    let (uses, named) = (reader.uses.into_iter().collect(), reader.traits.named);
    (!reader.is_too_involved).then_some(Variable { known, term, uses, named })
}

impl<'r, 's> Reader<'r, 's> {
    fn new(ast: &'r Ast, scope: Scope<'r>, fields: &'r mut Fields<'s>) -> Option<Self> {
        Some(Self {
            declared: scope.variables,
            ast,
            fields,
            own: scope.own.place?,
            variables: vec![("self", scope.own, 0..0), ("oldSelf", scope.old, 0..0)],
            needs: Vec::new(),
            uses: Vec::new(),
            depth: 0,
            is_too_involved: false,
            traits: Traits::default(),
        })
    }

    /// For `variables.NAME`.
    fn declared(&mut self, expr: &Expr) -> Option<&'r Variable> {
        let ExprKind::Select(select) = &expr.kind else { return None };
        let is_meant = !select.test_only && select.operand.as_ident() == Some("variables");
        let variable = self.declared.get(&*select.field).filter(|_| is_meant)?;
        self.traits.named.extend(&variable.named);
        if variable.known.place.is_none() {
            self.uses.extend(&variable.uses);
            self.traits.consumed.extend(&variable.uses);
            self.is_too_involved |= self.uses.len() > MAX_USES;
        }
        Some(variable)
    }

    /// The term that `read` gives, after all that it needs.
    fn guarded(&mut self, read: impl FnOnce(&mut Self) -> Term) -> Term {
        let start = self.needs.len();
        let term = read(self);
        if self.needs.len() == start {
            term
        } else {
            Term::joined(Joint::InTurn, self.needs.drain(start..).chain([term]))
        }
    }

    fn deeper<T>(&mut self, fallback: T, read: impl FnOnce(&mut Self) -> T) -> T {
        self.is_too_involved |= self.depth == MAX_DEPTH;
        if self.is_too_involved {
            return fallback;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn condition(&mut self, expr: &'r Expr) -> Term {
        self.deeper(Term::TRUE, |this| {
            this.guarded(|this| {
                let start = this.uses.len();
                this.logic(expr).unwrap_or_else(|| {
                    let known = this.value(expr);
                    match known.place.filter(|_| known.has_value.is_none()) {
                        Some(place) => this.fields.equals(place, &Literal::Bool(true)),
                        None => Term::Fact(this.opaque(expr, start)),
                    }
                })
            })
        })
    }

    fn opaque(&mut self, expr: &Expr, first_use: usize) -> Fact {
        self.fields.opaque(self.own, self.ast.print(expr), &self.uses[first_use..])
    }

    /// `None` for an expression whose form does not show it to be a condition.
    fn logic(&mut self, expr: &'r Expr) -> Option<Term> {
        if !is_condition(expr) {
            return self.declared(expr)?.term.clone();
        }
        let start = self.uses.len();
        let term = match &expr.kind {
            ExprKind::Literal(literal) => Some(Term::Constant(*literal == Literal::Bool(true))),
            ExprKind::Select(test) => {
                let operand = self.value(&test.operand);
                self.select(operand, &test.field, expr, true).has_value
            }
            ExprKind::Comprehension(fold) => Some(self.quantifier(expr, fold)),
            ExprKind::Call(call) => self.operator(expr, call),
            _ => None,
        };
        Some(term.unwrap_or_else(|| Term::Fact(self.opaque(expr, start))))
    }

    fn operator(&mut self, expr: &'r Expr, call: &'r Call) -> Option<Term> {
        let mut conditions =
            |joint| Term::joined(joint, call.args.iter().map(|arg| self.condition(arg)));
        match (call.function.as_str(), call.args.as_slice()) {
            (op::AND, _) => Some(conditions(Joint::All)),
            (op::OR, _) => Some(conditions(Joint::Any)),
            (op::NOT, _) => Some(conditions(Joint::All).negated()),
            (op::EQUALS, [left, right]) => self.equality(left, right),
            (op::NOT_EQUALS, [left, right]) => self.equality(left, right).map(Term::negated),
            (op::CONDITIONAL, [test, then, otherwise]) => Some(Term::choice(
                self.condition(test),
                self.condition(then),
                self.condition(otherwise),
            )),
            (op::IN, [item, collection]) => self.membership(expr, item, collection),
            ("orValue", [fallback]) => {
                let known = self.value(call.target.as_ref()?);
                let (fallback, value) = (
                    self.condition(fallback),
                    self.fields.equals(known.place?, &Literal::Bool(true)),
                );
                Some(Term::choice(known.has_value?, value, fallback))
            }
            _ => self.value(call.target.as_ref()?).has_value,
        }
    }

    fn equality(&mut self, left: &'r Expr, right: &'r Expr) -> Option<Term> {
        if is_condition(left) || is_condition(right) {
            return Some(Term::joined(Joint::Same, [self.condition(left), self.condition(right)]));
        }
        let [one, other] = [left, right].map(|side| {
            let known = self.consume(side);
            known.place.filter(|_| known.has_value.is_none())
        });
        match (one, other) {
            (Some(one), Some(other)) if one == other => Some(Term::TRUE),
            (Some(one), Some(other)) => {
                let new = self.fields.correlated(one, NEW);
                (new == self.fields.correlated(other, NEW)).then(|| {
                    let fact = self.fields.opaque(new, "self == oldSelf".into(), &[one, other]);
                    self.traits.frozen.push((new, fact));
                    Term::Fact(fact)
                })
            }
            _ => {
                Some(self.fields.equals(one.or(other)?, left.as_literal().or(right.as_literal())?))
            }
        }
    }

    fn membership(&mut self, expr: &'r Expr, item: &'r Expr, collection: &'r Expr) -> Option<Term> {
        let own = self.consume(item);
        if let Some(key) = item.as_str() {
            let known = self.value(collection);
            if is_map(&known) {
                return self.select(known, key, expr, true).has_value;
            }
            self.note_use(&known);
            return None;
        }
        self.consume(collection);
        let listed: Option<Vec<_>> =
            collection.as_list()?.items.iter().map(Expr::as_literal).collect();
        let place = own.place.filter(|_| own.has_value.is_none())?;
        Some(Term::joined(
            Joint::Any,
            listed?.into_iter().map(|literal| self.fields.equals(place, literal)),
        ))
    }

    fn quantifier(&mut self, expr: &Expr, fold: &'r Comprehension) -> Term {
        let start = self.uses.len();
        self.in_loop(fold, |this, has_item, item| {
            let written = fold.body().test;
            let test = written.map_or(Term::TRUE, |test| this.condition(test));
            let term = Term::choice(has_item, test, Term::Constant(fold.form == Form::All));
            // `names.all(name, name in map)` guards keys that we cannot tell.
            let seeks =
                |test: &Expr| matches!(&test.kind, ExprKind::Call(call) if call.function == op::IN);
            match item.place.is_none() && written.is_some_and(seeks) {
                true => Term::joined(Joint::InTurn, [term, Term::Fact(this.opaque(expr, start))]),
                false => term,
            }
        })
    }

    /// Runs `read` with the loop's variables bound, on the fact that there is an item and the item.
    fn in_loop<T>(
        &mut self,
        fold: &'r Comprehension,
        read: impl FnOnce(&mut Self, Term, Known) -> T,
    ) -> T {
        let start = self.uses.len();
        let range = self.value(&fold.range);
        let (has_item, element) = match self.element(&range) {
            Some(member) => member,
            None => (Term::Fact(self.opaque(&fold.range, start)), Known::default()),
        };
        let over_keys = fold.iter_var2.is_none() && is_map(&range);
        // A loop over a map can find out which keys it has: its variable depends on the whole.
        if is_map(&range) {
            self.note_use(&range);
        }
        let item = if over_keys { Known::default() } else { element };
        let outer = self.variables.len();
        let sources = start..self.uses.len();
        self.variables.push((&fold.iter_var, Known::default(), sources.clone()));
        self.variables.push((
            fold.iter_var2.as_ref().unwrap_or(&fold.iter_var),
            item.clone(),
            sources,
        ));
        let result = read(self, has_item, item);
        self.variables.truncate(outer);
        result
    }

    fn element(&mut self, collection: &Known) -> Option<(Term, Known)> {
        if let Some(member) = &collection.member {
            return Some((**member).clone());
        }
        let place = self.fields.child(collection.place?, None);
        let ty = collection.ty.as_ref().and_then(|ty| ty.element.clone());
        Some((self.fields.is_present(place), Known { place: Some(place), ty, ..Known::default() }))
    }

    fn consume(&mut self, expr: &'r Expr) -> Known {
        let known = self.value(expr);
        self.note_use(&known);
        known
    }

    fn note_use(&mut self, known: &Known) {
        self.uses.extend(known.place);
        self.traits.consumed.extend(known.place);
    }

    fn value(&mut self, expr: &'r Expr) -> Known {
        self.deeper(Known::default(), |this| {
            if is_condition(expr) {
                let term = this.condition(expr);
                this.needs.push(term);
                return Known::default();
            } else if let Some(variable) = this.declared(expr) {
                return variable.known.clone();
            }
            match &expr.kind {
                ExprKind::Ident(name) => {
                    let variable = this.variables.iter().rev().find(|(known, ..)| known == name);
                    let (_, known, sources) = variable.cloned().unwrap_or_default();
                    if known.place.is_none() {
                        let distinct = BTreeSet::from_iter(this.uses[sources].iter().copied());
                        this.uses.extend(distinct);
                        this.is_too_involved |= this.uses.len() > MAX_USES;
                    }
                    known
                }
                ExprKind::Select(select) => {
                    let operand = this.value(&select.operand);
                    this.select(operand, &select.field, expr, false)
                }
                ExprKind::Call(call) => this.call(expr, call),
                ExprKind::Comprehension(fold) => this.transformation(fold),
                _ => {
                    expr.for_each_child(|child| _ = this.consume(child));
                    Known::default()
                }
            }
        })
    }

    /// A selection from an optional is optional too.
    fn select(&mut self, operand: Known, field: &str, expr: &Expr, is_optional: bool) -> Known {
        let (Some(parent), Some(ty)) = (operand.place, &operand.ty) else {
            self.note_use(&operand);
            return Known::default();
        };
        let (name, ty) = match &ty.ty {
            Type::Map(_) => (field.into(), ty.element.clone()),
            Type::Object(_) => {
                let name = escape::unescape(field).unwrap_or(field.into());
                let ty =
                    escape::escape(&name).and_then(|escaped| ty.fields.get(&*escaped).cloned());
                (name, ty)
            }
            _ => return Known::default(),
        };
        let (place, span) = (self.fields.child(parent, Some(&name)), self.ast.spans.span(expr.id));
        self.traits.named.insert(place);
        let mut has_value = None;
        if ty.is_none() {
            self.traits.hidden.push((place, span));
        } else if is_optional || operand.has_value.is_some() {
            self.uses.push(place);
            let present = self.fields.is_present(place);
            has_value =
                Some(Term::joined(Joint::All, operand.has_value.into_iter().chain([present])));
        } else if let Some(presence) = self.fields[place].presence {
            self.needs.push(Term::Read { presence, read: self.traits.reads.len() });
            self.traits.reads.push((place, span));
        }
        Known { place: Some(place), ty, has_value, member: None }
    }

    fn call(&mut self, expr: &'r Expr, call: &'r Call) -> Known {
        let operands: Vec<&'r Expr> = call.operands().collect();
        match (call.function.as_str(), operands.as_slice()) {
            ("dyn", [operand]) => self.value(operand),
            ("value", [optional]) => Known { has_value: None, ..self.value(optional) },
            (name @ (op::INDEX | op::OPTIONAL_INDEX | op::OPTIONAL_SELECT), [operand, key]) => {
                let (operand, is_optional) = (self.value(operand), name != op::INDEX);
                if let Some(key) = key.as_str() {
                    return self.select(operand, key, expr, is_optional);
                }
                self.consume(key);
                match self.element(&operand).filter(|_| !is_optional && operand.has_value.is_none())
                {
                    Some((_, element)) => element,
                    None => {
                        self.note_use(&operand);
                        Known::default()
                    }
                }
            }
            (op::CONDITIONAL, [test, then, otherwise]) => {
                let test = self.condition(test);
                let [then, otherwise] = [then, otherwise].map(|branch| self.needs_of(branch).0);
                self.needs.push(Term::choice(test, then, otherwise));
                Known::default()
            }
            ("or" | "orValue", [optional, fallback]) => {
                let has_value = self.consume(optional).has_value.unwrap_or(Term::TRUE);
                let needs = self.needs_of(fallback).0;
                self.needs.push(Term::choice(has_value, Term::TRUE, needs));
                Known::default()
            }
            ("size", [operand]) => {
                // The length of a list tells nothing of its items' fields.
                let known = self.value(operand);
                if is_map(&known) {
                    self.note_use(&known);
                }
                Known::default()
            }
            _ => {
                operands.into_iter().for_each(|operand| _ = self.consume(operand));
                Known::default()
            }
        }
    }

    /// What an expression needs if it is evaluated at all, and its value.
    fn needs_of(&mut self, expr: &'r Expr) -> (Term, Known) {
        let mut known = Known::default();
        let needs = self.guarded(|this| {
            known = this.consume(expr);
            Term::TRUE
        });
        (needs, known)
    }

    fn transformation(&mut self, fold: &'r Comprehension) -> Known {
        if fold.form == Form::Bind {
            // The bound value is computed only if it is used.
            let start = self.uses.len();
            let bound = self.needs_of(&fold.accu_init).1;
            self.variables.push((&fold.accu_var, bound, start..self.uses.len()));
            let result = self.value(&fold.result);
            self.variables.pop();
            return result;
        }
        self.in_loop(fold, |this, has_item, item| {
            let body = fold.body();
            let test = body.test.map_or(Term::TRUE, |test| this.condition(test));
            let is_kept = Term::choice(has_item, test, Term::Constant(false));
            let (needs, item) = match body.value.filter(|_| fold.form != Form::Filter) {
                Some(value) => this.needs_of(value),
                None => (Term::TRUE, item),
            };
            this.needs.push(Term::choice(is_kept.clone(), needs, Term::TRUE));
            let is_list = matches!(fold.form, Form::Filter | Form::Map | Form::TransformList);
            Known { member: is_list.then(|| Rc::new((is_kept, item))), ..Known::default() }
        })
    }
}

fn is_map(known: &Known) -> bool {
    known.ty.as_ref().is_some_and(|ty| matches!(ty.ty, Type::Map(_)))
}

/// Whether it is a condition whose parts we follow.
fn is_condition(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(literal) => matches!(literal, Literal::Bool(_)),
        ExprKind::Select(select) => select.test_only,
        ExprKind::Comprehension(fold) => {
            matches!(fold.form, Form::All | Form::Exists | Form::ExistsOne)
        }
        ExprKind::Call(call) => match call.function.as_str() {
            op::AND | op::OR | op::NOT | op::EQUALS | op::NOT_EQUALS | op::IN | "hasValue" => true,
            op::CONDITIONAL => call.args.iter().skip(1).any(is_condition),
            "orValue" => call.args.iter().any(is_condition),
            _ => false,
        },
        _ => false,
    }
}
