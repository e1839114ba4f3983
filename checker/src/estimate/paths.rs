//! Hint paths, stored as Go stores slices.
//!
//! cel-go's estimator extends a path with `append`, which writes into spare capacity that other paths
//! share. In `self.a.all(x, x.big.all(y, y == x.small))`, the path of `x.small` overwrites that of
//! `x.big` before the inner loop's length is looked up, so the server prices the loop by the size
//! of `small`. Whether it accepts a rule can hang on that, and so we share storage in the same way.

/// The first `len` steps of a buffer. The default is the empty path.
#[derive(Clone, Copy, Default)]
pub(super) struct Path {
    buffer: usize,
    len: usize,
}

#[derive(Default)]
pub(super) struct Paths<'a> {
    buffers: Vec<Vec<&'a str>>,
}

impl<'a> Paths<'a> {
    pub fn steps(&self, path: Path) -> &[&'a str] {
        self.buffers.get(path.buffer).map_or(&[], |buffer| &buffer[..path.len])
    }

    pub fn append(&mut self, path: Path, step: &'a str) -> Path {
        // Capacities double from one, so a path is full when its length is a power of two.
        if path.len == 0 || path.len.is_power_of_two() {
            self.buffers.push([self.steps(path), &[step]].concat());
            return Path { buffer: self.buffers.len() - 1, len: path.len + 1 };
        }
        let buffer = &mut self.buffers[path.buffer];
        match buffer.get_mut(path.len) {
            Some(shared) => *shared = step,
            None => buffer.push(step),
        }
        Path { len: path.len + 1, ..path }
    }
}
