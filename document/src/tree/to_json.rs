use std::fmt::Write;

use super::{Body, Entry, NodeId, Tree, too_large};
use crate::MAX_SIZE;
use crate::json::{write_double, write_string};
use crate::source::Remark;

/// What becomes of a double that is a whole number.
#[derive(Clone, Copy)]
pub(crate) enum Doubles {
    /// It is written with no fraction, and so arrives as an integer.
    AsKubectl,
    Kept,
}

struct Writer<'a> {
    tree: &'a Tree,
    doubles: Doubles,
    out: String,
}

/// The node that cannot be written.
struct Unwritable(NodeId);

impl Tree {
    /// `overrides` are string members to set, if the node is a map.
    pub fn to_json(
        &self,
        id: NodeId,
        doubles: Doubles,
        overrides: &[(&str, &str)],
    ) -> Result<String, Remark> {
        let least = self.node(id).weight.bytes as usize;
        let mut writer =
            Writer { tree: self, doubles, out: String::with_capacity(least + least / 8) };
        let written = match self.node(id).body {
            Body::Map(entries) => writer.map(self.entries(entries), overrides),
            _ => writer.value(id),
        };
        match written {
            Ok(()) => Ok(writer.out),
            Err(_) if writer.out.len() > MAX_SIZE => Err(too_large(0..0)),
            Err(Unwritable(id)) => {
                Err(Remark::new(self.node(id).span(), "JSON has no form for infinity or NaN")
                    .with_help("quote it if it is meant as a string"))
            }
        }
    }
}

impl Body {
    /// Appends null, a boolean or a number that JSON has a form for. `None` for anything else.
    pub fn write_literal(self, out: &mut String, doubles: Doubles) -> Option<()> {
        match (self, doubles) {
            (Self::Null, _) => out.push_str("null"),
            (Self::Bool(value), _) => out.push_str(if value { "true" } else { "false" }),
            (Self::Int(value), _) => _ = write!(out, "{value}"),
            (Self::Double(value), _) if !value.is_finite() => return None,
            (Self::Double(value), Doubles::Kept) => _ = write!(out, "{value:?}"),
            (Self::Double(0.0), Doubles::AsKubectl) => out.push('0'),
            (Self::Double(value), Doubles::AsKubectl) => write_double(out, value),
            (Self::Text(_) | Self::List(_) | Self::Map(_), _) => return None,
        }
        Some(())
    }
}

impl Writer<'_> {
    fn value(&mut self, id: NodeId) -> Result<(), Unwritable> {
        let out = &mut self.out;
        match self.tree.node(id).body {
            Body::Text(text) => write_string(out, self.tree.text(text)),
            Body::List(items) => {
                out.push('[');
                for &item in self.tree.items(items) {
                    self.value(item)?;
                    self.out.push(',');
                }
                self.close(']');
            }
            Body::Map(entries) => self.map(self.tree.entries(entries), &[])?,
            other => other.write_literal(out, self.doubles).ok_or(Unwritable(id))?,
        }
        if self.out.len() > MAX_SIZE { Err(Unwritable(id)) } else { Ok(()) }
    }

    fn map(&mut self, entries: &[Entry], overrides: &[(&str, &str)]) -> Result<(), Unwritable> {
        self.out.push('{');
        for (key, text) in overrides {
            self.key(key);
            write_string(&mut self.out, text);
            self.out.push(',');
        }
        for entry in entries {
            let key = self.tree.text(entry.key);
            if overrides.iter().all(|&(overridden, _)| overridden != key) {
                self.key(key);
                self.value(entry.value)?;
                self.out.push(',');
            }
        }
        self.close('}');
        Ok(())
    }

    fn key(&mut self, key: &str) {
        write_string(&mut self.out, key);
        self.out.push(':');
    }

    fn close(&mut self, bracket: char) {
        if self.out.ends_with(',') {
            self.out.pop();
        }
        self.out.push(bracket);
    }
}
