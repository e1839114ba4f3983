//! The figures are those of cel-go 0.26.0 with Kubernetes' options.

use kcel_checker::{Bounds, NoHints, SizeHints, estimate, estimate_with_paths};

use crate::library::{compile, compile_with, declarations};

struct Hints;

impl SizeHints for Hints {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        Some(Bounds::up_to(match path.join(".").as_str() {
            "self.hosts" => 10,
            "self.hosts.@items" => 100,
            "self.labels" => 4,
            "self.labels.@keys" => 30,
            "self.labels.@values" => 60,
            "self.ports" => 2,
            "self.ports.@items.big" => 1_000,
            "self.ports.@items.small" => 5,
            _ => return None,
        }))
    }
}

#[test]
fn costs_are_bounded_as_the_server_bounds_them() {
    for (source, min, max) in [
        ("1", 0, 0),
        ("[1, 2]", 10, 10),
        ("{1: any}", 31, 31),
        ("self.labels.a", 3, 3),
        ("any.a.b", 1, 1),
        ("has(self.hosts)", 1, 1),
        ("self.?labels.a", 2, 2),
        ("any && self.hosts.size() < 1", 1, 5),
        ("any ? 1 : self.hosts.size()", 1, 4),
        ("self.hosts[0].contains('a')", 3, 13),
        ("self.hosts.isSorted()", 2, 112),
        ("self.hosts.all(h, h.contains('a'))", 3, 143),
        ("self.hosts.exists_one(h, true)", 4, 24),
        ("self.labels.all(k, k.contains('a'))", 3, 31),
        ("self.labels.all(k, v, v.contains('a'))", 3, 43),
        ("self.hosts.map(h, h + h).all(d, d.contains('a'))", 14, 594),
        ("['abcdefghijkl'].all(s, s.contains('a'))", 14, 17),
        ("cel.bind(h, self.hosts, h[0].contains('a'))", 14, 24),
    ] {
        assert_eq!(estimate(&compile(source).unwrap(), &Hints), Bounds::new(min, max), "{source}");
    }
}

#[test]
fn an_unbounded_loop_saturates() {
    assert_eq!(
        estimate(&compile("any.all(x, any.all(y, true))").unwrap(), &NoHints),
        Bounds::new(2, u64::MAX)
    );
}

#[test]
fn a_later_path_overwrites_a_loops_range_as_go_slices_do() {
    let cost = |test: &str| {
        estimate(&compile(&format!("self.ports.all(p, p.big.all(s, {test}))")).unwrap(), &Hints).max
    };
    assert_eq!(cost("p.big.size() < 1"), 14_015);
    assert_eq!(cost("p.small.size() < 1"), 85);
}

#[test]
fn only_the_hints_that_counted_are_reported() {
    let checked =
        compile("self.labels.a.size() < self.ports.size() && self.hosts.isSorted()").unwrap();
    let (cost, paths) = estimate_with_paths(&checked, &Hints);
    assert_eq!(cost, estimate(&checked, &Hints));
    assert_eq!(
        paths.iter().map(|path| path.join(".")).collect::<Vec<_>>(),
        ["self.hosts", "self.hosts.@items"]
    );
}

#[test]
fn scaling_rounds_a_product_of_doubles_up() {
    assert_eq!(Bounds::new(0, 11).scale(0.1), Bounds::new(0, 2));
    assert_eq!(Bounds::exactly(30).scale(0.1), Bounds::exactly(3));
    assert_eq!(Bounds::UNKNOWN.scale(0.1).max, 1_844_674_407_370_955_264);
    assert_eq!(Bounds::UNKNOWN.scale(2.0), Bounds::UNKNOWN);
}

/// These figures are cel-go 0.22.0's.
#[test]
fn legacy_estimates_lose_the_sizes_of_computed_items() {
    let mut declarations = declarations();
    declarations.options.estimator = kcel_checker::EstimatorVersion::Legacy;
    for (source, max) in [
        ("self.hosts.all(h, h.contains('a'))", 143),
        ("self.hosts.map(h, h + h).all(d, d.contains('a'))", u64::MAX),
        ("['abcdefghijkl'].all(s, s.contains('a'))", 1_844_674_407_370_955_279),
        ("self.labels.all(k, v, v.contains('a'))", 7_378_697_629_483_821_075),
        ("dyn(self.hosts).all(h, true)", u64::MAX),
    ] {
        let checked = compile_with(source, &declarations).unwrap();
        assert_eq!(estimate(&checked, &Hints).max, max, "{source}");
    }
}
