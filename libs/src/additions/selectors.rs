//! Label selectors, as objects or maps with `matchLabels` and `matchExpressions`.

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Availability, Call, Charge, Cost, Failed, Library, Outcome, Overload};
use kcel_value::{Kind, Release, Type, Value, work};

use super::reading::fault;
use crate::go::Quoted;
use crate::{labels, names};

/// An entry of `matchExpressions`, or one of `matchLabels` as `In` with one value.
struct Requirement<'r> {
    key: &'r str,
    operator: &'r str,
    /// They are strings.
    values: &'r [Value<'r>],
}

/// Go reads a null as a field that is not there.
fn field<'a>(object: Value<'a>, name: &str) -> Option<Value<'a>> {
    object.field(name).filter(|value| value.kind() != Kind::Null)
}

fn typed<T>(call: &mut Call<'_, '_>, part: Option<T>) -> Result<T, Failed> {
    part.ok_or_else(|| call.fail_with("the argument is not a label selector"))
}

/// A selector can hold one long string many times over, so each is counted as work.
#[inline(always)]
fn string<'a>(call: &mut Call<'_, 'a>, value: Option<Value<'a>>) -> Result<&'a str, Failed> {
    let text = typed(call, value.map_or(Some(""), Value::as_str))?;
    call.work(8 + work::of_bytes(4 * text.len()))?;
    Ok(text)
}

fn items<'a>(
    call: &mut Call<'_, 'a>,
    object: Value<'a>,
    name: &str,
) -> Result<&'a [Value<'a>], Failed> {
    typed(call, object.as_map())?;
    typed(call, field(object, name).map_or(Some(&[][..]), Value::as_items))
}

/// Goes through the first argument's requirements until `visit` gives something.
fn find<'a, T>(
    call: &mut Call<'_, 'a>,
    mut visit: impl FnMut(&mut Call<'_, 'a>, &Requirement<'_>) -> Result<Option<T>, Failed>,
) -> Result<Option<T>, Failed> {
    let selector = call.arg(0);
    let expressions = items(call, selector, "matchExpressions")?;
    let pairs = field(selector, "matchLabels").map(|map| typed(call, map.as_map())).transpose()?;
    for (key, value) in pairs.into_iter().flat_map(|pairs| pairs.iter()) {
        let (key, values) = (string(call, Some(key))?, &[value]);
        string(call, Some(value))?;
        if let Some(found) = visit(call, &Requirement { key, operator: "In", values })? {
            return Ok(Some(found));
        }
    }
    for &expression in expressions {
        let values = items(call, expression, "values")?;
        values.iter().try_for_each(|&value| string(call, Some(value)).map(drop))?;
        let requirement = Requirement {
            values,
            key: string(call, field(expression, "key"))?,
            operator: string(call, field(expression, "operator"))?,
        };
        if let Some(found) = visit(call, &requirement)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn matches<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let given = call.map(1)?;
    let unmet = find(call, |call, requirement @ Requirement { key, operator, .. }| {
        let label = call.metered(|meter| given.get(Value::string(key), meter))?;
        let label = label.map(|label| label.as_str().ok_or_else(|| call.no_such_overload()));
        Ok((!labels::meets(label.transpose()?, operator, requirement.values())).then_some(()))
    })?;
    Ok(Value::bool(unmet.is_none()))
}

impl Requirement<'_> {
    fn values(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter_map(|value| value.as_str())
    }

    fn is_valid(&self, release: Release) -> bool {
        let wants_values = matches!(self.operator, "In" | "NotIn");
        (wants_values || matches!(self.operator, "Exists" | "DoesNotExist"))
            && wants_values != self.values.is_empty()
            && names::qualified_name(self.key, release).is_empty()
            && self.values().all(|value| names::label_value(value, release).is_empty())
    }

    /// The error of `labels.NewRequirement`.
    #[cold]
    fn fault(&self, call: &mut Call<'_, '_>, release: Release) -> Result<Option<String>, Failed> {
        let name_fault = |place: &str, name: &str, check: names::Validator| {
            let faults = Some(check(name, release)).filter(|faults| !faults.is_empty())?;
            Some(format!("{place}: Invalid value: {}: {}", Quoted(name), faults.join("; ")))
        };
        let mut faults = Vec::from_iter(name_fault("key", self.key, names::qualified_name));
        match (self.operator, self.values.is_empty()) {
            ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => {}
            ("In" | "NotIn", true) => faults.push(
                "values: Invalid value: null: for 'in', 'notin' operators, values set can't be empty"
                    .into(),
            ),
            ("Exists" | "DoesNotExist", false) => {
                let values = Vec::from_iter(self.values().map(|one| Quoted(one).to_string()));
                faults.push(format!(
                    "values: Invalid value: [{}]: values set must be empty for exists and does not exist",
                    values.join(",")
                ));
            }
            (other, _) => {
                return Ok(Some(format!("{} is not a valid label selector operator", Quoted(other))));
            }
        }
        for (index, value) in self.values().enumerate() {
            if let Some(fault) = name_fault("", value, names::label_value) {
                // Each repeats the key.
                let size = self.key.len() + fault.len();
                call.reserve(size)?;
                call.work(size as u64)?;
                faults.push(format!("values[{index}][{}]{fault}", self.key));
            }
        }
        Ok(if faults.len() > 1 { Some(format!("[{}]", faults.join(", "))) } else { faults.pop() })
    }
}

/// One, and one for each requirement. No schema bounds those for the estimate.
fn price() -> Cost {
    let charge = Charge::of_arguments(|args| {
        let size = |name| field(args[0], name).map_or(0, Value::cost_size);
        1 + size("matchLabels") + size("matchExpressions")
    });
    Cost::new(charge, |_| Estimate::new(Bounds::new(1, ESTIMATED_REQUIREMENTS))).by_name()
}

const ESTIMATED_REQUIREMENTS: u64 = 1000;

pub(super) fn library(release: Release) -> Library {
    let params = [Type::Dyn, Type::map(Type::String, Type::String)];
    let message = Type::optional(Type::String);
    Library::new("Label selectors", Availability::Addition)
        .doc("A selector is an object or a map with `matchLabels` and `matchExpressions`.")
        .with([
            Overload::global("labelSelector.matches", "label_selector_matches", params, Type::Bool)
                .run(matches)
                .cost(price())
                .doc("Whether the labels meet every requirement. None meet an unknown operator.")
                .example(
                    "labelSelector.matches({'matchLabels': {'a': 'b'}}, {'a': 'b', 'c': 'd'})",
                    "true",
                ),
            Overload::global("labelSelector.validate", "label_selector_validate", [Type::Dyn], message)
                .run(move |call| {
                    let found = find(call, |call, requirement| match requirement.is_valid(release) {
                        true => Ok(None),
                        false => requirement.fault(call, release),
                    })?;
                    fault(call, found)
                })
                .cost(price())
                .doc("What is wrong with the first faulty requirement; none if there is none.")
                .example(
                    "labelSelector.validate({'matchExpressions': [{'key': 'a', 'operator': 'Is'}]}).value()",
                    r#"'"Is" is not a valid label selector operator'"#,
                ),
        ])
}
