//! From what size a stock form may meet the cost limit when it runs.

use kcel_checker::{Bounds, EstimatorVersion, SizeHints};
use kcel_lower::{LARGEST_SIZE, Term, size_at_limit};
use kcel_openapi::Schema;
use kcel_runtime::Environment;
use kcel_value::escape;

use crate::notes::{Notes, Spot};
use crate::reads::{objects, reads};
use crate::view::member;

/// A longer name is denied anyway.
const LONGEST_NAME: u64 = 253;

/// The schema of `self` or `object`, if it is known. Sizes are in characters, as they are at run time.
pub(crate) struct Sizes<'s>(pub Option<&'s Schema>);

impl Sizes<'_> {
    /// `measure` of the schema at some steps.
    fn at<S: AsRef<str>>(&self, steps: &[S], measure: fn(&Schema) -> u64) -> Option<u64> {
        let steps = Vec::from_iter(steps.iter().map(AsRef::as_ref));
        if let ["metadata", "name" | "generateName" | "namespace"] | ["metadata", "labels", _] =
            steps[..]
        {
            return Some(LONGEST_NAME);
        }
        let found = steps.into_iter().try_fold(self.0?, |schema, step| match step {
            // The estimator takes a `dyn` list for a map.
            "@keys" | "@items" => schema.items.as_deref(),
            "@values" => schema.items.as_deref().or(schema.additional_schema()),
            _ => member(schema, step).or_else(|| schema.property(&escape::unescape(step)?)),
        });
        found.map(measure)
    }
}

fn bound(schema: &Schema) -> u64 {
    let stated = match &*schema.type_name {
        "array" => schema.max_items,
        "object" if schema.values().is_some() => schema.max_properties,
        "string" if !schema.allowed.is_empty() => {
            schema.allowed.iter().map(|one| one.as_str().map_or(0, str::len) as i64).max()
        }
        "string" | "" => schema.max_length,
        _ => Some(1),
    };
    stated.map_or(LARGEST_SIZE, |size| size.max(0).unsigned_abs())
}

fn largest(schema: &Schema) -> u64 {
    schema.children().map(largest).fold(bound(schema), u64::max)
}

impl SizeHints for Sizes<'_> {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        objects(path[0])?;
        self.at(&path[1..], bound).map(Bounds::up_to)
    }
}

/// An expression as it will run.
pub(crate) struct Measured<'m> {
    pub text: &'m str,
    /// The same with its variables written out, which tells what it reads.
    pub term: &'m Term,
    /// The first that it compiles in counts.
    pub environments: &'m [Environment],
    pub sizes: Sizes<'m>,
    /// The field of `self`; empty for the whole object.
    pub at: &'m [String],
}

impl Measured<'_> {
    pub fn advise(&self, spot: &Spot, notes: &mut Notes<'_>) {
        let checked = self.environments.iter().find_map(|environment| {
            // Older estimators take a selection from `dyn` to be free.
            let mut exact = environment.clone();
            exact.declarations.options.estimator = EstimatorVersion::Model;
            exact.check(self.text).ok()
        });
        let read =
            reads(self.term, &objects).into_iter().filter(|read| read.is_whole).map(|read| {
                let field = [self.at, &read.path].concat().join(".").replace(".*", "[*]");
                (field, self.sizes.at(&read.path, largest).unwrap_or(LARGEST_SIZE))
            });
        let others = ["variables", "params"].into_iter().filter(|name| self.term.reads(name));
        let mut read =
            Vec::from_iter(read.chain(others.map(|name| (name.to_owned(), LARGEST_SIZE))));
        let most = read.iter().map(|(_, size)| *size).max();
        let Some(size) =
            checked.zip(most).and_then(|(it, most)| size_at_limit(&it, &self.sizes, most))
        else {
            return;
        };
        read.retain(|(field, largest)| *largest >= size && !field.is_empty());
        read.sort();
        read.dedup();
        let fields = Vec::from_iter(read.into_iter().map(|(field, _)| field));
        let is_few = (1..=3).contains(&fields.len()) && !self.term.reads("variables");
        notes.may_meet_limit(
            spot,
            size,
            if is_few { fields.join(" or ") } else { "what it reads".into() },
        );
    }
}
