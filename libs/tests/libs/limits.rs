//! A cheap expression can ask for a huge value. Each must stop at a limit, before building it.

use crate::support::check;

const MEMORY: &str = "operation cancelled: memory limit of 256 MiB exceeded";
const COST: &str = "operation cancelled: actual cost limit exceeded";

/// `body`, in which `x` is `seed` after `times` rounds of `step`.
fn grown(seed: &str, step: &str, times: usize, body: &str) -> String {
    let steps = format!("cel.bind(x, {step}, ").repeat(times);
    format!("cel.bind(x, {seed}, {steps}{body}{})", ")".repeat(times))
}

#[test]
fn growth_stops_at_a_limit() {
    let megabyte = |body| grown("dyn('a')", "x + x", 20, body);
    let lists = |body| grown("[1, 2, 3, 4]", "x + x", 14, body);
    check(&[
        (&grown("dyn('a')", "x + x", 40, "size(x)"), MEMORY),
        (&grown("dyn(b'a')", "x + x", 40, "size(x)"), MEMORY),
        (&grown("[1]", "x + x", 40, "size(x)"), MEMORY),
        (&megabyte("x.replace('a', x)"), MEMORY),
        (&megabyte("lists.range(1000).map(i, x).join()"), COST),
        (&lists("lists.range(1000).map(i, x).flatten()"), MEMORY),
        (&lists("x.distinct()"), COST),
        (&lists("sets.contains(x, x)"), COST),
        ("lists.range(9223372036854775807)", COST),
    ]);
}
