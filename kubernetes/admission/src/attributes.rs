//! A request as admission sees it.

use kcel_document::json;
use kcel_libs::authorization::{Host, Resource, authorizer_value, request_resource_value};
use kcel_rules::Definition;
use kcel_status::Requester;
use kcel_value::{Arena, Value};

pub(crate) const MASTERS: &str = "system:masters";
const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operation {
    #[default]
    Create,
    Update,
    Delete,
    Connect,
}

impl Operation {
    pub const ALL: [Self; 4] = [Self::Create, Self::Update, Self::Delete, Self::Connect];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
            Self::Connect => "CONNECT",
        }
    }
}

/// A kind or a resource, with its group and version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualified<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub name: &'a str,
}

impl<'a> Qualified<'a> {
    pub fn new(api_version: &'a str, name: &'a str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group, version, name }
    }

    pub fn api_version(&self) -> String {
        match self.group {
            "" => self.version.to_owned(),
            group => format!("{group}/{}", self.version),
        }
    }

    fn value(self, key: &'static str, arena: &'a Arena) -> Value<'a> {
        let fields = [("group", self.group), ("version", self.version), (key, self.name)];
        arena.map(fields.map(|(key, text)| (Value::string(key), Value::string(text))))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub enum User<'a> {
    /// `admin`, in `system:masters`.
    #[default]
    Administrator,
    /// A name and groups.
    Named(&'a str, &'a [String]),
    /// The JSON of a review's `userInfo`.
    Info(&'a str),
}

/// Where the objects come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// A file: the API server has filled nothing in.
    #[default]
    Manifest,
    /// A running API server.
    Cluster,
}

/// What a rule's author wants to know besides the answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wants {
    /// Fill in [`Verdict::runs`](kcel_status::Verdict::runs).
    pub runs: bool,
    /// Fill in [`RuleSite::trace`](kcel_status::RuleSite::trace) for each validation that does not hold.
    pub traces: bool,
    /// Fill in the [`Details`](kcel_status::Details) about violations that deny nothing yet.
    pub every_violation: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Attributes<'a> {
    pub operation: Operation,
    /// As the client asked for them.
    pub kind: Qualified<'a>,
    pub resource: Qualified<'a>,
    /// The kind and resource that the objects were converted to, if any.
    pub converted: Option<(Qualified<'a>, Qualified<'a>)>,
    pub subresource: &'a str,
    pub name: &'a str,
    /// Empty outside namespaces; for a Namespace, its name.
    pub namespace: &'a str,
    /// JSON.
    pub object: Option<&'a str>,
    pub old: Option<&'a str>,
    /// The same two, if a schema has decoded, pruned and defaulted them. Policies then see these.
    pub decoded: [Option<Value<'a>>; 2],
    pub user: User<'a>,
    pub dry_run: bool,
    /// The JSON of `request.options`, in place of the operation's plain ones.
    pub options: Option<&'a str>,
    /// The resource's definition, which gives its other versions.
    pub definition: Option<&'a Definition>,
    pub origin: Origin,
    pub wants: Wants,
    /// Asked now and then whether to give up.
    pub interrupt: Option<&'a dyn Fn() -> bool>,
}

impl<'a> Attributes<'a> {
    pub fn is_for_namespaces(&self) -> bool {
        self.resource.name == "namespaces" && self.resource.group.is_empty()
    }

    pub(crate) fn is_namespaced(&self) -> bool {
        !self.namespace.is_empty() && !self.is_for_namespaces()
    }

    /// The other versions of the resource.
    pub(crate) fn equivalents(&self) -> impl Iterator<Item = Qualified<'a>> + use<'a> {
        let resource = self.resource;
        let versions = self.definition.into_iter().flat_map(move |definition| {
            let (group, versions) = (definition.group.as_str(), definition.versions.iter());
            versions.map(move |version| Qualified { group, version: &version.name, ..resource })
        });
        let converted = self.converted.map(|(_, resource)| resource);
        versions.chain(converted).filter(move |&other| other != resource)
    }

    /// The kind that goes with one of the equivalent resources. A `Scale` is the same in all.
    pub(crate) fn kind_for(&self, resource: Qualified<'a>) -> Qualified<'a> {
        if (self.kind.group, self.kind.version) == (self.resource.group, self.resource.version) {
            Qualified { name: self.kind.name, ..resource }
        } else {
            self.kind
        }
    }

    pub(crate) fn user_info(&self, arena: &'a Arena) -> Value<'a> {
        let (name, groups) = match self.user {
            User::Info(text) => return parse(text, arena),
            User::Administrator => {
                ("admin", arena.list([MASTERS, AUTHENTICATED].map(Value::string)))
            }
            User::Named(name, groups) => {
                // The server adds one of the two groups to whoever has neither.
                let implied =
                    if name == "system:anonymous" { UNAUTHENTICATED } else { AUTHENTICATED };
                let has_one =
                    groups.iter().any(|one| one == AUTHENTICATED || one == UNAUTHENTICATED);
                let all = groups.iter().map(String::as_str).chain((!has_one).then_some(implied));
                (name, arena.list(all.map(Value::string)))
            }
        };
        record([("username", text(name)), ("groups", Some(groups))], arena)
    }

    /// `authorizer` and `authorizer.requestResource`.
    pub(crate) fn authorizer(&self, arena: &'a Arena) -> [Value<'a>; 2] {
        let user = self.user_info(arena);
        let target = Resource {
            group: self.resource.group,
            resource: self.resource.name,
            subresource: self.subresource,
            namespace: self.namespace,
            name: self.name,
            ..Resource::default()
        };
        [authorizer_value(arena, user), request_resource_value(arena, user, target)]
    }

    /// What rule sets are told of it.
    pub fn requester(&self, authorizer: &'a Host, arena: &'a Arena) -> &'a Requester<'a> {
        let (kind, resource) = self.converted.unwrap_or((self.kind, self.resource));
        let [of_user, of_resource] = self.authorizer(arena);
        let variables = [self.request(kind, resource, arena), of_user, of_resource];
        arena.alloc(Requester { variables, authorizer })
    }

    /// The variable `request`, for a policy that matched as `kind` and `resource`.
    pub(crate) fn request(
        &self,
        kind: Qualified<'a>,
        resource: Qualified<'a>,
        arena: &'a Arena,
    ) -> Value<'a> {
        let fields = [
            ("uid", Some(Value::string(""))),
            ("kind", Some(kind.value("kind", arena))),
            ("resource", Some(resource.value("resource", arena))),
            ("subResource", text(self.subresource)),
            ("requestKind", Some(self.kind.value("kind", arena))),
            ("requestResource", Some(self.resource.value("resource", arena))),
            ("requestSubResource", text(self.subresource)),
            ("name", text(self.name)),
            ("namespace", text(self.namespace)),
            ("operation", text(self.operation.as_str())),
            ("userInfo", Some(self.user_info(arena))),
            ("object", Some(Value::NULL)),
            ("oldObject", Some(Value::NULL)),
            ("dryRun", Some(Value::bool(self.dry_run))),
            ("options", Some(self.options(arena))),
        ];
        record(fields, arena)
    }

    fn options(&self, arena: &'a Arena) -> Value<'a> {
        let kind = match (self.options, self.operation) {
            (Some(given), _) => return parse(given, arena),
            (None, Operation::Connect) => return Value::NULL,
            (None, Operation::Create) => "CreateOptions",
            (None, Operation::Update) => "UpdateOptions",
            (None, Operation::Delete) => "DeleteOptions",
        };
        record([("kind", text(kind)), ("apiVersion", text("meta.k8s.io/v1"))], arena)
    }
}

/// Go leaves out an empty string.
fn text(text: &str) -> Option<Value<'_>> {
    (!text.is_empty()).then(|| Value::string(text))
}

fn record<'a, const N: usize>(
    fields: [(&'a str, Option<Value<'a>>); N],
    arena: &'a Arena,
) -> Value<'a> {
    arena.map(fields.into_iter().filter_map(|(key, value)| Some((Value::string(key), value?))))
}

fn parse<'a>(text: &'a str, arena: &'a Arena) -> Value<'a> {
    json::parse(text, arena).unwrap_or(Value::invalid("the request is not valid JSON"))
}
