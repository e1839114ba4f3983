//! Which items of two lists stand for one another.

use std::collections::{HashMap, VecDeque};

use kcel_status::marshal;
use serde_json::Value as Json;

use crate::diff::is_same;

/// For each item of `new`, the index of the item of `old` that it comes from. With `in_order` the
/// indexes ascend, so an item that has moved counts as new.
pub(crate) fn origins(old: &[Json], new: &[Json], in_order: bool) -> Vec<Option<usize>> {
    let mut origins = vec![None; new.len()];
    let pairs = || old.iter().zip(new);
    let head = pairs().take_while(|(old, new)| is_same(old, new)).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(old, new)| is_same(old, new)).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    for (to, from) in (0..head).zip(0..).chain((new_end..new.len()).zip(old_end..)) {
        origins[to] = Some(from);
    }

    let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, item) in old.iter().enumerate().take(old_end).skip(head) {
        waiting.entry(identity(item)).or_default().push_back(index);
    }
    for (origin, item) in origins.iter_mut().zip(new).take(new_end).skip(head) {
        *origin = waiting.get_mut(&identity(item)).and_then(VecDeque::pop_front);
    }
    if in_order {
        keep_ascending(&mut origins);
    }
    pair_the_rest(old.len(), &mut origins);
    origins
}

/// Most of Kubernetes' lists tell their items apart by name.
fn identity(item: &Json) -> String {
    item["name"].as_str().map_or_else(|| marshal(item), |name| format!("={name}"))
}

/// Keeps a longest ascending subsequence.
fn keep_ascending(origins: &mut [Option<usize>]) {
    // For each length, the place at which the run of that length with the lowest end stops.
    let (mut ends, mut before): (Vec<usize>, _) = (Vec::new(), vec![None; origins.len()]);
    for (place, origin) in origins.iter().enumerate().filter(|(_, origin)| origin.is_some()) {
        let length = ends.partition_point(|&end| origins[end] < *origin);
        before[place] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = place,
            None => ends.push(place),
        }
    }
    let mut kept = ends.last().copied();
    for (place, origin) in origins.iter_mut().enumerate().rev() {
        if kept == Some(place) { kept = before[place] } else { *origin = None }
    }
}

/// A new item that stands where an old one has gone is that one, changed.
fn pair_the_rest(old_count: usize, origins: &mut [Option<usize>]) {
    let mut is_free = vec![true; old_count];
    origins.iter().flatten().for_each(|&index| is_free[index] = false);
    let mut next = 0;
    for origin in origins {
        if origin.is_none() && is_free.get_mut(next).is_some_and(std::mem::take) {
            *origin = Some(next);
        }
        next = origin.map_or(next, |index| index + 1);
    }
}
