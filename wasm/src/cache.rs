//! A bounded store. JavaScript cannot be relied on to free what it has had built, so the engine
//! forgets what is not used, and JavaScript has it built again if it must.

use std::collections::BTreeMap;

use crate::reply::{Failure, FailureKind, Reply};

pub struct Cache<T> {
    /// Each with the time of its last use.
    items: BTreeMap<u64, (u64, T)>,
    capacity: usize,
    clock: u64,
}

impl<T> Cache<T> {
    pub fn new(capacity: usize) -> Self {
        Self { items: BTreeMap::new(), capacity, clock: 0 }
    }

    pub fn add(&mut self, id: u64, item: T) -> &T {
        self.items.remove(&id);
        if self.items.len() >= self.capacity
            && let Some((&oldest, _)) = self.items.iter().min_by_key(|(_, (used, _))| *used)
        {
            self.items.remove(&oldest);
        }
        self.clock += 1;
        &self.items.entry(id).or_insert((self.clock, item)).1
    }

    pub fn get(&mut self, id: u64) -> Reply<&T> {
        let forgotten = || Failure::new(FailureKind::Forgotten, "it has to be built again");
        let (used, item) = self.items.get_mut(&id).ok_or_else(forgotten)?;
        self.clock += 1;
        *used = self.clock;
        Ok(item)
    }
}

#[cfg(test)]
mod tests {
    use super::Cache;

    #[test]
    fn forgets_what_was_used_longest_ago() {
        let mut kept = Cache::new(2);
        kept.add(1, 'a');
        kept.add(2, 'b');
        assert!(kept.get(1).is_ok());
        kept.add(3, 'c');
        assert_eq!([1, 2, 3].map(|id| kept.get(id).ok().copied()), [Some('a'), None, Some('c')]);
    }
}
