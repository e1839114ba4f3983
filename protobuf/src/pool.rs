//! A set of descriptors, as a provider of types.

use std::fmt;
use std::sync::{Arc, OnceLock};

use kcel_libs::go::Quoted;
use kcel_libs::well_known::{Packed, WellKnown};
use kcel_parser::Syntax;
use kcel_runtime::Environment;
use kcel_value::{
    Constant, Entry, MessageContext, MessageDecoder, MessageType, ObjectType, Refusal, ScopedMap,
    Shape, Type, Value,
};

use crate::class::Class;
use crate::decode::Decoder;
use crate::descriptor::{Cardinality, Field, FieldKind, Schema};
use crate::literal;
use crate::plan::Plan;

pub struct Pool {
    pub(crate) schema: Arc<Schema>,
    /// By message. Each is made when it is first needed.
    classes: Box<[OnceLock<Arc<Class>>]>,
    whole_plans: Box<[OnceLock<Plan>]>,
}

impl Pool {
    /// Reads an encoded `google.protobuf.FileDescriptorSet`.
    pub fn decode(bytes: &[u8]) -> Result<Arc<Self>, String> {
        let schema = Arc::new(Schema::decode(bytes)?);
        let classes = schema.messages.iter().map(|_| OnceLock::new()).collect();
        let whole_plans = schema.messages.iter().map(|_| OnceLock::new()).collect();
        Ok(Arc::new(Self { schema, classes, whole_plans }))
    }

    /// In no particular order.
    pub fn message_names(&self) -> impl Iterator<Item = &str> {
        self.schema.indexes.keys().map(String::as_str)
    }

    /// A message of the set, or a well-known one.
    pub fn message_type(self: &Arc<Self>, name: &str) -> Option<Arc<dyn MessageType>> {
        Some(match self.kind(name)? {
            FieldKind::Message(index) => Arc::new(Declared { pool: self.clone(), index }),
            FieldKind::WellKnown(WellKnown::Any) => Arc::new(AnyType(self.clone())),
            FieldKind::WellKnown(known) => Arc::new(known),
            FieldKind::Scalar(_) | FieldKind::Enum(_) => return None,
        })
    }

    /// The type of a variable that holds a message of the set, or why there is none.
    pub fn variable_type(self: &Arc<Self>, name: &str) -> Result<Type, String> {
        if let Some(known) = WellKnown::named(name).and_then(|known| known.unwrapped()) {
            return Err(format!("in CEL, {name} is no message but of the type {known}"));
        }
        let message = self.message_type(name).ok_or_else(|| {
            let qualified = |known: &&str| known.rsplit('.').next() == Some(name);
            let near = self.message_names().filter(qualified).min();
            let near = near.or_else(|| kcel_checker::nearest(name, self.message_names()));
            let help = near.map(|near| format!("; did you mean {near}?")).unwrap_or_default();
            format!("no message is named {}{help}", Quoted(name))
        })?;
        Ok(Type::Object(message.declare()))
    }

    /// Lets expressions name the messages, the values of the enums, and the extensions.
    pub fn add_to(self: &Arc<Self>, environment: &mut Environment) {
        for (name, &index) in &self.schema.indexes {
            let declared = Type::type_of(self.cel_type(FieldKind::Message(index)));
            environment.add_constant(name, declared, Constant::new(Value::type_named(name)));
        }
        for declared in &self.schema.enums {
            for (name, number) in &declared.values {
                let value = Constant::new(Value::int((*number).into()));
                environment.add_constant(&format!("{}.{name}", declared.name), Type::Int, value);
            }
        }
        let pool = self.clone();
        let find = move |name: &str| pool.message_type(name).map(MessageType::declare);
        environment.declarations.add_type_provider(Arc::new(find));
        environment.declarations.options.widens_to_nullable = true;
        environment.syntax |= Syntax::PROTO | Syntax::BACKQUOTES;
    }

    pub(crate) fn kind(&self, name: &str) -> Option<FieldKind> {
        let own = self.schema.indexes.get(name).map(|&index| FieldKind::Message(index));
        own.or_else(|| WellKnown::named(name).map(FieldKind::WellKnown))
    }

    pub(crate) fn class(&self, message: usize) -> Arc<Class> {
        self.classes[message].get_or_init(|| Class::new(&self.schema, message)).clone()
    }

    pub(crate) fn whole(&self, message: usize) -> &Plan {
        self.whole_plans[message].get_or_init(|| Plan::whole(self, message))
    }

    /// A message's type is given without its fields.
    fn cel_type(self: &Arc<Self>, kind: FieldKind) -> Type {
        match kind {
            FieldKind::Scalar(scalar) => scalar.cel_type(),
            FieldKind::Enum(_) => Type::Int,
            FieldKind::WellKnown(known) => known.cel_type(),
            FieldKind::Message(index) => {
                let message = Arc::new(Declared { pool: self.clone(), index });
                Type::Object(message.with_fields(ScopedMap::default()))
            }
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("messages", &self.schema.indexes.len()).finish()
    }
}

#[derive(Clone, Debug)]
struct Declared {
    pool: Arc<Pool>,
    index: usize,
}

impl Declared {
    fn with_fields(self: Arc<Self>, fields: ScopedMap<Type>) -> Arc<ObjectType> {
        let name = self.pool.schema.messages[self.index].name.clone();
        Arc::new(ObjectType { name, fields, others: None, message: Some(self) })
    }
}

impl MessageType for Declared {
    fn declare(self: Arc<Self>) -> Arc<ObjectType> {
        let typed = |field: &Field| {
            let one = self.pool.cel_type(field.kind);
            let declared = match field.cardinality {
                Cardinality::Repeated { .. } => Type::list(one),
                Cardinality::Map(key) => Type::map(key.cel_type(), one),
                Cardinality::Implicit | Cardinality::Explicit => one,
            };
            (field.name.clone(), declared)
        };
        let fields = self.pool.schema.messages[self.index].fields.iter().map(typed).collect();
        self.with_fields(fields)
    }

    fn unwrapped(&self) -> Option<Type> {
        None
    }

    fn build<'a>(
        &'a self,
        fields: &[Entry<'a>],
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        literal::build(&self.pool, self.index, fields, cx)
    }

    fn decoder(&self, shape: &Shape) -> Box<dyn MessageDecoder> {
        let kind = FieldKind::Message(self.index);
        let plan = Plan::partial(&self.pool, kind, shape);
        Box::new(Planned { pool: self.pool.clone(), kind, plan })
    }
}

/// `google.protobuf.Any`, where it can hold the messages of a pool.
#[derive(Debug)]
struct AnyType(Arc<Pool>);

impl MessageType for AnyType {
    fn declare(self: Arc<Self>) -> Arc<ObjectType> {
        let ObjectType { name, fields, .. } = &*Arc::new(WellKnown::Any).declare();
        let (name, fields) = (name.clone(), fields.clone());
        Arc::new(ObjectType { name, fields, others: None, message: Some(self) })
    }

    fn unwrapped(&self) -> Option<Type> {
        Some(Type::Any)
    }

    fn build<'a>(
        &'a self,
        fields: &[Entry<'a>],
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        let packed = Packed::of_literal(fields, cx)?;
        let unknown = || Err(Refusal::Invalid("no message has that name".into()));
        let unpacked = Decoder::new(&self.0, cx).unpack(packed, cx).unwrap_or_else(unknown);
        unpacked.map_err(|refusal| {
            refusal
                .map(|why| format!("cannot unpack an Any of {}: {why}", Quoted(packed.type_name())))
        })
    }

    fn decoder(&self, _: &Shape) -> Box<dyn MessageDecoder> {
        let kind = FieldKind::WellKnown(WellKnown::Any);
        Box::new(Planned { pool: self.0.clone(), kind, plan: None })
    }
}

struct Planned {
    pool: Arc<Pool>,
    kind: FieldKind,
    plan: Option<Plan>,
}

impl MessageDecoder for Planned {
    fn decode<'a>(
        &'a self,
        bytes: &'a [u8],
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        Decoder::new(&self.pool, cx).value(self.kind, &self.plan, Value::bytes(bytes), cx)
    }
}
