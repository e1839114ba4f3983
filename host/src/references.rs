//! The variables, fields and functions that a program refers to.

use std::collections::{BTreeSet, HashSet};

use kcel_parser::{Receiver, operators};

use crate::Program;
use crate::variables::reads_of;

impl Program {
    /// In the order of their declaration.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let declared = self.environment.declarations.variables().enumerate();
        declared.filter(|&(place, _)| self.plan.uses_variable(place)).map(|(_, (name, _))| name)
    }

    /// By variable, and then by name.
    pub fn fields(&self) -> Vec<String> {
        let (reads, roots) = reads_of(&self.environment, [self]);
        let declared = self.environment.declarations.variables().zip(roots).enumerate();
        let used = declared.filter(|&(place, _)| self.plan.uses_variable(place));
        used.flat_map(|(_, ((name, _), root))| reads.paths(root, name)).collect()
    }

    /// The functions and macros that its text calls, without operators.
    pub fn functions(&self) -> BTreeSet<String> {
        let spans = &self.checked.ast().spans;
        // The calls that a macro expands to lie where the macro's own call does.
        let (mut names, mut expansions) = (BTreeSet::new(), HashSet::new());
        for expr in self.checked.root().walk() {
            if let Some(definition) = spans.expanded_macro(expr.id) {
                expansions.insert(spans.span(expr.id));
                names.insert(match definition.receiver {
                    Receiver::Namespace(namespace) => format!("{namespace}.{}", definition.name),
                    _ => definition.name.to_owned(),
                });
            } else if let Some(call) = expr.as_call()
                && !operators::is_operator(&call.function)
                && !expansions.contains(&spans.span(expr.id))
            {
                names.insert(call.function.clone());
            }
        }
        names
    }
}
