//! What a policy's expressions see of one kind, with the whole type of every variable. The server
//! keeps less of a variable's type, and runs a policy with none for its objects.

use std::collections::HashMap;
use std::sync::Arc;

use kcel_checker::Checked;
use kcel_openapi::decode::metadata::OBJECT_META;
use kcel_openapi::{CelType, Schema};
use kcel_parser::Issues;
use kcel_rules::Catalogue;
use kcel_rules::embedded::admission::Scope;
use kcel_runtime::Environment;
use kcel_value::Type;

use super::type_check::kinds;
use super::{Expression, ParamKind};
use crate::attributes::Qualified;
use crate::matching::Criteria;
use crate::mutate::language::with_patch_types;

pub(super) struct Typed {
    /// Such as `Deployment v1`.
    pub name: String,
    pub group: String,
    pub resource: String,
    pub object: Arc<CelType>,
    pub params: Option<Arc<CelType>>,
    /// Those that fit the kind.
    pub variables: HashMap<String, Checked>,
    libraries: Environment,
    /// Before any variable, and then after each.
    scopes: Vec<Scope>,
}

impl Typed {
    /// One for each version of a kind that the rules name, if it has a schema.
    pub fn all(
        constraints: &Criteria,
        params: Option<&ParamKind>,
        variables: &[(&str, &str)],
        libraries: &Environment,
        catalogue: &Catalogue,
    ) -> Vec<Self> {
        let mut named = Vec::new();
        for (group, version, name) in kinds(constraints, catalogue) {
            let Some(definition) = catalogue.definition(group, name) else { continue };
            // For `*`, the stored version stands for the others.
            let stored = definition.versions.iter().filter(|_| version == "*");
            let stored = stored.min_by_key(|one| !one.storage);
            let version = stored.map_or(version, |one| &one.name);
            named.extend(type_of(Qualified { group, version, name }, catalogue).map(|object| {
                Self {
                    name: format!("{name} {version}"),
                    group: group.to_owned(),
                    resource: definition.plural.clone(),
                    ..Self::new(object, params, variables, libraries, catalogue)
                }
            }));
        }
        named
    }

    /// For objects of any kind.
    pub fn of_any_kind(
        params: Option<&ParamKind>,
        variables: &[(&str, &str)],
        libraries: &Environment,
        catalogue: &Catalogue,
    ) -> Self {
        Self::new(CelType::dynamic(), params, variables, libraries, catalogue)
    }

    fn new(
        object: Arc<CelType>,
        params: Option<&ParamKind>,
        written: &[(&str, &str)],
        libraries: &Environment,
        catalogue: &Catalogue,
    ) -> Self {
        let params = params.map(|kind| {
            type_of(Qualified::new(&kind.api_version, &kind.kind), catalogue)
                .unwrap_or_else(CelType::dynamic)
        });
        let mut scope = Scope {
            object: object.ty.clone(),
            params: params.as_ref().map(|params| params.ty.clone()),
            ..Scope::new(false)
        };
        let (mut scopes, mut variables) = (vec![scope.clone()], HashMap::new());
        for &(name, source) in written {
            let checked = scope.environment(libraries).check(source).ok();
            let result = checked.as_ref().map_or(Type::Dyn, |it| it.result_type().clone());
            scope.variables.get_or_insert_default().insert(name, result);
            scopes.push(scope.clone());
            variables.extend(checked.map(|checked| (name.to_owned(), checked)));
        }
        let (name, libraries) = ("any kind".to_owned(), libraries.clone());
        let (group, resource) = Default::default();
        Self { name, group, resource, object, params, variables, libraries, scopes }
    }

    /// The declarations of the expression at `field`.
    pub fn environment(&self, field: &str) -> Environment {
        let own = field.strip_prefix("spec.variables[").and_then(|rest| rest.split_once(']'));
        let in_sight = match own.and_then(|(index, _)| index.parse().ok()) {
            Some(index) => index,
            None if field.starts_with("spec.matchConditions") => 0,
            None => usize::MAX,
        };
        let scope = self.scopes[in_sight.min(self.scopes.len() - 1)].clone();
        let has_authorizer = !field.ends_with(".messageExpression");
        let environment = Scope { has_authorizer, ..scope }.environment(&self.libraries);
        if field.starts_with("spec.mutations") {
            with_patch_types(environment)
        } else {
            environment
        }
    }

    pub fn check(&self, expression: &Expression) -> Result<Checked, Issues> {
        self.environment(&expression.path.to_string()).check(&expression.text)
    }
}

pub(super) fn schema_of(kind: Qualified<'_>, catalogue: &Catalogue) -> Option<Schema> {
    let versions = &catalogue.definition(kind.group, kind.name)?.versions;
    let mut schema = versions.iter().find(|one| one.name == kind.version)?.schema.clone()?;
    // Every kind is published with these. A CRD's own rules see less of `metadata`.
    let text = Arc::new(Schema { type_name: "string".into(), ..Schema::default() });
    let metadata = Arc::new(OBJECT_META.schema("date-time"));
    let common = [("apiVersion", text.clone()), ("kind", text), ("metadata", metadata)];
    schema.properties.extend(common.map(|(name, schema)| (name.to_owned(), schema)));
    Some(schema)
}

fn type_of(kind: Qualified<'_>, catalogue: &Catalogue) -> Option<Arc<CelType>> {
    CelType::of(&schema_of(kind, catalogue)?, true)
}
