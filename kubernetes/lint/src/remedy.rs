//! Finding size bounds under which rules fit their budget, by estimating them again.
//!
//! All the bounds that matter are raised together as far as they go, so that no list is starved
//! for another's sake. Then each is dropped if it can be, or else raised alone. A field that several
//! versions have gets one bound.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::LazyLock;

use kcel_checker::{Bounds, SizeHints, estimate, estimate_with_paths};
use kcel_openapi::{Schema, declares_identity};
use kcel_status::Path;
use kcel_value::escape;

use crate::cost::{Priced, cardinality, multiplicity, sum};
use crate::cursor::{Cursor, Edge};
use crate::{Bound, Remedy, RuleCost};

/// The values worth suggesting.
const ROUND: [u64; 31] = [
    1, 2, 3, 4, 5, 8, 10, 16, 20, 32, 50, 64, 100, 128, 200, 256, 512, 1_000, 1_024, 2_048, 4_096,
    8_192, 10_000, 16_384, 32_768, 65_536, 100_000, 131_072, 262_144, 524_288, 1_000_000,
];
/// A string is given this many characters for each item that a list is given.
const CHARACTERS_PER_ITEM: u64 = 16;
/// Bounds that the author chose are left alone while the missing ones can be this high.
const ROOMY: u64 = 16;
/// Refining a set of bounds stops after this many nodes have been estimated.
const MAX_WORK: usize = 2_000_000;

/// From here up, an estimate is only a fraction of a size that is unknown.
pub(crate) const UNBOUNDED: u64 = 1 << 59;

/// A bound that the schema has or could have.
struct Knob {
    /// With no suggestion yet.
    bound: Bound,
    /// The schema's minimum.
    floor: u64,
    /// The size that the estimator reckons for each unit.
    unit: u64,
    /// The expressions that it bears on.
    users: Vec<usize>,
}

/// The knobs of one expression.
#[derive(Default)]
struct Wiring {
    /// By the estimator's path, without its first step.
    sizes: HashMap<Vec<String>, usize>,
    /// Each of them, by its node in the expression's own schema.
    nodes: BTreeMap<Path, usize>,
    /// For each node above the rule: its multiplicity, and the knob for that.
    factors: Vec<(Option<u64>, Option<usize>)>,
}

struct Search<'p, 'a, 's> {
    /// Each after the number of its schema, in that order.
    priced: &'p [(usize, Priced<'a, 's>)],
    /// For the sum of one schema.
    limit: u64,
    wiring: Vec<Wiring>,
    knobs: Vec<Knob>,
    /// For each knob; `None` leaves the schema as it is.
    values: Vec<Option<u64>>,
    /// For each expression, under those values.
    costs: Vec<u64>,
    work: usize,
}

/// Whether the lowest bounds bring an expression within its limit.
pub(crate) fn can_fit(one: &Priced<'_, '_>) -> bool {
    Search::new(&[(0, one.clone())], u64::MAX).set_level(1, true)
}

/// Bounds under which each of `priced` is within its limit, and the sum of each schema within
/// `limit`. Beside each expression are those that bear on it.
pub(crate) fn find(priced: &[(usize, Priced<'_, '_>)], limit: u64) -> Option<Vec<Remedy>> {
    let mut search = Search::new(priced, limit);
    let mut level = search.highest_level(false).map(|level| (level, false));
    if level.is_none_or(|(level, _)| level < ROOMY) {
        let lowering = search
            .highest_level(true)
            .filter(|&all| level.is_none_or(|(missing, _)| all > missing));
        level = lowering.map(|level| (level, true)).or(level);
    }
    let (level, may_lower) = level?;
    search.set_level(level, may_lower);
    search.refine();

    let bound = |(path, &knob): (&Path, &usize)| {
        let suggested = search.values[knob]?.cast_signed();
        Some(Bound { path: path.clone(), suggested, ..search.knobs[knob].bound.clone() })
    };
    let remedies = search.wiring.iter().zip(&search.costs).map(|(wiring, &cost)| Remedy {
        bounds: wiring.nodes.iter().filter_map(bound).collect(),
        cost,
        ..Remedy::default()
    });
    Some(remedies.collect())
}

impl<'p, 'a, 's> Search<'p, 'a, 's> {
    fn new(priced: &'p [(usize, Priced<'a, 's>)], limit: u64) -> Self {
        let (mut knobs, mut by_field) = (Vec::<Knob>::new(), HashMap::new());
        let mut wiring = Vec::new();
        for (user, (_, one)) in priced.iter().enumerate() {
            let mut nodes = BTreeMap::new();
            let mut connect = |node: &Cursor<'_>| {
                let knob = Knob::of(node)?;
                let Bound { at, keyword, current, caveat, path, .. } = knob.bound.clone();
                let field = (at, keyword, current, caveat, knob.floor, knob.unit);
                let index = *by_field.entry(field).or_insert(knobs.len());
                nodes.insert(path, index);
                knobs.extend((index == knobs.len()).then_some(knob));
                if knobs[index].users.last() != Some(&user) {
                    knobs[index].users.push(user);
                }
                Some(index)
            };
            let mut own = Wiring::default();
            for path in estimate_with_paths(&one.expression.checked, one.scope).1 {
                let Some((_, steps)) =
                    path.split_first().filter(|(first, _)| *first != "variables")
                else {
                    continue;
                };
                let knob = follow(&one.site.node, steps).and_then(|node| connect(&node));
                own.sizes.extend(knob.map(|knob| (steps.to_vec(), knob)));
            }
            for (depth, parent, _) in one.site.node.links().filter(|_| !one.cost.is_message) {
                let is_collection = matches!(&*parent.type_name, "array" | "object");
                let knob = is_collection.then(|| connect(&one.site.node.cut(depth))).flatten();
                own.factors.push((multiplicity(parent), knob));
            }
            wiring.push(Wiring { nodes, ..own });
        }
        let costs = priced.iter().map(|(_, one)| one.cost.total).collect();
        Self { priced, limit, wiring, values: vec![None; knobs.len()], knobs, costs, work: 0 }
    }

    fn highest_level(&mut self, may_lower: bool) -> Option<u64> {
        ROUND[..ROUND.partition_point(|&level| self.set_level(level, may_lower))].last().copied()
    }

    /// Gives every list `level` items, and says whether that fits.
    fn set_level(&mut self, level: u64, may_lower: bool) -> bool {
        for (knob, value) in self.knobs.iter().zip(&mut self.values) {
            let wanted =
                if knob.bound.keyword == "maxLength" { level * CHARACTERS_PER_ITEM } else { level };
            let round =
                ROUND.into_iter().rfind(|&round| round <= wanted).unwrap_or(wanted).max(knob.floor);
            *value = Some(round)
                .filter(|&round| knob.bound.current.is_none() || may_lower && knob.lowers(round));
        }
        self.costs = (0..self.priced.len()).map(|user| self.cost(user)).collect();
        self.fits()
    }

    fn refine(&mut self) {
        // The author's own bounds have the first claim to be left alone.
        let mut order: Vec<usize> = (0..self.knobs.len()).collect();
        order.sort_by_key(|&knob| self.knobs[knob].bound.current.is_none());
        for &knob in &order {
            self.attempt(knob, None);
        }
        for &knob in &order {
            let Some(value) = self.values[knob] else { continue };
            let mut higher = self.knobs[knob].candidates();
            higher.retain(|&candidate| candidate > value);
            // The last attempt to succeed is the highest, and is the one that stays.
            _ = higher.partition_point(|&candidate| self.attempt(knob, Some(candidate)));
        }
    }

    /// Keeps `value` for a knob if everything still fits with it.
    fn attempt(&mut self, knob: usize, value: Option<u64>) -> bool {
        if self.values[knob] == value || self.work > MAX_WORK {
            return false;
        }
        let earlier = std::mem::replace(&mut self.values[knob], value);
        let mut replaced = Vec::new();
        for user in self.knobs[knob].users.clone() {
            let cost = self.cost(user);
            replaced.push((user, std::mem::replace(&mut self.costs[user], cost)));
            self.work += self.priced[user].1.expression.checked.ast().spans.id_count();
        }
        self.work += self.costs.len() / 100;
        let fits = self.fits();
        if !fits {
            self.values[knob] = earlier;
            replaced.into_iter().for_each(|(user, cost)| self.costs[user] = cost);
        }
        fits
    }

    fn fits(&self) -> bool {
        let mut costs = self.costs.iter().copied();
        self.costs.iter().all(|&cost| cost <= RuleCost::LIMIT)
            && self
                .priced
                .chunk_by(|one, other| one.0 == other.0)
                .all(|schema| sum(costs.by_ref().take(schema.len())) <= self.limit)
    }

    fn cost(&self, user: usize) -> u64 {
        let (_, one) = &self.priced[user];
        let factors = self.wiring[user].factors.iter();
        let factors = factors.map(|&(own, knob)| knob.and_then(|knob| self.values[knob]).or(own));
        let once = estimate(&one.expression.checked, &Trial { search: self, user }).max;
        once.saturating_mul(cardinality(one.scope, factors))
    }
}

/// The sizes that an expression would be given under the values of a search.
struct Trial<'t, 'p, 'a, 's> {
    search: &'t Search<'p, 'a, 's>,
    user: usize,
}

impl SizeHints for Trial<'_, '_, '_, '_> {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        let Search { priced, wiring, knobs, values, .. } = self.search;
        let known = priced[self.user].1.scope.size(path)?;
        let steps: Vec<String> = path.iter().skip(1).map(|&step| step.to_owned()).collect();
        let knob = wiring[self.user].sizes.get(&steps).copied();
        let tried = knob.and_then(|knob| Some(values[knob]?.saturating_mul(knobs[knob].unit)));
        Some(tried.map_or(known, Bounds::up_to))
    }
}

/// The node that the estimator's `steps` lead to from `start`.
fn follow<'s>(start: &Cursor<'s>, steps: &[String]) -> Option<Cursor<'s>> {
    static STRING: LazyLock<Schema> =
        LazyLock::new(|| Schema { type_name: "string".into(), ..Schema::default() });
    const IMPLIED: [&str; 5] = ["apiVersion", "kind", "metadata", "name", "generateName"];
    let mut node = start.clone();
    for step in steps {
        let schema = node.schema();
        node.steps.push(match step.as_str() {
            "@items" | "@values" if schema.type_name == "array" => {
                (Edge::Items, schema.items.as_deref()?)
            }
            "@items" | "@values" => (Edge::Values, schema.additional_schema()?),
            escaped => match schema.properties.get_key_value(&*escape::unescape(escaped)?) {
                Some((name, property)) => (Edge::Property(name), property),
                None => {
                    (Edge::Property(IMPLIED.into_iter().find(|name| *name == escaped)?), &*STRING)
                }
            },
        });
    }
    Some(node)
}

impl Knob {
    fn of(node: &Cursor<'_>) -> Option<Self> {
        let schema = node.schema();
        let (keyword, current, floor, unit) =
            match (schema.type_name.as_str(), schema.format.as_str()) {
                _ if schema.int_or_string => ("maxLength", schema.max_length, schema.min_length, 4),
                ("array", _) => ("maxItems", schema.max_items, schema.min_items, 1),
                ("object", _) if schema.additional_properties.is_some() => {
                    ("maxProperties", schema.max_properties, schema.min_properties, 1)
                }
                ("string", "date" | "date-time" | "duration") => return None,
                ("string", "byte") => ("maxLength", schema.max_length, schema.min_length, 1),
                // An enum bounds a string already.
                ("string", _) if schema.allowed.is_empty() || schema.max_length.is_some() => {
                    ("maxLength", schema.max_length, schema.min_length, 4)
                }
                _ => return None,
            };
        let needs_identity =
            node.resources_above_meta().any(|depth| !declares_identity(node.ancestor(depth)));
        let current = current.filter(|_| !needs_identity);
        let is_bounded = |member: &Schema| {
            member.max_items.or(member.max_length).or(member.max_properties).is_some()
        };
        let caveat = match needs_identity {
            true => Some(
                "a bound in a resource's own fields counts only if its schema declares all of \
                 apiVersion, kind, metadata.name and metadata.generateName",
            ),
            false => schema
                .all_of
                .iter()
                .any(is_bounded)
                .then_some("a bound inside `allOf` does not count"),
        };
        let bound =
            Bound { path: node.path(), at: node.field(), keyword, current, suggested: 0, caveat };
        Some(Self {
            bound,
            floor: floor.unwrap_or_default().max(0).unsigned_abs(),
            unit,
            users: Vec::new(),
        })
    }

    /// In ascending order. A bound that is already there is lowered no more than two digits need.
    fn candidates(&self) -> Vec<u64> {
        if self.bound.current.is_none() {
            return ROUND.into();
        }
        let scaled =
            (0..17).flat_map(|power| (10..100).map(move |digits| digits * 10_u64.pow(power)));
        (1..10).chain(scaled).take_while(|&value| self.lowers(value)).collect()
    }

    fn lowers(&self, value: u64) -> bool {
        self.bound.current.is_none_or(|current| value.cast_signed() < current)
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rewritten = self.rewritten.iter().map(|(_, text)| format!("write `{text}` instead"));
        let bounds =
            self.bounds.iter().map(|Bound { at, keyword, current, suggested, .. }| match current {
                None => format!("add `{keyword}: {suggested}` to {}", named(at)),
                Some(current) => {
                    format!("lower `{keyword}` of {} from {current} to {suggested}", named(at))
                }
            });
        let steps: Vec<String> = rewritten.chain(bounds).collect();
        match steps.split_last() {
            Some((last, others @ [_, ..])) => write!(f, "{} and {last}", others.join(", "))?,
            _ => f.write_str(&steps.concat())?,
        }
        write!(f, ": the estimate is then {}", grouped(self.cost))?;
        let caveats: BTreeSet<_> = self.bounds.iter().filter_map(|bound| bound.caveat).collect();
        caveats.iter().try_for_each(|caveat| write!(f, " ({caveat})"))
    }
}

/// A field of an object, in a sentence.
pub(crate) fn named(field: &str) -> String {
    if field.is_empty() { "the root".into() } else { format!("`{field}`") }
}

/// A cost with its thousands set apart.
pub(crate) fn grouped(cost: u64) -> String {
    if cost >= UNBOUNDED {
        return "unbounded".into();
    }
    let mut digits = cost.to_string();
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    digits
}
