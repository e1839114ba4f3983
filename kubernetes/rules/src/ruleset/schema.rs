//! The JSON Schema of a rule set.

use serde_json::{Map, Value as Json, json};

use super::keys::{BLOCK, CHECKS, DEFINITION, DOCUMENT, Key, SPEC, Shape};

pub fn rule_set_schema() -> Json {
    let mut schema = object(&[DOCUMENT]);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "RuleSet".into();
    schema["required"] = DOCUMENT.iter().map(|key| key.0).collect();
    schema["definitions"] = json!({"block": object(&[BLOCK, CHECKS])});
    schema
}

fn object(tables: &[&[Key]]) -> Json {
    let properties = tables.iter().copied().flatten().map(|Key(name, shape, meaning)| {
        let mut schema = of(shape);
        schema["description"] = (*meaning).into();
        ((*name).to_owned(), schema)
    });
    let properties: Map<_, _> = properties.collect();
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

/// A closed schema cannot be extended, so the keys of a block are referred to one by one.
fn block_with(own: &[Key]) -> Json {
    let mut schema = object(&[own]);
    for Key(name, ..) in BLOCK.iter().chain(CHECKS) {
        schema["properties"][name] =
            json!({"$ref": format!("#/definitions/block/properties/{name}")});
    }
    schema
}

fn of(shape: &Shape) -> Json {
    match shape {
        Shape::Any => json!({}),
        Shape::Text | Shape::Expression => json!({"type": "string"}),
        Shape::Flag => json!({"type": "boolean"}),
        Shape::True => json!({"enum": [true]}),
        Shape::Count => json!({"type": "integer", "minimum": 0}),
        Shape::Number => json!({"type": "number"}),
        Shape::Message => of(&Shape::Either(&[Shape::True, Shape::Text])),
        Shape::Release => json!({"type": "string", "pattern": r"^1\.[0-9]+$"}),
        Shape::Words(words) => json!({"enum": words}),
        Shape::List(item) => json!({"type": "array", "items": of(item)}),
        Shape::Map(value) => json!({"type": "object", "additionalProperties": of(value)}),
        Shape::Object(keys) => object(&[keys]),
        Shape::Either(shapes) => json!({"anyOf": shapes.iter().map(of).collect::<Json>()}),
        Shape::Block => json!({"$ref": "#/definitions/block"}),
        Shape::Definition => block_with(DEFINITION),
        Shape::Spec => block_with(SPEC),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::{BLOCK, CHECKS, Key, SPEC, Shape};
    use crate::RuleSet;
    use crate::ruleset::keys::RULE;

    /// Every value that the schema names for a shape.
    fn words(shape: &Shape) -> Vec<Json> {
        match shape {
            Shape::Words(words) => words.iter().map(|&word| word.into()).collect(),
            Shape::List(item) => words(item).into_iter().map(|word| json!([word])).collect(),
            Shape::Either(shapes) => shapes.iter().flat_map(words).collect(),
            Shape::Flag | Shape::True | Shape::Message => vec![true.into()],
            _ => Vec::new(),
        }
    }

    #[test]
    fn the_reader_takes_each_key_in_its_shape() {
        for (table, place) in [(SPEC, ""), (BLOCK, ""), (CHECKS, ""), (RULE, "/rules/0")] {
            for Key(name, shape, _) in table {
                let reads = |value: Json| {
                    let mut spec =
                        json!({"targets": [{"kind": "A"}], "minimum": 1, "rules": [{"rule": "a"}]});
                    spec.pointer_mut(place).unwrap()[name] = value;
                    let set =
                        json!({"apiVersion": "kcel/v1", "metadata": {"name": "a"}, "spec": spec});
                    RuleSet::read(&set, 0).is_ok()
                };
                assert!(words(shape).into_iter().all(reads), "{name}");
                let wrong = if matches!(shape, Shape::Number) { json!("a") } else { json!(-0.5) };
                assert_eq!(reads(wrong), matches!(shape, Shape::Any), "{name}");
            }
        }
    }
}
