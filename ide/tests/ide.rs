#![cfg(test)]

use std::cell::Cell;

use kcel::{Environment, Validator};
use kcel_ide::{Cursor, Environments, Site, Text};

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: plans.example.com}
spec:
  group: example.com
  names: {kind: Plan, plural: plans}
  scope: Namespaced
  versions:
  - name: v1
    storage: true
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          steps: {type: array, items: {type: object}}
        x-kubernetes-validations:
        - rule: ";

#[test]
fn only_a_change_outside_the_expression_compiles_again() {
    let (mut environments, builds) = (Environments::default(), Cell::new(0));
    let mut first_detail = |content: String| {
        let site = Site::find(&Text::new("crd.yaml", content.clone()), content.len()).unwrap();
        let cursor = environments.cursor(site, (), |crd| {
            builds.set(builds.get() + 1);
            Validator::builder().lazy(true).learn_from(crd?).build().ok()
        });
        (cursor.unwrap().complete().candidates.remove(0).detail, builds.get())
    };
    assert_eq!(first_detail(format!("{CRD}se")), ("object".to_owned(), 1));
    assert_eq!(first_detail(format!("{CRD}self.ste")), ("list(object)".to_owned(), 1));
    let changed = CRD.replace("{type: object}", "{type: integer}");
    assert_eq!(first_detail(format!("{changed}self.ste")), ("list(int)".to_owned(), 2));
}

#[test]
fn hover_knows_macros_and_unfinished_expressions() {
    for (source, marked, type_name, signature) in [
        ("[1].^exists(n, n > 0)", "[1].exists(n, n > 0)", "bool", "exists("),
        ("^has({'a': 1}.a)", "has({'a': 1}.a)", "bool", "has("),
        ("[1].^map(n, n + 1", "[1].map(n, n + 1", "list(int)", "map("),
        ("[1].all(n, ^n >", "n", "int", ""),
        ("^'a' + ) ]", "'a'", "string", ""),
    ] {
        let (offset, source) = (source.find('^').unwrap(), source.replace('^', ""));
        let hover = Cursor::in_expression(&source, offset, Environment::default()).hover();
        let found = hover.as_ref().map_or(("", ""), |it| (&source[it.span.clone()], &it.type_name));
        assert_eq!(found, (marked, type_name), "{source}");
        let first =
            hover.iter().flat_map(|it| &it.overloads).next().map_or("", |it| it.signature());
        assert!(first.contains(signature) && first.is_empty() == signature.is_empty(), "{first}");
    }
}
