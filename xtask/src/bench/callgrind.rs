//! Running a program under callgrind, and reading its profile.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::missing::Missing;
use crate::workspace;

const ALLOCATORS: [&str; 4] = ["malloc", "calloc", "realloc", "posix_memalign"];

pub struct Profile(pub PathBuf);

#[derive(Debug, PartialEq)]
pub struct Counts {
    pub instructions: u64,
    /// Calls of the C library's allocator.
    pub allocations: u64,
}

impl Profile {
    /// It stays in the target folder, for `callgrind_annotate`.
    pub fn named(name: &str) -> Result<Self> {
        let is_installed = Command::new("valgrind").arg("--version").output().is_ok();
        ensure!(is_installed, Missing("valgrind".into()));
        Ok(Self(workspace::target().join(format!("callgrind.{}.out", name.replace('/', ".")))))
    }

    /// What goes before the program.
    pub fn valgrind_flags(&self) -> Vec<String> {
        let file = format!("--callgrind-out-file={}", self.0.display());
        ["--quiet", "--tool=callgrind", "--compress-strings=no", &file].map(str::to_owned).into()
    }

    pub fn counts(&self) -> Result<Counts> {
        counts(&workspace::read(&self.0)?).context("callgrind's profile has no totals")
    }
}

fn counts(profile: &str) -> Option<Counts> {
    let (mut allocations, mut caller, mut callee) = (0, "", "");
    // A symbol may have a version, as in `malloc@@GLIBC_2.2.5`.
    let allocates = |name: &str| name.split('@').next().is_some_and(|it| ALLOCATORS.contains(&it));
    for (key, value) in profile.lines().filter_map(|line| line.split_once('=')) {
        match key {
            "fn" => caller = value,
            "cfn" => callee = value,
            "calls" if allocates(callee) && !allocates(caller) => {
                allocations += value.split(' ').next()?.parse::<u64>().ok()?;
            }
            _ => {}
        }
    }
    let total = profile.lines().find_map(|line| line.strip_prefix("totals: "))?;
    Some(Counts { instructions: total.parse().ok()?, allocations })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_allocation_counts_once() {
        let profile = "fn=main\ncfn=realloc\ncalls=3 10\n0 90\ncfn=free\ncalls=5 20\n0 50\n\
                       fn=realloc\ncfn=malloc\ncalls=2 30\n0 40\n\ntotals: 170\n";
        assert_eq!(counts(profile), Some(Counts { instructions: 170, allocations: 3 }));
        assert_eq!(counts("fn=main\n"), None);
    }
}
