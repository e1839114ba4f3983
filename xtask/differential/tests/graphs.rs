//! Conditions that are planned as graphs give the value, error and cost that plain plans give.
#![cfg(test)]

use std::sync::Arc;

use fastrand::Rng;
use kcel_runtime::{Context, Environment, Planning, Program};
use kcel_value::{Arena, Layout, LayoutKind, ObjectBuilder, Release, Type, Value};

const TEXTS: [&str; 9] = [
    "",
    "a",
    "name",
    "/a//b",
    "/a/../b%2f",
    "RequestHeaderModifier",
    "ééééééé",
    "RequestHeadarModifier",
    "kind",
];
const PARTS: [&str; 7] = ["/", "//", "/../", "%2f", "é", "Header", "0123456789"];
const FIELDS: [&str; 8] = ["kind", "name", "on", "port", "tags", "labels", "spec", "items"];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Writes conditions over objects that have all of `FIELDS`, two levels down.
struct Writer {
    rng: Rng,
    /// What is in scope, and how many levels lie below each.
    objects: Vec<(String, usize)>,
    strings: Vec<String>,
}

impl Writer {
    fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), objects: vec![("self".into(), 2)], strings: Vec::new() }
    }

    fn object(&mut self) -> (String, usize) {
        let (mut path, mut levels) = self.objects[self.rng.usize(..self.objects.len())].clone();
        while levels > 0 && self.rng.u32(..5) < 2 {
            path += pick(&mut self.rng, &[".spec", ".spec", ".spec", ".items[0]"]);
            levels -= 1;
        }
        (path, levels)
    }

    fn string(&mut self) -> String {
        match (self.rng.u32(..6), self.strings.last().cloned()) {
            (0 | 1, Some(variable)) => variable,
            (2, Some(key)) => format!("{}.labels[{key}]", self.object().0),
            _ => format!("{}.{}", self.object().0, pick(&mut self.rng, &FIELDS[..2])),
        }
    }

    fn test(&mut self) -> String {
        let ((object, levels), string) = (self.object(), self.string());
        let (text, part) = (pick(&mut self.rng, &TEXTS), pick(&mut self.rng, &PARTS));
        let (equals, number) = (pick(&mut self.rng, &["==", "!="]), self.rng.i64(-1..4));
        let order = pick(&mut self.rng, &["<", "<=", ">", ">=", "==", "!="]);
        match self.rng.u32(..23) {
            0..=2 => format!("has({object}.{})", pick(&mut self.rng, &FIELDS[..6])),
            3..=5 => format!("{string} {equals} '{text}'"),
            6 => format!("{string} in ['{text}', 'a']"),
            7 => format!("{string}.contains('{part}') || {string}.contains('a')"),
            8 => format!("{string}.contains('{part}')"),
            9 => format!("{string}.startsWith('{part}') || {string}.endsWith('{text}')"),
            10 => format!("{string}.matches('^[a-z/]*$')"),
            11 => format!("{string} {equals} {}", self.string()),
            12 => format!("{object}.port {order} {number}"),
            13 => format!("size({string}) {order} {number} && {object}.tags.size() {order} 2"),
            14 => format!("{object}.on {}", pick(&mut self.rng, &["", "== true", "== false"])),
            15 => format!("'{text}' in {object}.labels"),
            16 => format!("{string} in {object}.{}", pick(&mut self.rng, &["labels", "tags"])),
            17 => format!("{object}.port {equals} {}.port", self.object().0),
            18 => format!("has({object}.name) && {object}.name {equals} '{text}'"),
            19 if levels > 0 => {
                format!("has({object}.spec) && has({object}.spec.on) && {object}.spec.on")
            }
            20 => format!("!has({object}.on) || !{object}.on"),
            21 => format!("has({object}.on) ? {object}.on : false"),
            _ => pick(&mut self.rng, &["true", "false", "self.tags == []"]).to_owned(),
        }
    }

    fn looping(&mut self, depth: u32) -> String {
        let ((object, levels), variable) = (self.object(), format!("v{depth}"));
        let before = (self.objects.len(), self.strings.len());
        let range = pick(
            &mut self.rng,
            &["items", "items", "tags", "labels"][2 * usize::from(levels == 0)..],
        );
        match range {
            "items" => self.objects.extend(vec![(variable.clone(), levels - 1); 3]),
            _ => self.strings.push(variable.clone()),
        }
        let depth = if self.rng.bool() { 0 } else { depth - 1 };
        let call = format!("({variable}, {})", self.condition(depth));
        self.objects.truncate(before.0);
        self.strings.truncate(before.1);
        match pick(&mut self.rng, &["all", "exists", "exists_one", "<= 1", "!= 2", "map", "chain"])
        {
            "chain" => {
                let last = ["map(it, 1)", "filter(it, it != 'a')", "map(it, it != '', [it])"];
                let last = pick(&mut self.rng, &last);
                let last =
                    if range == "items" { "map(it, it.port).filter(it, it > 0)" } else { last };
                format!("size({object}.{range}.filter{call}.{last}) == 1")
            }
            "map" => format!("{object}.{range}.map{call}.exists(it, it)"),
            name if name.contains(' ') => format!("{object}.{range}.filter{call}.size() {name}"),
            name => format!("{object}.{range}.{name}{call}"),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let choice = if depth == 0 { 0 } else { self.rng.u32(..12) };
        let mut part = || self.condition(depth - 1);
        match choice {
            0 => format!("({})", self.test()),
            1 => format!("!({})", part()),
            2..=4 => format!("({} && {})", part(), part()),
            5 | 6 => format!("({} || {})", part(), part()),
            7 => format!("({} ? {} : {})", part(), part(), part()),
            8 => format!("(({}) == ({}))", part(), part()),
            _ => format!("({})", self.looping(depth)),
        }
    }
}

/// Makes objects in each of the forms that they come in, now and then with a field that is wrong.
struct Maker<'a> {
    rng: Rng,
    arena: &'a Arena,
    /// With none, objects are plain maps.
    layouts: &'a [Arc<Layout>],
    faults_in_100: u32,
}

impl<'a> Maker<'a> {
    fn text(&mut self) -> Value<'a> {
        let text = pick(&mut self.rng, &TEXTS);
        if self.rng.u32(..8) == 0 { Value::string(text) } else { Value::measured_string(text) }
    }

    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Value<'a>) -> Value<'a> {
        let items: Vec<_> = (0..self.rng.usize(..4)).map(|_| item(self)).collect();
        self.arena.list(items)
    }

    fn field(&mut self, name: &str, levels: usize) -> Value<'a> {
        let optional = self.arena.optional(Some(Value::TRUE));
        let wrong = [Value::NULL, Value::invalid("wrong"), Value::uint(1), optional, Value::NONE];
        match name {
            _ if self.rng.u32(..100) < self.faults_in_100 => pick(&mut self.rng, &wrong),
            _ if self.rng.u32(..100) < 3 * self.faults_in_100 => Value::ABSENT,
            "kind" | "name" => self.text(),
            "on" => Value::bool(self.rng.bool()),
            "port" => Value::int(self.rng.i64(-1..4)),
            "tags" => self.list(Self::text),
            "labels" => {
                let entries: Vec<_> = (0..3).map(|_| (self.text(), self.text())).collect();
                self.arena.map(entries)
            }
            _ if levels == 0 => Value::ABSENT,
            "spec" => self.object(levels - 1),
            _ => self.list(|maker| maker.object(levels - 1)),
        }
    }

    fn object(&mut self, levels: usize) -> Value<'a> {
        let fields = FIELDS.map(|name| (name, self.field(name, levels)));
        let present = fields.into_iter().filter(|(_, value)| !value.is_absent());
        let Some(layout) = self.layouts.get(self.rng.usize(..self.layouts.len().max(1))) else {
            return self.arena.map(present.map(|(name, value)| (Value::string(name), value)));
        };
        let mut object = ObjectBuilder::new(self.arena, layout);
        present.for_each(|(name, value)| object.set(layout.slot(name).unwrap(), value));
        object.finish()
    }
}

fn declared(levels: usize) -> Type {
    let strings = [Type::list(Type::String), Type::map(Type::String, Type::String)];
    let own = [Type::String, Type::String, Type::Bool, Type::Int].into_iter().chain(strings);
    let below = levels.checked_sub(1).map(declared).map(|below| [below.clone(), Type::list(below)]);
    Type::object(
        format!("Level{levels}"),
        FIELDS.into_iter().zip(own.chain(below.into_iter().flatten())),
    )
}

fn environment(round: u64) -> Environment {
    let release = match round % 5 {
        0 => Release::v1(37),
        1 => Release::LATEST,
        _ => Release::DEFAULT,
    };
    let declared = if round.is_multiple_of(2) { Type::Dyn } else { declared(2) };
    kcel_libs::environment(release, false).with_variable("self", declared)
}

fn layouts() -> [Vec<Arc<Layout>>; 4] {
    let (plain, typed) = (LayoutKind::Plain, LayoutKind::Typed);
    let backwards = Layout::new(plain, FIELDS.into_iter().rev());
    let one = |kind| Layout::new(kind, FIELDS);
    [vec![one(plain)], vec![one(typed)], vec![one(typed), backwards], Vec::new()]
}

fn objects<'a>(round: u64, arena: &'a Arena, layouts: &'a [Vec<Arc<Layout>>]) -> Vec<Value<'a>> {
    let mut objects = Vec::new();
    for layouts in layouts {
        let mut maker = Maker { rng: Rng::with_seed(round), arena, layouts, faults_in_100: 0 };
        for faults_in_100 in [0, 0, 1, 3, 8] {
            maker.faults_in_100 = faults_in_100;
            objects.push(maker.object(2));
        }
    }
    objects
}

fn answer<'a>(program: &'a Program, object: Value<'a>, arena: &'a Arena) -> (String, u64) {
    let mut cx = Context::new(arena);
    let outcome = program.evaluate(&mut cx, &[object]);
    (outcome.map_or_else(|_| cx.failure().to_string(), |value| format!("{value:?}")), cx.cost())
}

/// `KCEL_ROUNDS` asks for a longer search.
fn rounds() -> std::ops::Range<u64> {
    0..std::env::var("KCEL_ROUNDS").map_or(800, |rounds| rounds.parse().unwrap())
}

#[test]
fn a_graph_agrees_with_the_plain_plan() {
    let (layouts, mut answers) = (layouts(), [0; 3]);
    for round in rounds() {
        let (environment, source) = (environment(round), Writer::new(round).condition(3));
        let checked = environment.check(&source).unwrap();
        let [plain, optimised] = [Planning::Plain, Planning::Optimised]
            .map(|planning| environment.plan_with(&checked, planning).unwrap());
        let arena = Arena::new();
        for object in objects(round, &arena, &layouts) {
            let expected = answer(&plain, object, &arena);
            assert_eq!(answer(&optimised, object, &arena), expected, "{source} on {object:?}");
            answers
                [["true", "false"].iter().position(|it| expected.0.contains(it)).unwrap_or(2)] += 1;
        }
    }
    assert!(answers.iter().all(|&count| count > 2000), "true, false and errors: {answers:?}");
}

#[test]
fn joined_rules_hold_and_cost_as_separate_ones_do() {
    let (layouts, mut held, mut missed) = (layouts(), 0, 0);
    for round in rounds() {
        let (environment, mut writer) = (environment(round), Writer::new(round));
        let rule = |_| format!("{} || {}", writer.condition(2), writer.condition(1));
        let sources: Vec<_> = (0..1 + round % 6).map(rule).collect();
        let checked: Vec<_> = sources.iter().map(|it| environment.check(it).unwrap()).collect();
        let plan = |rule| environment.plan_with(rule, Planning::Plain).unwrap();
        let separate: Vec<_> = checked.iter().map(plan).collect();
        let joined = environment.plan_all(&checked.iter().collect::<Vec<_>>()).unwrap();
        let arena = Arena::new();
        for object in objects(round, &arena, &layouts) {
            let answers = separate.iter().map(|rule| answer(rule, object, &arena));
            let expected: Option<u64> =
                answers.map(|(answer, cost)| answer.contains("true").then_some(cost)).sum();
            let mut cx = Context::new(&arena);
            if joined.hold(&mut cx, object) {
                assert_eq!(Some(cx.cost()), expected, "{sources:#?} on {object:?}");
                held += 1;
            } else {
                // A rule may absorb an error, at which the graph gives up.
                missed += u32::from(expected.is_some());
            }
        }
    }
    assert!(held > 2000 && missed < held / 2, "{held} held, and {missed} more should have");
}

#[test]
fn the_largest_graphs_fit_a_small_stack() {
    let environment = environment(0);
    let run = move || {
        let (arena, layouts) = (Arena::new(), layouts());
        let object = objects(0, &arena, &layouts[3..])[0];
        // Around the sizes at which graphs give way to nodes, with every test on its slowest way.
        for terms in [330, 340, 350, 500, 510, 520] {
            let source = vec!["self.port != 9u"; terms / 2].join(" && ");
            let long = format!("{source} && {}", vec!["x"; terms / 2].join(" && "));
            let deep =
                format!("{}true{}", "[1].all(x, ".repeat(terms / 25), ")".repeat(terms / 25));
            for source in [format!("[true].all(x, {long})"), source, deep] {
                let program = environment.compile(&source).unwrap();
                assert!(answer(&program, object, &Arena::new()).0.contains("true"), "{source}");
            }
        }
        let rule = environment.check("has(self.port) && self.port != 9u").unwrap();
        let joined = environment.plan_all(&[&rule; 5000]).unwrap();
        assert!(joined.hold(&mut Context::new(&arena), object));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_loop_in_a_graph_stops_at_the_cost_limit_and_when_interrupted() {
    let source = "self.all(a, self.exists_one(b, a == b))";
    let (program, arena) = (environment(0).compile(source).unwrap(), Arena::new());
    let list = arena.list((0..10_000).map(Value::int));
    let (failure, cost) = answer(&program, list, &arena);
    assert_eq!(failure, "operation cancelled: actual cost limit exceeded");
    assert!((1_000_001..1_000_300).contains(&cost), "{cost}");

    let mut cx = Context::new(&arena);
    cx.set_interrupt(&|| true);
    assert!(program.evaluate(&mut cx, &[list]).is_err());
    assert_eq!((cx.failure().message, cx.cost() < 500), ("operation interrupted", true));
}

#[test]
fn joined_stages_give_what_separate_ones_give() {
    let (environment, arena) = (environment(2), Arena::new());
    let list = arena.list((0..600).rev().map(Value::int));
    for source in [
        // The last item fails the first stage, so the dear one never runs.
        "self.filter(x, 600 / x > 0).map(x, self.all(y, y >= 0)).size() > 0 || self[1] > 0",
        "self.filter(x, 600 / x > 0).map(x, self.all(y, y >= 0))",
        "[optional.of(optional.of(1))].filter(x, self[0] > 0).filter(y, self[0] > 0)",
    ] {
        let checked = environment.check(source).unwrap();
        let [plain, optimised] = [Planning::Plain, Planning::Optimised]
            .map(|planning| environment.plan_with(&checked, planning).unwrap());
        assert_eq!(answer(&optimised, list, &arena), answer(&plain, list, &arena), "{source}");
    }
}
