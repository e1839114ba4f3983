//! Which nodes of a tree are a Secret's values.

use super::{DATA_KEYS, LAST_APPLIED, is_secret_kind};
use crate::tree::{Body, Entry, NodeId, Tree};

/// What a node is to the document. An alias can give a node several roles.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It stands where an object is expected: the root, an item of a list, a test's object.
    Object,
    Secret,
    Public,
    /// What any reader of a Secret's metadata may see.
    Metadata,
    /// Its keys are public and its values are not.
    Data,
    Value,
}

/// What to make of `data` in an object that does not say its kind, such as a patch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kindless {
    Secret,
    Public,
}

pub(super) struct Classes<'a> {
    tree: &'a Tree,
    kindless: Kindless,
    /// For each node, a bit for each of its roles.
    roles: Vec<u8>,
    pub public_keys: Vec<&'a Entry>,
    pub secret_keys: Vec<&'a Entry>,
    /// The values of last-applied annotations.
    pub copies: Vec<NodeId>,
    pub has_secret: bool,
}

impl<'a> Classes<'a> {
    pub fn of(tree: &'a Tree, kindless: Kindless) -> Self {
        let (public_keys, secret_keys, copies) = Default::default();
        let roles = vec![0; tree.ids().len()];
        let mut classes =
            Self { tree, kindless, roles, public_keys, secret_keys, copies, has_secret: false };
        classes.visit(tree.root(), Role::Object);
        classes
    }

    /// Whether the document lacks it, as it does the first value of a repeated key.
    pub fn is_lost(&self, id: NodeId) -> bool {
        self.roles[id.index()] == 0
    }

    /// Whether it is a scalar of a Secret's data.
    pub fn is_secret(&self, id: NodeId) -> bool {
        self.roles[id.index()] & (1 << Role::Data as u8 | 1 << Role::Value as u8) != 0
            && self.tree.node(id).body.is_scalar()
    }

    fn visit(&mut self, id: NodeId, role: Role) {
        let (tree, bit) = (self.tree, 1 << role as u8);
        if self.roles[id.index()] & bit != 0 {
            return;
        }
        self.roles[id.index()] |= bit;
        self.has_secret |= matches!(role, Role::Secret | Role::Data);
        match tree.node(id).body {
            Body::List(items) => {
                let role = if role == Role::Data { Role::Value } else { role };
                tree.items(items).iter().for_each(|&item| self.visit(item, role));
            }
            Body::Map(_) if self.is_a_secret(id, role) => self.visit(id, Role::Secret),
            Body::Map(entries) => {
                for entry in tree.entries(entries) {
                    let key = tree.key(entry);
                    match role {
                        Role::Value => self.secret_keys.push(entry),
                        // In `{password:hunter2}`, all is read as a key.
                        Role::Data if self.is_missing(entry.value) => self.secret_keys.push(entry),
                        _ => self.public_keys.push(entry),
                    }
                    if role == Role::Metadata && key == LAST_APPLIED {
                        self.copies.push(entry.value);
                    }
                    self.visit(entry.value, self.role_of_member(id, role, key));
                }
            }
            _ => {}
        }
    }

    /// Inside another object, `kind: Secret` with no data is only a reference.
    fn is_a_secret(&self, id: NodeId, role: Role) -> bool {
        let has_data = || DATA_KEYS.iter().any(|key| self.tree.get(id, key).is_some());
        let is_custom = self.text(id, "apiVersion").contains('.');
        is_secret_kind(self.text(id, "kind"))
            && !is_custom
            && (role == Role::Object || role == Role::Public && has_data())
    }

    fn role_of_member(&self, id: NodeId, role: Role, key: &str) -> Role {
        let is_data = DATA_KEYS.contains(&key);
        let kind = || self.text(id, "kind");
        let may_be_secret = || self.kindless == Kindless::Secret && kind().is_empty();
        // As an operation of a JSON Patch.
        let patches_data =
            || self.text(id, "path").split('/').nth(1).is_some_and(|key| DATA_KEYS.contains(&key));
        match (role, key) {
            (Role::Data | Role::Value, _) | (Role::Metadata, LAST_APPLIED) => Role::Value,
            (Role::Secret, "apiVersion" | "kind" | "metadata" | "type" | "immutable") => {
                Role::Metadata
            }
            // Any other field is most likely data that is misspelt or wrongly indented.
            (Role::Secret, _) => Role::Data,
            (Role::Metadata, _) if is_data => Role::Data,
            (Role::Metadata, _) => Role::Metadata,
            (Role::Object, "stringData") if self.kindless == Kindless::Secret => Role::Data,
            (Role::Object, _) if is_data && may_be_secret() => Role::Data,
            (Role::Object, "metadata") if may_be_secret() => Role::Metadata,
            (Role::Object, "items") if kind() == "SecretList" => Role::Secret,
            (Role::Object, "value") if may_be_secret() && patches_data() => Role::Data,
            (Role::Object, "items" | "cases" | "object" | "old" | "patch") => Role::Object,
            (Role::Object, "expect" | "stored" | "storedExactly") => Role::Object,
            (Role::Object | Role::Public, _) => Role::Public,
        }
    }

    fn is_missing(&self, id: NodeId) -> bool {
        let node = self.tree.node(id);
        matches!(node.body, Body::Null) && node.span().len() < "null".len()
    }

    fn text(&self, id: NodeId, key: &str) -> &'a str {
        self.tree.get(id, key).and_then(|entry| self.tree.text_of(entry.value)).unwrap_or_default()
    }
}
