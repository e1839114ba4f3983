//! The API server's feature gates, as each release sets them by default.

use std::ops::RangeInclusive;

use kcel_value::Release;

/// A gate a line: its name, then the first minor release that has it on, or `-` if none does, and
/// the last if a later one has it off again. Up to 1.34 it is what kube-apiserver reports in its metric
/// `kubernetes_feature_enabled`, and after that what its `pkg/features/kube_features.go` says.
const TABLE: &str = include_str!("feature-gates.txt");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FeatureGate {
    pub name: &'static str,
    on: RangeInclusive<u16>,
}

impl FeatureGate {
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|gate| gate.name == name)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.lines().filter_map(|line| {
            let mut words = line.split(' ');
            let name = words.next()?;
            let mut minor = || words.next().and_then(|word| word.parse().ok()).unwrap_or(u16::MAX);
            Some(Self { name, on: minor()..=minor() })
        })
    }

    pub fn is_on(&self, release: Release) -> bool {
        self.on.contains(&release.minor())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_is_on_from_its_release() {
        let gate = FeatureGate::named("PodLevelResources").unwrap();
        assert!(!gate.is_on(Release::v1(33)) && gate.is_on(Release::v1(34)));
        let is_column = |word: &str| word == "-" || word.parse::<u16>().is_ok();
        assert!(TABLE.lines().all(|line| line.split(' ').skip(1).all(is_column)));
    }
}
