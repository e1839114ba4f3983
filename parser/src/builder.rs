//! Makes nodes: gives them ids and places, and holds the tree to its limits.

use std::ops::Range;

use crate::ast::Origin;
use crate::{Call, Expr, ExprId, ExprKind, Issue, MAX_HEIGHT, MAX_NESTING, Macro, Spans};

/// `optMap` repeats its receiver, so a chain of them doubles the tree at each link.
const MAX_NODES: usize = 400_000;

/// The error is one that ends parsing. It is boxed to keep recursive frames small.
pub(crate) type Parsed<T = Expr> = Result<T, Box<Issue>>;

/// Where a node is in the source.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub start: usize,
    pub anchor: usize,
    pub end: usize,
}

impl From<Range<usize>> for Location {
    fn from(span: Range<usize>) -> Self {
        Self { start: span.start, anchor: span.start, end: span.end }
    }
}

#[derive(Clone, Copy, Default)]
struct Depth {
    /// Nodes down to the furthest leaf.
    height: usize,
    /// Those of them that cel-go's `Visit` counts: infix operators other than `&&` and `||`, `?:`,
    /// selections, indexes and member calls.
    links: usize,
}

pub(crate) struct Builder {
    pub spans: Spans,
    depths: Vec<Depth>,
    /// The first chain that was too long, and was dropped. The server finds these in a second pass,
    /// so any error of the first goes before it.
    pub long_chain: Option<Box<Issue>>,
}

impl Builder {
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            spans: Spans(Vec::with_capacity(nodes)),
            depths: Vec::with_capacity(nodes),
            long_chain: None,
        }
    }

    pub fn node(&mut self, place: Location, kind: ExprKind) -> Parsed {
        let expr = Expr { id: ExprId(self.depths.len() as u32), kind };
        let mut depth = Depth::default();
        expr.for_each_child(|child| {
            let below = self.depths[child.id.index()];
            depth = Depth {
                height: depth.height.max(below.height),
                links: depth.links.max(below.links),
            };
        });
        depth.height += 1;
        if depth.height > MAX_HEIGHT {
            return Err(too_deep(
                place,
                format!(
                    "with its macros expanded, an expression may be {MAX_HEIGHT} operations deep"
                ),
            ));
        }
        self.record(place, depth)?;
        Ok(expr)
    }

    /// Counts `expr` as one more link in a chain.
    pub fn link(&mut self, expr: Expr) -> Parsed {
        let links = &mut self.depths[expr.id.index()].links;
        *links += 1;
        if *links > MAX_NESTING {
            let help = format!("a chain of operators or selections may be {MAX_NESTING} long");
            let place = self.place(&expr);
            self.long_chain.get_or_insert_with(|| too_deep(place, help));
            return self.node(place, ExprKind::Ident(String::new()));
        }
        Ok(expr)
    }

    pub fn call(
        &mut self,
        place: Location,
        function: &str,
        target: Option<Expr>,
        args: Vec<Expr>,
    ) -> Parsed {
        self.node(
            place,
            ExprKind::Call(Box::new(Call { function: function.to_owned(), target, args })),
        )
    }

    /// The same tree in the same place, with new ids.
    pub fn copy(&mut self, original: &Expr) -> Parsed {
        let mut copy = original.clone();
        let mut pending = vec![&mut copy];
        while let Some(expr) = pending.pop() {
            let id = self.record(self.place(expr), self.depths[expr.id.index()])?;
            self.spans.0[id.index()].expanded = self.spans.expanded_macro(expr.id);
            expr.id = id;
            expr.push_children_mut(&mut pending);
        }
        Ok(copy)
    }

    pub fn mark_expansion(&mut self, root: &Expr, definition: Macro) {
        self.spans.0[root.id.index()].expanded = Some(definition);
    }

    pub fn place(&self, expr: &Expr) -> Location {
        Location { anchor: self.spans.anchor(expr.id), ..self.spans.span(expr.id).into() }
    }

    fn record(&mut self, place: Location, depth: Depth) -> Parsed<ExprId> {
        let id = self.depths.len();
        if id == MAX_NODES {
            let message = format!("expression node count exceeds limit: {MAX_NODES}");
            let help = "optMap and optFlatMap repeat their receiver, so each one in a chain doubles the expression";
            return Err(limit(place.start..place.end, message, help.to_owned()));
        }
        let Location { start, anchor, end } = place;
        self.spans.0.push(Origin {
            start: start as u32,
            end: end as u32,
            anchor: anchor as u32,
            expanded: None,
        });
        self.depths.push(depth);
        Ok(ExprId(id as u32))
    }
}

/// A refusal of the whole expression, to which the server gives no position.
pub(crate) fn limit(span: Range<usize>, message: String, help: String) -> Box<Issue> {
    Box::new(Issue { anchor: None, span, message, help: Some(help) })
}

fn too_deep(place: Location, help: String) -> Box<Issue> {
    limit(place.anchor..place.end, "max recursion depth exceeded".to_owned(), help)
}
