//! The least and the most that an expression can cost, as cel-go works them out with
//! Kubernetes' options. What a function costs is in its [`Signature`](crate::Signature).

mod literals;
mod operand;
mod paths;
mod sizes;

use std::collections::BTreeSet;

use kcel_parser::{ACCUMULATOR, Call, Comprehension, Expr, ExprKind, Form, Select, operators};
use kcel_value::Type;
pub use operand::{Estimate, NoHints, Operand, SizeHints};
use paths::Path;
use sizes::{Facts, Local, Size, Sizes};

use crate::{Bounds, Checked, Signature};

const OBJECT_COST: Bounds = Bounds::exactly(40);

pub fn estimate(checked: &Checked, hints: &dyn SizeHints) -> Bounds {
    Coster { sizes: Sizes::new(checked, hints) }.cost(checked.root())
}

/// Also gives the paths whose hints went into a loop's length or a function's price. Those that were
/// only asked about, such as the operand of `size()`, are left out.
pub fn estimate_with_paths(
    checked: &Checked,
    hints: &dyn SizeHints,
) -> (Bounds, BTreeSet<Vec<String>>) {
    let mut coster = Coster { sizes: Sizes::new(checked, hints) };
    coster.sizes.consulted = Some(Default::default());
    let cost = coster.cost(checked.root());
    let consulted = coster.sizes.consulted.unwrap_or_default().into_inner();
    (cost, consulted.into_iter().filter(|hint| hint.read).map(|hint| hint.path).collect())
}

struct Coster<'a> {
    sizes: Sizes<'a>,
}

/// An operand that has been priced.
struct Priced<'a> {
    expr: &'a Expr,
    cost: Bounds,
    size: Option<Size>,
}

impl<'a> Coster<'a> {
    fn cost(&mut self, expr: &'a Expr) -> Bounds {
        match &expr.kind {
            ExprKind::Literal(_) => Bounds::ZERO,
            ExprKind::Message(message) => message
                .fields
                .iter()
                .fold(OBJECT_COST, |cost, field| cost + self.cost(&field.value)),
            ExprKind::Ident(name) => self.ident(expr, name),
            ExprKind::Select(select) => self.select(expr, select),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::List(list) => self.list(expr, list),
            ExprKind::Map(entries) => self.map(expr, entries),
            ExprKind::Comprehension(fold) if fold.form == Form::Bind && !self.sizes.is_legacy() => {
                self.bind(expr, fold)
            }
            ExprKind::Comprehension(fold) => self.comprehension(expr, fold),
        }
    }

    fn ident(&mut self, expr: &Expr, name: &'a str) -> Bounds {
        self.sizes.facts(expr).path = match self.sizes.local(expr) {
            Some(&Local { facts, late_step: Some(step), .. }) => {
                self.sizes.paths.append(facts.path, step)
            }
            Some(local) => local.facts.path,
            None if name == ACCUMULATOR => Path::default(),
            None => self.sizes.paths.append(Path::default(), name),
        };
        Bounds::ONE
    }

    /// A presence test is free in Kubernetes. Before the cost model, so was a selection from `dyn` or
    /// from an optional.
    fn select(&mut self, expr: &Expr, select: &'a Select) -> Bounds {
        let operand = self.cost(&select.operand);
        match (select.test_only, self.sizes.is_model()) {
            (true, true) => return operand + branch_steps(&select.operand),
            (true, false) => return operand,
            (false, true) if self.sizes.operand_path(&select.operand).is_empty() => {
                return operand + Bounds::ONE;
            }
            _ => {}
        }
        self.sizes.facts(expr).path = self.sizes.path_below(&select.operand, &select.field);
        match self.sizes.checked.type_of(&select.operand) {
            Type::Map(_) | Type::Object(_) => operand + Bounds::ONE,
            _ if self.sizes.is_model() => operand + Bounds::ONE,
            _ => operand,
        }
    }

    fn call(&mut self, expr: &Expr, call: &'a Call) -> Bounds {
        // The receiver is priced last. The order matters where paths share storage.
        let mut operands = Vec::with_capacity(call.args.len() + 1);
        for operand in call.args.iter().chain(&call.target) {
            let cost = self.cost(operand);
            let size = (!self.sizes.is_model()).then(|| self.sizes.size(operand)).flatten();
            operands.push(Priced { expr: operand, cost, size });
        }
        operands.rotate_right(usize::from(call.target.is_some()));
        self.apply(expr, &call.function, &mut operands)
    }

    fn apply(&mut self, expr: &Expr, function: &str, operands: &mut [Priced<'a>]) -> Bounds {
        if self.sizes.is_legacy() || self.sizes.is_model() {
            // Hints are looked up only now, when later operands may have overwritten a path.
            operands.iter_mut().for_each(|operand| operand.size = self.sizes.size(operand.expr));
        }
        let operands = &*operands;
        let all_operands = operands.iter().fold(Bounds::ZERO, |sum, operand| sum + operand.cost);
        match (function, operands) {
            (operators::AND | operators::OR, [left, _]) => {
                Bounds::new(left.cost.min, all_operands.max)
            }
            (operators::CONDITIONAL, [test, then, otherwise]) => {
                let size = self
                    .sizes
                    .read_or_unknown(then.size)
                    .union(self.sizes.read_or_unknown(otherwise.size));
                self.sizes.facts(expr).size = Some(size.into());
                self.merge_contents(expr, then.expr, otherwise.expr);
                test.cost + then.cost.union(otherwise.cost)
            }
            ("dyn", [operand]) if !self.sizes.is_legacy() => {
                self.copy_sizes(expr, operand.expr);
                all_operands + Bounds::ONE
            }
            (operators::OPTIONAL_SELECT, _) => all_operands + Bounds::ONE,
            (operators::ADD, [left, right]) => {
                self.merge_contents(expr, left.expr, right.expr);
                all_operands + self.overloads(expr, operands)
            }
            _ => all_operands + self.overloads(expr, operands),
        }
    }

    /// The range of costs over a call's candidates. Records the size of its result.
    fn overloads(&mut self, expr: &Expr, operands: &[Priced<'a>]) -> Bounds {
        let checked = self.sizes.checked;
        let mut cost: Option<Bounds> = None;
        let mut result: Option<Size> = None;
        for signature in checked.candidates(expr).iter().map(|&index| checked.signature(index)) {
            let estimate = self.overload(signature, operands);
            cost = Some(cost.map_or(estimate.cost, |others| others.union(estimate.cost)));
            if let Some(size) = estimate.result_size {
                result =
                    Some(result.map_or(size, |others| self.sizes.read(others).union(size)).into());
            }
            if let (Some(step), [container, _]) = (index_step(signature), operands) {
                result = self
                    .sizes
                    .contents(container.expr)
                    .and_then(|contents| Some(contents.values?.into()));
                self.sizes.facts(expr).path = self.sizes.path_below(container.expr, step);
            }
            if !self.sizes.is_legacy() {
                result = result.or_else(|| self.sizes.size(expr));
            }
        }
        let facts = self.sizes.facts(expr);
        facts.size = result.or(facts.size);
        cost.unwrap_or(Bounds::ONE)
    }

    fn overload(&self, signature: &Signature, operands: &[Priced<'a>]) -> Estimate {
        let Some(estimator) = &signature.estimator else { return Estimate::new(Bounds::ONE) };
        let view = |operand: &Priced<'a>| Operand {
            expr: operand.expr,
            size: operand.size,
            sizes: &self.sizes,
            is_modelled: self.sizes.is_model() && !signature.is_estimated_by_name,
        };
        estimator(&operands.iter().map(view).collect::<Vec<_>>())
    }

    fn bind(&mut self, expr: &Expr, fold: &'a Comprehension) -> Bounds {
        let value = self.cost(&fold.range) + self.cost(&fold.accu_init);
        self.declare_accumulator(fold);
        let body = self.cost(&fold.result);
        self.sizes.locals.pop();
        self.copy_sizes(expr, &fold.result);
        value + body
    }

    fn comprehension(&mut self, expr: &Expr, fold: &'a Comprehension) -> Bounds {
        let mut once = self.cost(&fold.range) + self.cost(&fold.accu_init);
        let outer = self.sizes.locals.len();
        let in_result = self.open_loop(fold);
        let each_time = self.cost(&fold.condition) + self.cost(&fold.step);
        self.sizes.locals.truncate(in_result);
        once += self.cost(&fold.result);
        self.sizes.locals.truncate(outer);
        once + self.loop_length(expr, fold) * each_time
    }

    /// Also records the size of the loop's result.
    fn loop_length(&mut self, expr: &Expr, fold: &Comprehension) -> Bounds {
        let length = self.sizes.size_or_unknown(&fold.range);
        let (size, contents) = match fold.form {
            Form::All | Form::Exists | Form::ExistsOne if !self.sizes.is_legacy() => {
                (Bounds::ONE, None)
            }
            _ if self.sizes.is_model() && is_conditional(&fold.step) => {
                (Bounds::up_to(length.max), self.sizes.contents(&fold.step))
            }
            _ => (length, self.sizes.contents(&fold.step)),
        };
        *self.sizes.facts(expr) =
            Facts { path: Path::default(), size: Some(size.into()), contents };
        length
    }

    /// Declares a loop's variables. Gives the number of locals that its result can see.
    fn open_loop(&mut self, fold: &'a Comprehension) -> usize {
        let outer = self.sizes.locals.len();
        if !self.sizes.is_legacy() {
            self.declare_accumulator(fold);
            self.declare_loop_variables(fold);
            return outer + 1;
        }
        let late_step = match self.sizes.checked.type_of(&fold.range) {
            Type::List(_) => Some("@items"),
            Type::Map(_) => Some("@keys"),
            _ => None,
        };
        let path = late_step.map_or(Path::default(), |_| self.sizes.path(&fold.range));
        self.sizes.locals.push(Local {
            name: &fold.iter_var,
            facts: Facts { path, ..Facts::default() },
            late_step,
        });
        outer
    }

    fn declare_accumulator(&mut self, fold: &'a Comprehension) {
        let value = &fold.accu_init;
        let facts = Facts {
            path: self.sizes.path(value),
            contents: self.sizes.contents(value),
            size: self.sizes.size(value),
        };
        self.sizes.locals.push(Local { name: &fold.accu_var, facts, late_step: None });
    }

    /// A `dyn` range is taken to be a map.
    fn declare_loop_variables(&mut self, fold: &'a Comprehension) {
        if self.sizes.is_model() {
            // It is kept, before the loop's body can overwrite its path.
            self.sizes.size(&fold.range);
        }
        let contents = self.sizes.contents(&fold.range);
        let typed_as_list = matches!(self.sizes.checked.type_of(&fold.range), Type::List(_));
        let is_list = contents.map_or(typed_as_list, |contents| contents.is_list);
        let (mut keys, values) = contents.map_or((None, None), |it| (it.keys, it.values));
        if self.sizes.is_model() && is_list {
            keys = typed_as_list.then_some(Bounds::ONE);
        }
        let mut declare = |name: &'a str, step, size: Option<Bounds>| {
            let path = self.sizes.path_below(&fold.range, step);
            let facts = Facts { path, size: size.map(Size::from), contents: None };
            self.sizes.locals.push(Local { name, facts, late_step: None });
        };
        match &fold.iter_var2 {
            None if is_list => declare(&fold.iter_var, "@items", values),
            None => declare(&fold.iter_var, "@keys", keys),
            Some(second) => {
                declare(&fold.iter_var, if is_list { "@indices" } else { "@keys" }, keys);
                declare(second, if is_list { "@items" } else { "@values" }, values);
            }
        }
    }

    fn copy_sizes(&mut self, expr: &Expr, source: &Expr) {
        let (size, contents) = (self.sizes.size(source), self.sizes.contents(source));
        *self.sizes.facts(expr) = Facts { path: Path::default(), size, contents };
    }

    fn merge_contents(&mut self, expr: &Expr, first: &Expr, second: &Expr) {
        let both = self.sizes.contents(first).zip(self.sizes.contents(second));
        self.sizes.facts(expr).contents = both.map(|(first, second)| first.union(second));
    }
}

/// The step that a plain index adds to a path. An optional index, or one into an optional, has none.
fn index_step(signature: &Signature) -> Option<&'static str> {
    match (signature.function.as_str(), signature.params.first()?) {
        (operators::INDEX, Type::List(_)) => Some("@items"),
        (operators::INDEX, Type::Map(_)) => Some("@values"),
        _ => None,
    }
}

fn is_conditional(expr: &Expr) -> bool {
    expr.as_call().is_some_and(|call| call.function == operators::CONDITIONAL)
}

/// What the cost model adds to a presence test that starts at `?:`: a step in each branch that is
/// no chain of selections itself.
fn branch_steps(operand: &Expr) -> Bounds {
    let mut start = operand;
    while let Some(inner) = selected_from(start) {
        start = inner;
    }
    let Some([_, then, otherwise]) =
        start.as_call().filter(|_| is_conditional(start)).map(|call| &call.args[..])
    else {
        return Bounds::ZERO;
    };
    let steps = |branch: &Expr| {
        let is_chain = branch.as_ident().is_some()
            || is_conditional(branch)
            || selected_from(branch).is_some();
        if is_chain { branch_steps(branch) } else { Bounds::ONE }
    };
    steps(then).union(steps(otherwise))
}

/// The operand of a selection or an index.
fn selected_from(expr: &Expr) -> Option<&Expr> {
    use operators::{INDEX, OPTIONAL_INDEX, OPTIONAL_SELECT};
    match &expr.kind {
        ExprKind::Select(select) if !select.test_only => Some(&select.operand),
        ExprKind::Call(call)
            if matches!(&*call.function, INDEX | OPTIONAL_INDEX | OPTIONAL_SELECT) =>
        {
            call.args.first()
        }
        _ => None,
    }
}
