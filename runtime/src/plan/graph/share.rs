//! Finding what several branches of a region read, so that it is read once.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Branch, BranchKind, Jump, Region, Target};
use crate::graph::{Check, Guard, Guarded, Key, Opcode, Scanner, Source};
use crate::node::{Operand, Test};
use crate::plan::scope::Scope;

/// How many times a loop is taken to run.
const ASSUMED_ITERATIONS: usize = 5;
/// Keeping a value pays if it saves more than this many steps.
const STEPS_TO_KEEP: usize = 5;

pub(super) fn share(region: &mut Region, scope: &mut Scope<'_>) {
    while let Some(prefix) = best_prefix(region)
        && let Some(slot) = scope.spare_slot()
    {
        each_source(region, &mut Vec::new(), &mut |source, _| {
            if source.slot == prefix.slot && source.keys.starts_with(&prefix.keys) {
                *source = Source::new(slot, &source.keys[prefix.keys.len()..]);
            }
        });
        region.shared.push((prefix, Opcode::Store(slot)));
    }
    join_searches(region, scope);
    join_guards(region);
    descend(region, scope);
    for branch in &mut region.branches {
        if let BranchKind::Loop(looping, body) = &mut branch.task {
            share(body, scope);
            body.branches.iter_mut().for_each(|branch| put_element_first(branch, looping.slot));
        }
    }
}

/// A loop reads the other side of `==` only once.
fn put_element_first(branch: &mut Branch, element: usize) {
    if let (Some(subject), BranchKind::Check(Check::Equals(other))) =
        (&mut branch.subject, &mut branch.task)
        && !subject.reads(element)
    {
        std::mem::swap(subject, other);
    }
}

/// Visits the sources that start outside the loops in `region`, with how many of those they are in.
fn each_source(
    region: &mut Region,
    bound: &mut Vec<[Option<usize>; 2]>,
    visit: &mut impl FnMut(&mut Source, usize),
) {
    for branch in &mut region.branches {
        let other = match &mut branch.task {
            BranchKind::Check(Check::Equals(other)) => Some(other),
            BranchKind::Loop(looping, body) => {
                bound.push([Some(looping.slot), looping.second]);
                each_source(body, bound, visit);
                bound.pop();
                None
            }
            _ => None,
        };
        for source in branch.subject.iter_mut().chain(other) {
            if !bound.as_flattened().contains(&Some(source.slot)) {
                visit(source, bound.len());
            }
        }
    }
}

/// The chain of names that saves the most steps if it is followed once.
fn best_prefix(region: &mut Region) -> Option<Source> {
    let mut sources = Vec::new();
    each_source(region, &mut Vec::new(), &mut |source, loops| {
        if source.names() > 1 {
            let uses = if loops > 0 { ASSUMED_ITERATIONS } else { 1 };
            sources.push((source.slot, source.keys.clone(), source.names(), uses));
        }
    });
    let mut uses: HashMap<(usize, &[Key]), usize> = HashMap::new();
    let mut best = (STEPS_TO_KEEP, None);
    for (slot, keys, names, count) in &sources {
        for prefix in (2..=*names).map(|length| (*slot, &keys[..length])) {
            let total = uses.entry(prefix).or_default();
            *total += count;
            let saved = (*total - 1) * prefix.1.len();
            if saved > best.0 {
                best = (saved, Some(prefix));
            }
        }
    }
    best.1.map(|(slot, keys)| Source::new(slot, keys))
}

fn ways_in(region: &Region) -> Vec<usize> {
    let mut counts = vec![0; region.branches.len()];
    for way in region.branches.iter().flat_map(|branch| &branch.exits).chain([&region.start]) {
        if let Target::Branch(next) = way.to {
            counts[next] += 1;
        }
    }
    counts
}

/// Makes one check of `has(a.b) && has(a.b.c) && a.b.c`, from the right.
fn join_guards(region: &mut Region) {
    let ways_in = ways_in(region);
    for at in 0..region.branches.len() {
        let (later, [guard, ..]) = region.branches.split_at_mut(at) else { continue };
        if let (BranchKind::Check(Check::Present), Some(found)) = (&guard.task, &guard.subject)
            && let [owner @ .., Key::Name(name)] = &*found.keys
            && let Target::Branch(next) = guard.exits[1].to
            && let rest = &mut later[next]
            && ways_in[next] == 1
            && rest.exits[0] == guard.exits[0]
            && rest.subject.as_ref().is_some_and(|subject| subject.is_same(found))
        {
            let further = match &rest.task {
                BranchKind::Check(Check::True) => &[][..],
                BranchKind::Check(Check::Flag(further)) => further,
                _ => continue,
            };
            let cost = guard.exits[1].cost + rest.cost;
            let further = further.iter().map(|it| Guard::new(it.name.clone(), it.cost));
            let guards = std::iter::once(Guard::new(name.clone(), cost)).chain(further).collect();
            let both = Guarded { guard: guard.planned.clone(), cost, rest: rest.planned.clone() };
            *guard = Branch {
                cost: guard.cost,
                subject: Some(Source::new(found.slot, owner)),
                task: BranchKind::Check(Check::Flag(guards)),
                planned: Arc::new(Test::Operand(Operand::node(both))),
                exits: std::mem::replace(&mut rest.exits, [Jump::end(false); 2]),
            };
        }
    }
}

/// In `has(a.b) && a.b.c == 1`, lets the second test go on from what the first found.
fn descend(region: &mut Region, scope: &mut Scope<'_>) {
    let ways_in = ways_in(region);
    let mut spare = None;
    // Later tests come first, so a test still has its own subject when the next is compared with it.
    for at in 0..region.branches.len() {
        let (later, [guard, ..]) = region.branches.split_at_mut(at) else { continue };
        if let (BranchKind::Check(Check::Present), Some(found)) = (&guard.task, &guard.subject)
            && let Target::Branch(next) = guard.exits[1].to
            && ways_in[next] == 1
            && let Branch { subject: Some(subject), task, .. } = &mut later[next]
            && !matches!(task, BranchKind::SurePresence)
            && subject.slot == found.slot
            && let Some(rest) = subject.keys.strip_prefix(&*found.keys)
            && let Some(slot) = spare.or_else(|| scope.spare_slot())
        {
            *subject = Source::new(slot, rest);
            (guard.task, spare) = (BranchKind::Descend(slot), Some(slot));
        }
    }
}

/// Makes one scan of a string in which several texts are looked for.
fn join_searches(region: &mut Region, scope: &mut Scope<'_>) {
    let searched = |branch: &Branch| match (&branch.subject, &branch.task) {
        (Some(subject), BranchKind::Check(Check::Contains(_))) => Some(subject.clone()),
        _ => None,
    };
    for first in 0..region.branches.len() {
        let Some(subject) = searched(&region.branches[first]) else { continue };
        let mut alike: Vec<_> = region.branches[first..]
            .iter_mut()
            .filter(|branch| searched(branch).is_some_and(|other| other.is_same(&subject)))
            .collect();
        let Some(slot) = (alike.len() > 1).then(|| scope.spare_slot()).flatten() else { continue };
        let mut scanner = Scanner::default();
        for branch in &mut alike {
            if let BranchKind::Check(Check::Contains(part)) = &branch.task
                && let Some(bit) = scanner.add(part)
            {
                branch.task = BranchKind::Check(Check::Found(bit));
                branch.subject = Some(Source::new(slot, []));
            }
        }
        region.shared.push((subject, Opcode::Scan(Arc::new(scanner), slot)));
    }
}
