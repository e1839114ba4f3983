//! What a rule reads, and the literals that it compares each place with.

use std::rc::Rc;

use kcel_formats::re2::Pattern;
use kcel_openapi::Schema;
use kcel_parser::{Call, Comprehension, Expr, ExprKind, Form, Literal, Syntax, operators};
use kcel_value::escape;
use serde_json::Value as Json;

use crate::node::{Node, Step};
use crate::text::examples;

/// Values that are worth trying.
#[derive(Clone, Debug, Default)]
pub struct Literals {
    pub texts: Vec<String>,
    /// Each stands for its neighbours too, and for a size.
    pub numbers: Vec<f64>,
    pub patterns: Vec<Rc<Pattern>>,
}

impl Literals {
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.numbers.is_empty() && self.patterns.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        self.texts.extend_from_slice(&other.texts);
        self.numbers.extend_from_slice(&other.numbers);
        self.patterns.extend_from_slice(&other.patterns);
    }

    /// Adds the strings and numbers in a value, and the keys of its maps.
    pub fn add_values(&mut self, value: &Json) {
        match value {
            Json::String(text) => self.texts.push(text.clone()),
            Json::Number(number) => self.numbers.extend(number.as_f64()),
            Json::Array(items) => {
                self.numbers.push(items.len() as f64);
                items.iter().take(4).for_each(|item| self.add_values(item));
            }
            Json::Object(members) => members.values().for_each(|member| self.add_values(member)),
            _ => {}
        }
    }

    /// Adds the bounds and the pattern of a node.
    pub fn add_keywords(&mut self, schema: &Schema) {
        let Schema { min_length, max_length, min_items, max_items, .. } = *schema;
        let sizes = [
            min_length,
            max_length,
            min_items,
            max_items,
            schema.min_properties,
            schema.max_properties,
        ];
        self.numbers.extend(sizes.into_iter().flatten().map(|size| size as f64));
        self.numbers
            .extend([schema.minimum, schema.maximum, schema.multiple_of].into_iter().flatten());
        self.add_pattern(&schema.pattern);
    }

    fn add_pattern(&mut self, text: &str) {
        self.patterns.extend(Pattern::new(text).ok().filter(|_| !text.is_empty()).map(Rc::new));
    }

    /// Adds the literals in an expression, and examples of what its functions parse.
    fn add_written(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Literal(Literal::String(text)) => self.texts.push(text.to_string()),
            ExprKind::Literal(Literal::Bytes(bytes)) => {
                self.texts.push(String::from_utf8_lossy(bytes).into_owned());
            }
            ExprKind::Literal(Literal::Int(number)) => self.numbers.push(*number as f64),
            ExprKind::Literal(Literal::Uint(number)) => self.numbers.push(*number as f64),
            ExprKind::Literal(Literal::Double(number)) => self.numbers.push(number.0),
            ExprKind::Call(call) => {
                self.texts.extend(examples(&call.function).iter().map(|&text| text.to_owned()));
                call.operands().for_each(|operand| self.add_operand(call, operand));
            }
            _ => expr.for_each_child(|child| self.add_written(child)),
        }
    }

    fn add_operand(&mut self, call: &Call, operand: &Expr) {
        match (call.function.as_str(), operand.as_str()) {
            ("matches" | "find" | "findAll", Some(pattern)) => self.add_pattern(pattern),
            (operators::OPTIONAL_SELECT, Some(_)) => {}
            _ => self.add_written(operand),
        }
    }
}

/// What some rules of one node say about its values.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// The nodes that they read, from their own. A map stands for its keys too.
    pub(crate) reads: Vec<(Node, Literals)>,
    pub all: Literals,
    pub reads_old: bool,
}

impl Hints {
    /// Adds the rule `text`, whose `self` has this schema. What does not parse gives no hints.
    pub fn add_rule(&mut self, text: &str, schema: &Schema) {
        let Ok(ast) = kcel_parser::parse(text, Syntax::ALL) else { return };
        self.all.add_written(&ast.root);
        self.reads_old |= ast.root.walk().any(|expr| expr.as_ident() == Some("oldSelf"));
        let own = || Some(Node::default());
        let variables = vec![("self", own()), ("oldSelf", own())];
        Reading { hints: self, schema, variables }.used(&ast.root);
    }

    /// Adds a node that is read, from their own, and gives its literals.
    pub fn read(&mut self, node: &Node) -> &mut Literals {
        let known = self.reads.iter().position(|(read, _)| read == node);
        let index = known.unwrap_or(self.reads.len());
        self.reads.extend(known.is_none().then(|| (node.clone(), Literals::default())));
        &mut self.reads[index].1
    }

    /// The literals of a node, and of the list that it is an item of.
    pub(crate) fn literals_of(&self, node: &Node) -> Literals {
        let list = node.0.strip_suffix(&[Step::Each]);
        let mut literals = Literals::default();
        let near = self.reads.iter().filter(|(read, _)| read == node || list == Some(&read.0));
        near.for_each(|(_, own)| literals.extend(own));
        literals
    }
}

struct Reading<'r> {
    hints: &'r mut Hints,
    schema: &'r Schema,
    /// The node that each variable's value comes from, innermost last.
    variables: Vec<(&'r str, Option<Node>)>,
}

impl<'r> Reading<'r> {
    /// As [`Self::source`], for a value that is used and not only passed through.
    fn used(&mut self, expr: &'r Expr) -> Option<Node> {
        self.source(expr).inspect(|node| _ = self.hints.read(node))
    }

    /// The node that a value is, or is computed from.
    fn source(&mut self, expr: &'r Expr) -> Option<Node> {
        match &expr.kind {
            ExprKind::Ident(name) => {
                self.variables.iter().rfind(|(known, _)| known == name)?.1.clone()
            }
            ExprKind::Select(select) => {
                let owner = self.source(&select.operand)?;
                self.member(owner, &select.field)
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::Comprehension(fold) => self.comprehension(fold),
            _ => expr.children().into_iter().fold(None, |first, child| first.or(self.used(child))),
        }
    }

    fn member(&mut self, owner: Node, name: &str) -> Option<Node> {
        let name = escape::unescape(name).unwrap_or(name.into());
        let node = owner.then(Step::Property(name.into_owned()));
        node.schema(self.schema).map(|_| node)
    }

    /// An item of a list or a value of a map, or a part of a string, which stands for the string.
    fn element(&self, owner: Node) -> Node {
        let each = owner.then(Step::Each);
        if each.schema(self.schema).is_some() { each } else { owner }
    }

    fn call(&mut self, call: &'r Call) -> Option<Node> {
        use operators::{CONDITIONAL, INDEX, OPTIONAL_INDEX, OPTIONAL_SELECT};
        let function = call.function.as_str();
        if let (INDEX | OPTIONAL_INDEX | OPTIONAL_SELECT, [owner, key]) = (function, &call.args[..])
        {
            self.used(key);
            let owner = self.source(owner)?;
            if let Some(index) = key.as_int() {
                self.hints.read(&owner).numbers.push(index as f64);
            }
            return match key.as_str() {
                Some(name) => self.member(owner, name),
                None => Some(self.element(owner)),
            };
        }
        let sources: Vec<_> = call.operands().map(|operand| self.used(operand)).collect();
        let mut literals = Literals::default();
        literals.texts.extend(examples(function).iter().map(|&text| text.to_owned()));
        for (operand, _) in call.operands().zip(&sources).filter(|(_, source)| source.is_none()) {
            literals.add_operand(call, operand);
        }
        sources.iter().flatten().for_each(|node| self.hints.read(node).extend(&literals));
        sources.into_iter().skip(usize::from(function == CONDITIONAL)).flatten().next()
    }

    fn comprehension(&mut self, fold: &'r Comprehension) -> Option<Node> {
        let outer = self.variables.len();
        let range = if fold.form == Form::Bind {
            let value = self.source(&fold.accu_init);
            self.variables.push((&fold.accu_var, value));
            None
        } else {
            let range = self.used(&fold.range);
            let element = range.clone().map(|range| self.element(range));
            let schema = range.as_ref().and_then(|range| range.schema(self.schema));
            let is_map = schema.is_some_and(|schema| schema.additional_schema().is_some());
            let first = if is_map { range.clone() } else { element.clone() };
            self.variables.push((&fold.iter_var, first));
            self.variables.extend(fold.iter_var2.as_deref().map(|name| (name, element)));
            range
        };
        let body = fold.body();
        body.test.into_iter().for_each(|test| _ = self.used(test));
        let value = body.value.and_then(|value| self.used(value));
        self.variables.truncate(outer);
        if fold.form == Form::Filter { range } else { value.or(range) }
    }
}
