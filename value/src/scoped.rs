//! A map by name whose copies share what they have in common.

use std::collections::BTreeMap;
use std::sync::Arc;

/// Each expression keeps the variables that came before it. Here a copy and an insertion take
/// logarithmic time and memory, where a plain map would make the whole quadratic.
#[derive(Clone, Debug)]
pub struct ScopedMap<V> {
    /// Each is larger than the next, whose entries hide its own.
    layers: Vec<Arc<BTreeMap<String, V>>>,
}

impl<V> Default for ScopedMap<V> {
    fn default() -> Self {
        Self { layers: Vec::new() }
    }
}

impl<V: Clone> ScopedMap<V> {
    /// At least the number of names: a hidden entry may count too.
    pub fn weight(&self) -> usize {
        self.layers.iter().map(|layer| layer.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.weight() == 0
    }

    pub fn get(&self, name: &str) -> Option<&V> {
        self.layers.iter().rev().find_map(|layer| layer.get(name))
    }

    pub fn insert(&mut self, name: &str, value: V) {
        let mut newest = BTreeMap::from([(name.to_owned(), value)]);
        while let Some(smaller) = self.layers.pop_if(|layer| layer.len() <= newest.len()) {
            let mut merged = Arc::unwrap_or_clone(smaller);
            merged.append(&mut newest);
            newest = merged;
        }
        self.layers.push(Arc::new(newest));
    }

    /// By name.
    pub fn entries(&self) -> Vec<(&str, &V)> {
        let all = self.layers.iter().rev().flat_map(|layer| layer.iter());
        let mut entries: Vec<_> = all.map(|(name, value)| (name.as_str(), value)).collect();
        entries.sort_by_key(|&(name, _)| name);
        entries.dedup_by_key(|&mut (name, _)| name);
        entries
    }
}

impl<V> FromIterator<(String, V)> for ScopedMap<V> {
    fn from_iter<I: IntoIterator<Item = (String, V)>>(entries: I) -> Self {
        Self { layers: vec![Arc::new(entries.into_iter().collect())] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_keeps_what_it_had_and_the_last_namesake_wins() {
        let (mut map, mut expected, mut copies) =
            (ScopedMap::default(), BTreeMap::new(), Vec::new());
        for number in 0..100 {
            let name = (number * 7 % 37).to_string();
            map.insert(&name, number);
            expected.insert(name, number);
            copies.push((map.clone(), expected.clone()));
        }
        for (map, expected) in copies {
            assert!(map.entries().into_iter().eq(expected.iter().map(|(name, n)| (&**name, n))));
            assert!(expected.iter().all(|(name, number)| map.get(name) == Some(number)));
            assert!(map.layers.len() <= 8);
        }
    }
}
