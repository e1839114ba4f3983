//! What extensions make of a schema once it is read: forms that stock Kubernetes refuses are
//! rewritten as ones that it has.

use std::mem::take;
use std::sync::Arc;

use super::read::{add_named, unshared};
use super::{Additional, Schema};

pub(super) fn settle(schema: &mut Schema) {
    // A copy of a built-in type has been through this.
    if !schema.go.name.is_empty() {
        return;
    }
    let mut members = take(&mut schema.all_of);
    members.iter_mut().for_each(|member| hoist(schema, member));
    schema.all_of = members;

    if is_int_or_string(schema) {
        // A quantity is published this way, and may be written 0.5.
        schema.fractions |= schema.one_of.iter().any(|member| member.type_name == "number");
        schema.int_or_string = true;
        schema.one_of.clear();
    }
    if let Some(items) = &mut schema.items
        && !schema.allowed.is_empty()
        && !schema.allowed.iter().any(|value| value.is_array())
    {
        unshared(items).allowed = take(&mut schema.allowed);
    }

    schema.properties.values_mut().chain(&mut schema.items).map(unshared).for_each(settle);
    if let Some(Additional::Schema(values)) = &mut schema.additional_properties {
        settle(unshared(values));
    }
}

fn is_int_or_string(schema: &Schema) -> bool {
    let [first, second] = schema.one_of.as_slice() else { return false };
    let is_bare = |member: &Schema| {
        *member == Schema { type_name: member.type_name.clone(), ..Schema::default() }
    };
    let mut types = [first.type_name.as_str(), second.type_name.as_str()];
    types.sort_unstable();
    schema.type_name.is_empty()
        && matches!(types, ["integer" | "number", "string"])
        && is_bare(first)
        && is_bare(second)
}

/// Moves rules out of a member of `allOf`, and declares the types that it gives, so that they
/// are neither pruned nor hidden from CEL. Its other checks stay where they are.
fn hoist(node: &mut Schema, member: &mut Schema) {
    add_named(&mut node.rules, take(&mut member.rules), |rule| &rule.name);
    add_named(&mut node.variables, take(&mut member.variables), |variable| &variable.name);
    add_named(&mut node.computed_defaults, take(&mut member.computed_defaults), |default| {
        &default.field
    });
    if node.type_name.is_empty() && !node.int_or_string {
        node.type_name = take(&mut member.type_name);
        node.int_or_string = member.int_or_string;
        node.nullable |= member.nullable;
    }
    if node.default.is_none() {
        node.default = member.default.take();
    }
    for (name, property) in &mut member.properties {
        if node.properties.contains_key(name) || declares_type(property) {
            hoist_shared(node.properties.entry(name.clone()).or_default(), property);
        }
    }
    if let Some(items) = &mut member.items
        && (node.items.is_some() || declares_type(items))
    {
        hoist_shared(node.items.get_or_insert_default(), items);
    }
    if let Some(Additional::Schema(values)) = &mut member.additional_properties {
        if node.additional_properties.is_none()
            && node.properties.is_empty()
            && declares_type(values)
        {
            node.additional_properties = Some(Additional::Schema(Arc::default()));
        }
        if let Some(Additional::Schema(own)) = &mut node.additional_properties {
            hoist_shared(own, values);
        }
    }
    member.all_of.iter_mut().for_each(|nested| hoist(node, nested));
}

fn hoist_shared(node: &mut Arc<Schema>, member: &mut Arc<Schema>) {
    hoist(unshared(node), unshared(member));
}

fn declares_type(schema: &Schema) -> bool {
    !schema.type_name.is_empty() || schema.int_or_string
}
