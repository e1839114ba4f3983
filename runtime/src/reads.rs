//! Which parts of their variables expressions can read, so that the rest need not be decoded.

use std::collections::BTreeMap;

use kcel_parser::operators::{ADD, CONDITIONAL, IN, INDEX, OPTIONAL_INDEX, OPTIONAL_SELECT};
use kcel_parser::{Call, Comprehension, Expr, ExprKind, Form, Literal, is_identifier};
use kcel_value::{Layout, LayoutKind, Projection, Shape};

/// Below this depth everything is kept, which bounds the recursion over places.
const MAX_DEPTH: usize = 48;
/// A value that may come from more places than this is taken to be read whole.
const MAX_SOURCES: usize = 32;

/// A place in a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathId(usize);

#[derive(Default)]
struct Demand {
    depth: usize,
    fields: BTreeMap<String, PathId>,
    /// Any item or any value: the place is looped over, measured, or indexed by a computed key.
    elements: Option<PathId>,
    /// `'key' in place`, which reads every item if it is a list.
    searched: bool,
    whole: bool,
}

/// What a value may be: the data at a place, inside so many lists that the expression built.
/// Optionals do not count, and neither do values made from nothing in the document.
type Sources = Vec<(PathId, usize)>;

/// Collects what checked expressions read.
///
/// Name each document with [`root`](Self::root) and [`bind`](Self::bind), [`add`](Self::add) the
/// expressions, then take each root's [`shape`](Self::shape).
#[derive(Default)]
pub struct Reads {
    demands: Vec<Demand>,
    /// Variables, then those of macros; the last of a name counts.
    names: Vec<(String, Sources)>,
    /// The host's functions, which read all of their arguments whatever they are called.
    pub host_functions: Vec<String>,
}

impl Reads {
    /// A new document.
    pub fn root(&mut self) -> PathId {
        self.place(0)
    }

    /// Says that the variable `name` holds the document at `place`. Several may share one.
    pub fn bind(&mut self, name: &str, place: PathId) {
        self.names.push((name.to_owned(), vec![(place, 0)]));
    }

    /// Forgets the names given so far, as between two policies.
    pub fn unbind_all(&mut self) {
        self.names.clear();
    }

    /// Adds an expression whose result is used.
    pub fn add(&mut self, expr: &Expr) {
        let sources = self.visit(expr);
        self.use_whole(&sources);
    }

    /// Adds a lazy variable, which later expressions read under a name like `variables.x`.
    pub fn define(&mut self, name: &str, expr: &Expr) {
        let sources = self.visit(expr);
        self.names.push((name.to_owned(), sources));
    }

    /// Keeps all that is at `path` below `place`, for the caller's own use.
    pub fn keep(&mut self, place: PathId, path: &[&str]) {
        let found = path.iter().fold(vec![(place, 0)], |sources, name| self.field(&sources, name));
        self.use_whole(&found);
    }

    pub fn shape(&self, place: PathId) -> Shape {
        self.shape_within(place, false)
    }

    /// What is read at and below `place`, which is written as `path`. `[*]` is any item or value.
    pub fn paths(&self, place: PathId, path: &str) -> Vec<String> {
        let need = &self.demands[place.0];
        if need.whole || need.searched || need.fields.is_empty() && need.elements.is_none() {
            return vec![path.to_owned()];
        }
        let fields = need.fields.iter().map(|(name, &field)| match is_identifier(name) {
            true => (field, format!("{path}.{name}")),
            false => (field, format!("{path}[{}]", Literal::String(name.as_str().into()))),
        });
        let parts = fields.chain(need.elements.map(|any| (any, format!("{path}[*]"))));
        parts.flat_map(|(place, path)| self.paths(place, &path)).collect()
    }

    fn shape_within(&self, place: PathId, whole: bool) -> Shape {
        let need = &self.demands[place.0];
        // A field may also be reached as an element, so with both kinds of read nothing is left out.
        let whole = whole || need.whole || need.elements.is_some() && !need.fields.is_empty();
        if whole && need.fields.is_empty() && need.elements.is_none() {
            return Shape::Whole;
        }
        let elements = || {
            need.elements
                .map(|place| self.shape_within(place, whole))
                .or(whole.then_some(Shape::Whole))
        };
        let fields = (!need.fields.is_empty()).then(|| {
            let layout = Layout::new(LayoutKind::Plain, need.fields.keys().map(String::as_str));
            (layout, need.fields.values().map(|&field| self.shape_within(field, whole)).collect())
        });
        // Only one of the two gets the slots, or the shape would double at each level.
        let (items, others) =
            (elements(), (whole || need.elements.is_some()).then_some(Shape::Whole));
        Shape::Partial(Box::new(Projection {
            fields,
            others,
            items: items.or(need.searched.then_some(Shape::Whole)),
        }))
    }

    fn place(&mut self, depth: usize) -> PathId {
        self.demands.push(Demand { depth, ..Demand::default() });
        PathId(self.demands.len() - 1)
    }

    fn child(&mut self, parent: PathId) -> Option<PathId> {
        let depth = self.demands[parent.0].depth + 1;
        self.demands[parent.0].whole |= depth > MAX_DEPTH;
        (depth <= MAX_DEPTH).then(|| self.place(depth))
    }

    fn use_whole(&mut self, sources: &Sources) {
        sources.iter().for_each(|(place, _)| self.demands[place.0].whole = true);
    }

    fn field(&mut self, sources: &Sources, name: &str) -> Sources {
        let mut of_place = |place: PathId| {
            if let Some(&field) = self.demands[place.0].fields.get(name) {
                return Some((field, 0));
            }
            let field = self.child(place)?;
            self.demands[place.0].fields.insert(name.to_owned(), field);
            Some((field, 0))
        };
        sources
            .iter()
            .filter(|(_, lists)| *lists == 0)
            .filter_map(|&(place, _)| of_place(place))
            .collect()
    }

    fn elements(&mut self, sources: &Sources) -> Sources {
        let element = |&(place, lists): &(PathId, usize)| {
            if lists > 0 {
                return Some((place, lists - 1));
            }
            if self.demands[place.0].elements.is_none() {
                self.demands[place.0].elements = self.child(place);
            }
            Some((self.demands[place.0].elements?, 0))
        };
        sources.iter().filter_map(element).collect()
    }

    fn either<'e>(&mut self, choices: impl IntoIterator<Item = &'e Expr>) -> Sources {
        let mut sources: Sources =
            choices.into_iter().flat_map(|choice| self.visit(choice)).collect();
        sources.sort_unstable();
        sources.dedup();
        if sources.len() > MAX_SOURCES {
            self.use_whole(&sources);
            sources.clear();
        }
        sources
    }

    fn named(&self, name: &str) -> Option<Sources> {
        self.names.iter().rev().find(|(known, _)| known == name).map(|(_, sources)| sources.clone())
    }

    fn visit(&mut self, expr: &Expr) -> Sources {
        match &expr.kind {
            ExprKind::Ident(name) => self.named(name).unwrap_or_else(|| self.use_namespace(name)),
            ExprKind::Select(select) => {
                let namespace = select.operand.as_ident().filter(|name| self.named(name).is_none());
                let lazy = namespace
                    .and_then(|namespace| self.named(&format!("{namespace}.{}", select.field)));
                let found = lazy.unwrap_or_else(|| {
                    let operand = self.visit(&select.operand);
                    self.field(&operand, &select.field)
                });
                // After an optional step, even `has` can yield what it found (`Ending::BarePresence`).
                if select.test_only && select.operand.qualified_name().is_some() {
                    Vec::new()
                } else {
                    found
                }
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::List(list) => in_list(self.either(&list.items)),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            _ => self.add_all(expr.children()),
        }
    }

    /// `variables` on its own gives away every lazy variable.
    fn use_namespace(&mut self, namespace: &str) -> Sources {
        let inside =
            |name: &str| name.strip_prefix(namespace).is_some_and(|rest| rest.starts_with('.'));
        let sources = self
            .names
            .iter()
            .filter(|(name, _)| inside(name))
            .flat_map(|(_, sources)| sources.clone())
            .collect();
        self.use_whole(&sources);
        Vec::new()
    }

    fn add_all<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Sources {
        operands.into_iter().for_each(|operand| self.add(operand));
        Vec::new()
    }

    fn call(&mut self, call: &Call) -> Sources {
        let operands: Vec<&Expr> = call.operands().collect();
        match (call.function.as_str(), &operands[..]) {
            _ if self.host_functions.contains(&call.function) => self.add_all(operands),
            (INDEX | OPTIONAL_INDEX | OPTIONAL_SELECT, [container, key]) => {
                let container = self.visit(container);
                self.add(key);
                match key.as_str() {
                    Some(name) => self.field(&container, name),
                    None => self.elements(&container),
                }
            }
            (IN, [key, container]) if let Some(name) = key.as_str() => {
                let container = self.visit(container);
                self.field(&container, name);
                container.iter().for_each(|(place, _)| self.demands[place.0].searched = true);
                Vec::new()
            }
            (CONDITIONAL, [condition, branches @ ..]) => {
                self.add(condition);
                self.either(branches.iter().copied())
            }
            ("size", [measured]) => {
                let measured = self.visit(measured);
                self.elements(&measured);
                Vec::new()
            }
            (ADD, _) => {
                let joined = self.either(operands);
                self.elements(&joined);
                joined
            }
            ("hasValue", [optional]) => {
                self.visit(optional);
                Vec::new()
            }
            ("dyn" | "optional.of" | "value", [_]) | ("or" | "orValue", [_, _]) => {
                self.either(operands)
            }
            _ => self.add_all(operands),
        }
    }

    fn comprehension(&mut self, comprehension: &Comprehension) -> Sources {
        let outer = self.names.len();
        if comprehension.form == Form::Bind {
            let value = self.visit(&comprehension.accu_init);
            self.names.push((comprehension.accu_var.clone(), value));
        } else {
            let range = self.visit(&comprehension.range);
            let elements = self.elements(&range);
            match &comprehension.iter_var2 {
                Some(second) => self.names.extend([
                    (comprehension.iter_var.clone(), Vec::new()),
                    (second.clone(), elements),
                ]),
                None => self.names.push((comprehension.iter_var.clone(), elements)),
            }
        }
        let body = comprehension.body();
        self.add_all(body.test);
        let result = match comprehension.form {
            Form::Bind => self.either(body.value),
            Form::Map | Form::Filter | Form::TransformList => in_list(self.either(body.value)),
            _ => self.add_all(body.value),
        };
        self.names.truncate(outer);
        result
    }
}

fn in_list(items: Sources) -> Sources {
    items.into_iter().map(|(place, lists)| (place, lists + 1)).collect()
}
