//! The blocks that a schema holds: `x-kubernetes-validations`, `x-kcel-variables` and `x-kcel-defaults`.

use std::sync::Arc;

use kcel_openapi::Schema;
use kcel_openapi::node::Selector;

use super::Block;

impl Block {
    /// `None` if neither the node nor any below it has expressions.
    pub fn of_schema(schema: &Schema) -> Option<Arc<Self>> {
        Self::of_node(schema, &|| None)
    }

    fn of_node(schema: &Schema, step: &dyn Fn() -> Option<Selector>) -> Option<Arc<Self>> {
        if schema.named.is_some() {
            return None;
        }
        let properties = schema.properties.iter().filter_map(|(name, property)| {
            Self::of_node(property, &|| Some(Selector::Name(name.clone())))
        });
        let element = schema.items.as_deref().or(schema.additional_schema());
        let elements = element.and_then(|element| Self::of_node(element, &|| Some(Selector::Each)));
        let parts: Vec<_> = properties.chain(elements).collect();
        (schema.has_expressions() || !parts.is_empty()).then(|| Self::own(schema, step(), parts))
    }

    /// Apart, to keep a block out of the recursion's frames.
    #[inline(never)]
    fn own(schema: &Schema, step: Option<Selector>, parts: Vec<Arc<Self>>) -> Arc<Self> {
        Arc::new(Self {
            step,
            in_schema: true,
            variables: schema.variables.clone(),
            computed_defaults: schema.computed_defaults.clone(),
            rules: schema.rules.iter().cloned().map(Arc::new).collect(),
            parts,
            ..Self::default()
        })
    }
}
