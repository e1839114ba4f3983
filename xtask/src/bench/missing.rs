//! What a run leaves out for want of an input or a program.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;

/// The error after which the rest of a run goes on. It says what is not there.
#[derive(Debug)]
pub struct Missing(pub String);

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Missing {}

/// The names of measurements, by what they lacked.
#[derive(Default)]
pub struct LeftOut(RefCell<BTreeMap<String, Vec<String>>>);

impl LeftOut {
    /// `None` if something is [`Missing`]. Any other error is passed on.
    pub fn unless_missing<T>(&self, name: &str, result: Result<T>) -> Result<Option<T>> {
        match result.map_err(anyhow::Error::downcast) {
            Ok(value) => Ok(Some(value)),
            Err(Ok(Missing(what))) => {
                self.0.borrow_mut().entry(what).or_default().push(name.into());
                Ok(None)
            }
            Err(Err(error)) => Err(error.context(name.to_owned())),
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.0.borrow().values().flatten().cloned().collect()
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.borrow().iter()).try_for_each(|(what, names)| {
            writeln!(f, "Left out, for want of {what}: {}", names.join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_missing_is_left_out() {
        let left_out = LeftOut::default();
        for name in ["a", "b"] {
            let lacking = Err::<(), _>(Missing("a corpus".into()).into());
            assert_eq!(left_out.unless_missing(name, lacking).unwrap(), None);
        }
        assert!(
            left_out.unless_missing::<()>("c", Err(anyhow::anyhow!("a wrong answer"))).is_err()
        );
        assert_eq!(left_out.to_string(), "Left out, for want of a corpus: a, b\n");
    }
}
