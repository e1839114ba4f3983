//! A policy that was written with additions, with each expression in its stock form.

use kcel_admission::with_patch_types;
use kcel_blocks::embedded::admission;
use kcel_blocks::scope::variables_read;
use kcel_lower::Refusal;
use kcel_runtime::Environment;
use kcel_status::Path;
use kcel_value::Type;
use serde_json::Value as Json;

use crate::notes::{Notes, Spot};
use crate::policy::Scope;

/// The lists of a policy's `spec`, each with the places in an entry that hold an expression.
const LISTS: [(&str, &[&[&str]]); 5] = [
    ("matchConditions", &[&["expression"]]),
    ("variables", &[&["expression"]]),
    ("validations", &[&["expression"], &["messageExpression"]]),
    ("auditAnnotations", &[&["valueExpression"]]),
    ("mutations", &[&["applyConfiguration", "expression"], &["jsonPatch", "expression"]]),
];

struct Lowering<'l, 'v> {
    /// What its author's expressions see, and what the stock ones do.
    libraries: Environment,
    written: admission::Scope,
    stock: Scope<'l>,
    /// The variables that have no stock form.
    lost: Vec<String>,
    notes: &'l mut Notes<'v>,
}

/// `None` if nothing is left of it, or if it would match requests that it should not.
pub(crate) fn lower(
    (document, mut policy): (usize, Json),
    libraries: Environment,
    stock: Scope<'_>,
    notes: &mut Notes<'_>,
) -> Option<Json> {
    let (written, lost) = (stock.declared.clone(), Vec::new());
    let mut lowering = match policy["kind"] == "MutatingAdmissionPolicy" {
        true => Lowering {
            libraries: with_patch_types(libraries),
            written,
            stock: stock.mutating(),
            lost,
            notes,
        },
        false => Lowering { libraries, written, stock, lost, notes },
    };
    let mut has_effect = false;
    for (list, places) in LISTS {
        let Some(entries) = policy["spec"].get_mut(list).and_then(Json::as_array_mut) else {
            continue;
        };
        let mut paths = (0..).map(|index| Path::of(&["spec", list]).index(index));
        let count = entries.len();
        entries.retain_mut(|entry| {
            let at = paths.next().unwrap_or_else(Path::root);
            places.iter().all(|place| {
                lowering.place(entry, list, place, Spot::new(document, at.join(&Path::of(place))))
            })
        });
        has_effect |= !matches!(list, "matchConditions" | "variables") && !entries.is_empty();
        (list != "matchConditions" || entries.len() == count).then_some(())?;
    }
    has_effect.then_some(policy)
}

impl Lowering<'_, '_> {
    /// Lowers the expression at `place` in an entry, if it has one. False if the entry must go.
    fn place(&mut self, entry: &mut Json, list: &str, place: &[&str], spot: Spot) -> bool {
        let name = entry["name"].as_str().filter(|_| list == "variables").map(str::to_owned);
        let Some(slot) = place.iter().try_fold(&mut *entry, |json, key| json.get_mut(key)) else {
            return true;
        };
        let Some(text) = slot.as_str().filter(|text| !text.trim().is_empty()) else { return true };
        let (is_message, written) =
            (place == ["messageExpression"], self.written.environment(&self.libraries));
        let Ok(checked) = written.check(text) else { return true };
        let term = self.notes.term(&checked, spot.clone());
        let is_stock =
            self.stock.target(|it| it.accepts(&term) && it.environment.check(text).is_ok());
        let wanted =
            Some(checked.result_type()).filter(|ty| matches!(ty, Type::Bool | Type::String));
        let lost =
            variables_read(text).flatten().find(|read| self.lost.iter().any(|it| it == read));
        let lowered = match lost {
            Some(lost) => {
                Err(Refusal::new(format!("it reads `variables.{lost}`, which has no stock form")))
            }
            None if is_stock => Ok(None),
            None => self.stock.lower(&term, wanted).map(Some),
        };
        if let Some(name) = &name {
            let stock =
                lowered.as_ref().ok().and_then(Option::as_ref).map_or(&checked, |it| &it.checked);
            self.lost.extend(lowered.is_err().then(|| name.clone()));
            self.stock.declared.define(name, Some(stock.result_type()));
            self.written.define(name, Some(checked.result_type()));
        }
        match lowered {
            Ok(None) => {}
            Ok(Some(lowered)) => {
                if !is_message {
                    self.stock.advise(&lowered.text, &term, &spot, self.notes);
                }
                *slot = lowered.text.into();
            }
            // The verdict does not hang on it.
            Err(_) if is_message => {
                _ = entry.as_object_mut().and_then(|it| it.remove("messageExpression"))
            }
            Err(refusal) => {
                self.notes.refuse(&spot, refusal);
                return false;
            }
        }
        true
    }
}
