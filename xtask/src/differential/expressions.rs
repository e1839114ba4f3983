//! Random expressions, answered by kcel and by the Go library.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use kcel_differential::{Answer, Case, Difference, GO_RELEASE, Generator, Term, answer};
use kcel_value::Release;
use pico_args::Arguments;

use crate::peer::Peer;
use crate::workspace;

/// One example of each kind of difference: the part that differs, and the outermost production.
type Kinds = BTreeMap<(&'static str, &'static str), (Term, Difference)>;

pub fn run(mut args: Arguments) -> Result<()> {
    let seed = args.opt_value_from_str("--seed")?.unwrap_or(1);
    let count = args.opt_value_from_str("--count")?.unwrap_or(10_000);
    let output: Option<PathBuf> = args.opt_value_from_str("--output")?;
    let release = args.opt_value_from_str("--kubernetes")?.unwrap_or(GO_RELEASE);
    crate::finish(args)?;

    let mut oracle = Peer::oracle(release)?;
    let mut outcomes: BTreeMap<&str, usize> = BTreeMap::new();
    let (mut total, mut found) = (0, Kinds::new());
    for term in Generator::for_release(seed, release).take(count) {
        let case = case_of(&term, release);
        let reference: Answer = oracle.ask(&case)?;
        *outcomes.entry(reference.outcome()).or_default() += 1;
        if let Some(difference) = reference.difference(&answer(&case)) {
            total += 1;
            keep_shortest(&mut found, term, difference);
        }
    }
    let mut kinds = Kinds::new();
    for (term, difference) in found.into_values() {
        let (term, difference) = shrink(&mut oracle, release, (term, difference))?;
        keep_shortest(&mut kinds, term, difference);
    }
    let mut lines = String::new();
    for (term, Difference { part, expected, actual }) in kinds.values() {
        let line = serde_json::to_string(&case_of(term, release))?;
        println!("{line}\n  {part} in Go:   {expected}\n  {part} in kcel: {actual}");
        lines += &(line + "\n");
    }
    if let Some(output) = output {
        workspace::write(&output, &lines)?;
    }
    let outcomes: Vec<_> = outcomes.iter().map(|(name, count)| format!("{count} {name}")).collect();
    println!("{count} expressions from seed {seed}; Go gave {}", outcomes.join(", "));
    ensure!(total == 0, "{total} differ");
    println!("all agree");
    Ok(())
}

fn case_of(term: &Term, release: Release) -> Case {
    Case { release: (release != GO_RELEASE).then(|| release.to_string()), ..term.case() }
}

fn keep_shortest(kinds: &mut Kinds, term: Term, difference: Difference) {
    let kind = (difference.part, term.template());
    let length = |term: &Term| term.case().expr.len();
    if kinds.get(&kind).is_none_or(|(known, _)| length(&term) < length(known)) {
        kinds.insert(kind, (term, difference));
    }
}

/// Simplifies for as long as the answers still differ.
fn shrink(
    oracle: &mut Peer,
    release: Release,
    mut smallest: (Term, Difference),
) -> Result<(Term, Difference)> {
    'simplify: loop {
        for simpler in smallest.0.simplifications() {
            let case = case_of(&simpler, release);
            let reference: Answer = oracle.ask(&case)?;
            // A badly typed simplification must not trade the finding for one in the checker.
            let compiles = |found: &Difference| {
                (found.part == "compile_error") == (smallest.1.part == "compile_error")
            };
            if let Some(found) = reference.difference(&answer(&case)).filter(compiles) {
                smallest = (simpler, found);
                continue 'simplify;
            }
        }
        return Ok(smallest);
    }
}
