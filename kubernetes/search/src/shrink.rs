//! Taking from a candidate all that it does not need.

use kcel_status::{Path, Segment};
use serde_json::Value as Json;

use crate::climb::{Candidate, Judge, Search, Sides};
use crate::node::{children, put, schema_at, value_at, value_at_mut, with};
use crate::text::is_example;

/// A small candidate needs a few hundred. A large one that cannot shrink would use any number.
const TRIES: usize = 1_500;
const PASSES: usize = 4;

struct Shrinking<'a, 's> {
    search: &'a mut Search<'s>,
    judge: Judge<'a>,
    base: &'a Json,
    now: Candidate,
    penalty: usize,
    left: usize,
}

impl Search<'_> {
    /// A hit with no more faults than this one, that differs from `base` as little as it can.
    pub fn shrink(&mut self, found: Candidate, base: &Json, judge: Judge<'_>) -> Candidate {
        let penalty = judge(&found).penalty();
        let mut shrinking =
            Shrinking { search: self, judge, base, now: found, penalty, left: TRIES };
        for _ in 0..PASSES {
            let before = shrinking.now.clone();
            shrinking.below(&Path::root());
            if shrinking.now == before {
                break;
            }
        }
        shrinking.now
    }
}

impl Shrinking<'_, '_> {
    fn values(&self, path: &Path) -> [Option<&Json>; 2] {
        [self.now.old.as_ref(), Some(&self.now.object)].map(|side| value_at(side?, path.segments()))
    }

    fn below(&mut self, path: &Path) {
        let of_base = value_at(self.base, path.segments());
        let owners = self.values(path).into_iter().chain([of_base.filter(|it| it.is_object())]);
        let mut segments: Vec<Segment> =
            owners.flatten().flat_map(children).map(|(at, _)| at).collect();
        segments.sort();
        segments.dedup();
        // Backwards, so that a removed item does not move those still to come.
        for segment in segments.into_iter().rev() {
            if self.left > 0 {
                self.place(&with(path, segment));
            }
        }
    }

    fn place(&mut self, path: &Path) {
        let of_base = value_at(self.base, path.segments());
        self.on_any_side(&|object| put(object, path.segments(), of_base.cloned()));
        if self.now.old.is_some() && self.values(path)[1] != of_base {
            let old = self.values(path)[0].cloned();
            self.set([false, true], path, old.as_ref());
        }
        let [old, new] = self.values(path).map(|it| it.filter(|&it| Some(it) != of_base).cloned());
        let sides = match old == new {
            true => [([true; 2], new), ([false; 2], None)],
            false => [([true, false], old), ([false, true], new)],
        };
        let mut has_parts = false;
        for (sides, value) in sides {
            match &value {
                None => {}
                Some(Json::Array(items)) => self.cut(sides, path, items.len()),
                Some(Json::Object(members)) if members.len() > 8 => {
                    self.cut(sides, path, members.len())
                }
                Some(Json::Object(_)) => {}
                Some(value) => self.scalar(sides, path, value),
            }
            has_parts |= value.is_some_and(|value| value.is_array() || value.is_object());
        }
        if has_parts {
            self.below(path);
        }
    }

    fn scalar(&mut self, sides: Sides, path: &Path, value: &Json) {
        let Some(schema) = schema_at(self.search.root, path.segments()) else { return };
        let mut simpler = vec![self.search.generator.small(schema)];
        match value {
            Json::String(_) if schema.allowed.is_empty() => {
                simpler.extend(["a", "b"].map(Json::from))
            }
            Json::Number(_) => simpler.extend([1, 0, 2, -1].map(Json::from)),
            _ => {}
        }
        // What makes a hit may be that it equals another value.
        let mut is_replaced = |new: &Json| {
            self.set(sides, path, Some(new))
                || value.is_string()
                    && self.attempt([true; 2], &|object| replace(object, value, new))
        };
        if simpler.iter().any(|it| it == value || is_replaced(it)) {
            return;
        }
        if let Some(text) =
            value.as_str().filter(|text| schema.allowed.is_empty() && !is_example(text, schema))
        {
            self.cut(sides, path, text.chars().count());
        }
        // A number goes to the edge of what makes a hit.
        let Some((mut miss, mut hit)) = simpler[0].as_i64().zip(value.as_i64()) else { return };
        while miss.abs_diff(hit) > 1 {
            let middle = miss.midpoint(hit);
            *if self.set(sides, path, Some(&middle.into())) { &mut hit } else { &mut miss } =
                middle;
        }
    }

    /// Takes ever shorter runs out of a list, a map or a string of this size.
    fn cut(&mut self, sides: Sides, path: &Path, mut size: usize) {
        let mut run = size / 2;
        while run > 0 {
            let mut start = 0;
            // A long value that must stay long would use up every try.
            for _ in 0..8 {
                let remove = |object: &mut Json| {
                    let value = value_at_mut(object, path.segments());
                    value.into_iter().for_each(|value| without(value, start..start + run));
                };
                match start + run <= size && self.attempt(sides, &remove) {
                    true => size -= run,
                    false => start += run,
                }
            }
            run /= 2;
        }
    }

    fn set(&mut self, sides: Sides, path: &Path, value: Option<&Json>) -> bool {
        self.attempt(sides, &|object| put(object, path.segments(), value.cloned()))
    }

    fn on_any_side(&mut self, edit: &dyn Fn(&mut Json)) -> bool {
        self.attempt([true; 2], edit)
            || self.now.old.is_some()
                && (self.attempt([true, false], edit) || self.attempt([false, true], edit))
    }

    /// Keeps an edit of the old object, the new one or both, if it does no harm.
    fn attempt(&mut self, [old, new]: Sides, edit: &dyn Fn(&mut Json)) -> bool {
        if self.left == 0 {
            return false;
        }
        let mut next = self.now.clone();
        next.old.iter_mut().filter(|_| old).chain(new.then_some(&mut next.object)).for_each(edit);
        if next == self.now {
            return false;
        }
        self.left = self.left.saturating_sub(next.tries());
        let outcome = (self.judge)(&next);
        let is_kept = outcome.is_usable() && outcome.penalty() <= self.penalty;
        if is_kept {
            (self.now, self.penalty) = (next, outcome.penalty());
        }
        is_kept
    }
}

fn without(value: &mut Json, run: std::ops::Range<usize>) {
    let mut positions = 0..;
    let mut stays = || positions.next().is_some_and(|position| !run.contains(&position));
    match value {
        Json::Array(items) => items.retain(|_| stays()),
        Json::Object(members) => members.retain(|_, _| stays()),
        Json::String(text) => text.retain(|_| stays()),
        _ => {}
    }
}

fn replace(within: &mut Json, old: &Json, new: &Json) {
    match within {
        Json::Array(items) => items.iter_mut().for_each(|item| replace(item, old, new)),
        Json::Object(members) => members.values_mut().for_each(|member| replace(member, old, new)),
        _ if within == old => *within = new.clone(),
        _ => {}
    }
}
