//! Planning names, and chains of fields and indexes.

use kcel_parser::operators::{CONDITIONAL, INDEX, OPTIONAL_INDEX, OPTIONAL_SELECT};
use kcel_parser::{Expr, ExprKind};
use kcel_value::Type;

use super::scope::Local;
use super::{Form, Plan, Planned, Planner, Tree};
use crate::InterpreterVersion;
use crate::graph::Check;
use crate::node::selection::{
    Ending, Field, Has, Key, Path, Qualifier, Rewrapped, Selection, invalid_key,
};
use crate::node::{Operand, Test, Unresolved};

/// cel-go charges one for evaluating a chain, on top of its steps, but nothing when the chain is a
/// branch of `?:` or an index: those it only resolves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Evaluated,
    Resolved,
}

enum Link<'t> {
    Field(&'t str),
    Index { key: &'t Expr, optional: bool },
}

/// The operand and the last link of a chain.
fn unlink(expr: &Expr) -> Option<(&Expr, Link<'_>)> {
    match &expr.kind {
        ExprKind::Select(select) => Some((&select.operand, Link::Field(&select.field))),
        ExprKind::Call(call) => match (call.function.as_str(), &call.args[..]) {
            (INDEX, [operand, key]) => Some((operand, Link::Index { key, optional: false })),
            (OPTIONAL_INDEX | OPTIONAL_SELECT, [operand, key]) => {
                Some((operand, Link::Index { key, optional: true }))
            }
            _ => None,
        },
        _ => None,
    }
}

fn is_presence_test(expr: &Expr) -> bool {
    expr.as_select().is_some_and(|select| select.test_only)
}

pub fn is_selection(expr: &Expr) -> bool {
    expr.as_ident().is_some() || unlink(expr).is_some()
}

impl<'t> Planner<'t> {
    /// Plans a branch of `?:` or an index.
    pub(super) fn resolved(&mut self, expr: &'t Expr) -> Plan {
        if !is_selection(expr) {
            return self.plan(expr);
        }
        self.depth += 1;
        let planned = self.selection(expr, Use::Resolved);
        self.depth -= 1;
        planned.map(|planned| self.traced(expr, planned))
    }

    /// Leaves alone what cannot be harmed, and what is only `dyn`, so that plain reads stay plain.
    pub(super) fn rewrapped(&self, expr: &Expr, operand: Operand) -> Operand {
        let Tree::Checked(checked) = self.tree else { return operand };
        let Type::Optional(held) = checked.type_of(expr) else { return operand };
        match **held {
            _ if self.environment.interpreter >= InterpreterVersion::V0_29 => operand,
            Type::Dyn | Type::Opaque(_) | Type::Optional(_) | Type::Type(_) => {
                Operand::node(Rewrapped(operand))
            }
            _ => operand,
        }
    }

    pub(super) fn selection(&mut self, expr: &'t Expr, used: Use) -> Plan {
        let mut links = Vec::new();
        let mut base = expr;
        let named = loop {
            if let Some(named) = self.name(base)? {
                break Some(named);
            }
            match unlink(base) {
                Some((operand, link))
                    if links.is_empty()
                        || !(is_presence_test(base) || self.is_optional_field(base)) =>
                {
                    links.push(link);
                    base = operand;
                }
                _ => break None,
            }
        };
        let root = match named {
            Some(named) if links.is_empty() && named.literal => return Ok(named),
            Some(named) => named,
            None => {
                self.note_branches(base);
                self.plan(base)?
            }
        };
        let mut steps = Vec::with_capacity(links.len());
        for link in links.into_iter().rev() {
            steps.push(self.step(link)?);
        }
        Ok(self.chain(expr, base, root, steps, used))
    }

    /// If `base` is a `?:`, notes the branches that the steps after it go on from.
    fn note_branches(&mut self, base: &'t Expr) {
        let branches = |expr: &'t Expr| {
            let conditional = expr.as_call().filter(|call| call.function == CONDITIONAL);
            conditional.into_iter().flat_map(|call| call.args.iter().skip(1))
        };
        let mut pending: Vec<_> = branches(base).collect();
        while let Some(branch) = pending.pop() {
            self.continued.insert(branch.id);
            pending.extend(branches(branch));
        }
    }

    fn chain(
        &self,
        expr: &Expr,
        base: &Expr,
        root: Planned,
        steps: Vec<Qualifier>,
        used: Use,
    ) -> Planned {
        let ending = match (is_presence_test(expr), used) {
            _ if self.is_optional_field(expr) => Ending::OptionalField,
            (false, Use::Resolved) if self.continued.contains(&expr.id) => Ending::Continued,
            (false, _) => Ending::Value,
            (true, Use::Evaluated) => Ending::Presence,
            (true, Use::Resolved) if self.is_never_optional(base, &steps) => Ending::Presence,
            (true, Use::Resolved) => Ending::BarePresence,
        };
        let mut cost = root.cost + steps.iter().map(Qualifier::cost).sum::<u64>();
        if used == Use::Evaluated {
            // Steps after `?:` join its branches, so that chain is never charged for; yet `has`
            // takes one off whatever the chain, until cel-go 0.33.
            let is_conditional = base.as_call().is_some_and(|call| call.function == CONDITIONAL);
            let is_spared =
                is_conditional && self.environment.interpreter >= InterpreterVersion::V0_33;
            cost = cost + u64::from(!is_conditional)
                - u64::from(ending == Ending::Presence && !is_spared);
        }
        let is_plain = |step: &Qualifier| !step.optional && matches!(step.key, Key::Field(_));
        let fuses = self.optimises()
            && base.as_call().is_none()
            && matches!(ending, Ending::Value | Ending::Presence);
        let form = self.form_of_chain(base, &root, &steps, ending);
        let planned = match root.operand() {
            root if steps.is_empty() => Planned::new(self.rewrapped(expr, root), cost),
            Operand::Path(variable)
                if fuses && variable.fields.is_empty() && steps.iter().all(is_plain) =>
            {
                let fields = steps.into_iter().filter_map(|step| match step.key {
                    Key::Field(field) => Some(field),
                    Key::Computed(..) => None,
                });
                let path = Path { fields: fields.collect(), ..variable };
                match ending {
                    Ending::Value => Planned::new(Operand::Path(path), cost),
                    _ => Planned::test(Test::Has(Has { path, negated: false }), cost),
                }
            }
            root => {
                Planned::new(Operand::node(Selection { root, steps: steps.into(), ending }), cost)
            }
        };
        planned.with_form(form)
    }

    fn form_of_chain(
        &self,
        base: &Expr,
        root: &Planned,
        steps: &[Qualifier],
        ending: Ending,
    ) -> Option<Form> {
        let Test::Operand(Operand::Path(variable)) = &root.test else { return None };
        if !self.is_speculative || base.as_ident().is_none() {
            return None;
        }
        let source = Form::of_chain(variable.slot, steps)?;
        Some(match ending {
            Ending::Value | Ending::Continued => Form::Value(source),
            Ending::Presence | Ending::BarePresence => Form::test(source, Check::Present),
            Ending::OptionalField => return None,
        })
    }

    fn is_optional_field(&self, expr: &Expr) -> bool {
        let (Tree::Checked(checked), Some(select)) = (self.tree, expr.as_select()) else {
            return false;
        };
        let types = (checked.type_of(&select.operand), checked.type_of(expr));
        self.environment.has_optional_fields
            && matches!(types, (Type::Object(_), Type::Optional(_)))
    }

    fn is_never_optional(&self, base: &Expr, steps: &[Qualifier]) -> bool {
        let Tree::Checked(checked) = self.tree else { return false };
        matches!(checked.type_of(base), Type::Object(_) | Type::Map(_))
            && steps.iter().all(|step| !step.optional)
    }

    fn step(&mut self, link: Link<'t>) -> Plan<Qualifier> {
        let charges_errors = self.stops_at_errors();
        let (key, optional) = match link {
            Link::Field(name) => {
                return Ok(Qualifier {
                    key: Key::Field(Field::new(name)),
                    optional: false,
                    charges_errors,
                });
            }
            Link::Index { key, optional } => (key, optional),
        };
        let planned = self.resolved(key)?;
        if let Some(literal) = planned.as_literal() {
            if let Some(name) = literal.as_str() {
                return Ok(Qualifier {
                    key: Key::Field(Field::new(name)),
                    optional,
                    charges_errors,
                });
            }
            if let Some(problem) = invalid_key(literal) {
                return Err(self.issue(key, problem));
            }
        }
        let cost = planned.cost;
        Ok(Qualifier { key: Key::Computed(planned.operand(), cost), optional, charges_errors })
    }

    /// The variable or constant that `expr` names. In an unchecked tree the name may be qualified.
    fn name(&mut self, expr: &'t Expr) -> Plan<Option<Planned>> {
        let read = |slot, name: &str| {
            Planned::new(
                Operand::Path(Path { slot, fields: Box::default(), variable: name.into() }),
                0,
            )
        };
        if let Some(name) = expr.as_ident() {
            match self.scope.local(name) {
                Some(Local::Slot(_)) if self.container_outranks(name) => {}
                Some(Local::Slot(slot)) => return Ok(Some(read(*slot, name))),
                Some(Local::Lazy(bound)) => {
                    return Ok(Some(Planned::new(Operand::node(bound.clone()), 0)));
                }
                None => {}
            }
        }
        let environment = self.environment;
        let mut global = |name: &str| match environment
            .declarations
            .variables()
            .position(|(known, _)| known == name)
        {
            Some(variable) => Some(read(self.scope.input(variable), name)),
            None => environment.constant(name).cloned().map(Planned::literal),
        };
        let found = match self.tree {
            Tree::Checked(_) => expr.as_ident().and_then(&mut global),
            Tree::Unchecked(_) => expr
                .qualified_name()
                .and_then(|name| environment.declarations.resolve(&name, global)),
        };
        let Some(name) = expr.as_ident().filter(|_| found.is_none()) else { return Ok(found) };
        if environment.declarations.constant(name).is_some() {
            return Err(self.issue(expr, format!("reference to undefined type: {name}")));
        }
        let unknown = Unresolved(format!("no such attribute(s): {name}"));
        Ok(Some(Planned::new(Operand::node(unknown), 0)))
    }

    /// Whether an unchecked `name` means a variable in the container. cel-go's `maybeAttribute`
    /// tries those before a macro's variable.
    fn container_outranks(&self, name: &str) -> bool {
        let declarations = &self.environment.declarations;
        let in_container = |full: &str| declarations.variable(full).filter(|_| full != name);
        matches!(self.tree, Tree::Unchecked(_))
            && declarations.resolve(name, in_container).is_some()
    }
}
