//! `cargo bench -p kcel-benches`: kcel alone, through its public API and at several sizes.

#![expect(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use kcel::{Environment, Release, Request, Scratch, Type, Validator};
use serde_json::{Value, json};

const CRD: &str = include_str!("../workloads/fleet.yaml");
const UNIQUE_BY: &str = "object.spec.members.isUniqueBy(m, m.name)";
const EXISTS_ONE: &str =
    "object.spec.members.all(a, object.spec.members.exists_one(b, a.name == b.name))";

fn fleet(members: u64, memory: &str) -> String {
    let member = |index| json!({"name": format!("member-{index}"), "memory": memory});
    let spec = json!({"members": (0..members).map(member).collect::<Value>()});
    json!({"apiVersion": "example.com/v1", "kind": "Fleet", "metadata": {"name": "a"}, "spec": spec})
        .to_string()
}

fn environment() -> Environment {
    Environment::new(Release::DEFAULT).with_variable("object", Type::DYN)
}

fn validator() -> Validator {
    Validator::builder().file("fleet.yaml", CRD).build().unwrap()
}

fn compile(criterion: &mut Criterion) {
    let environment = environment();
    criterion.bench_function("compile/expression", |bencher| {
        bencher.iter(|| environment.compile(black_box(EXISTS_ONE)).unwrap());
    });
    criterion.bench_function("compile/crd", |bencher| bencher.iter(validator));
}

fn validate(criterion: &mut Criterion) {
    let (validator, mut scratch) = (validator(), Scratch::new());
    let mut group = criterion.benchmark_group("validate");
    for members in [10, 100, 1_000] {
        let (small, large) = (fleet(members, "1Gi"), fleet(members, "2Gi"));
        let writes = [
            ("create", &large, Request::new(), true),
            ("update", &large, Request::new().old(&small), true),
            ("refused", &small, Request::new().old(&large), false),
        ];
        group.throughput(Throughput::Elements(members));
        for (name, json, request, allowed) in writes {
            let mut validate = || validator.validate_with(&mut scratch, black_box(json), &request);
            assert_eq!(validate().is_allowed(), allowed);
            group.bench_function(BenchmarkId::new(name, members), |bencher| {
                bencher.iter(&mut validate)
            });
        }
    }
}

fn uniqueness(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("uniqueness");
    group.sample_size(10);
    let forms: [(_, _, &[u64]); 2] = [
        ("isUniqueBy", UNIQUE_BY, &[1_000, 10_000, 100_000]),
        ("exists_one", EXISTS_ONE, &[100, 300, 1_000]),
    ];
    for (name, source, sizes) in forms {
        let program = environment().compile(source).unwrap();
        for &members in sizes {
            let mut bindings = program.bindings();
            bindings.set_json("object", fleet(members, "1Gi")).unwrap();
            bindings.set_cost_limit(u64::MAX);
            group.throughput(Throughput::Elements(members));
            group.bench_function(BenchmarkId::new(name, members), |bencher| {
                bencher.iter(|| {
                    let unique = program.evaluate(&mut bindings).unwrap().value().as_bool();
                    assert_eq!(unique, Some(true));
                });
            });
        }
    }
}

criterion_group!(benches, compile, validate, uniqueness);
criterion_main!(benches);
