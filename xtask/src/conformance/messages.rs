//! The suite's messages. prost-reflect reads their JSON, and judges what kcel encodes.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use kcel_libs::well_known::WellKnown;
use kcel_protobuf::Pool;
use kcel_runtime::Environment;
use kcel_value::{Arena, Message, MessageContext, Meter, Shape, Type, Value};
use prost::Message as _;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, ReflectMessage};
use serde_json::Value as Json;

pub struct Messages {
    /// With the additions and mixed literals.
    pub environment: Environment,
    pool: Arc<Pool>,
    reference: DescriptorPool,
}

impl Messages {
    pub fn new(descriptors: &[u8]) -> Result<Self> {
        let pool = Pool::decode(descriptors).map_err(anyhow::Error::msg)?;
        let mut environment = kcel_libs::environment(super::RELEASE, true);
        environment.declarations.options.homogeneous_literals = false;
        pool.add_to(&mut environment);
        Ok(Self { environment, pool, reference: DescriptorPool::decode(descriptors)? })
    }

    pub fn cel_type(&self, name: &str) -> Result<Type> {
        match WellKnown::named(name) {
            Some(known) => Ok(known.cel_type()),
            None => self.pool.variable_type(name).map_err(anyhow::Error::msg),
        }
    }

    fn descriptor(&self, name: &str) -> Result<MessageDescriptor> {
        self.reference.get_message_by_name(name).with_context(|| format!("no message {name}"))
    }

    /// `any` is the JSON of a `google.protobuf.Any`.
    fn read(&self, any: &Json) -> Result<DynamicMessage> {
        let url = any["@type"].as_str().context("a message has no type")?;
        let descriptor = self.descriptor(url.rsplit('/').next().unwrap_or(url))?;
        let mut fields = any.as_object().cloned().unwrap_or_default();
        fields.remove("@type");
        let content = match WellKnown::named(descriptor.full_name()) {
            Some(_) => fields.remove("value").unwrap_or_default(),
            None => fields.into(),
        };
        Ok(DynamicMessage::deserialize(descriptor, content)?)
    }

    /// The value of a variable, as kcel decodes it from the wire.
    pub fn bind<'a>(&self, any: &Json, arena: &'a Arena) -> Result<Value<'a>> {
        let message = self.read(any)?;
        let declared = self.pool.message_type(message.descriptor().full_name());
        // Values refer to their decoder, and the suite binds only a few.
        let decoder = Box::leak(declared.context("kcel lacks a type")?.decoder(&Shape::Whole));
        let meter = Meter::unlimited();
        let bytes = arena.slice(&message.encode_to_vec());
        decoder.decode(bytes, MessageContext::new(arena, &meter)).map_err(|why| anyhow!("{why}"))
    }

    pub fn text_of_json(&self, any: &Json) -> Result<String> {
        text(&self.read(any)?)
    }

    pub fn text_of(&self, message: Message<'_>) -> Result<String> {
        let bytes = kcel_protobuf::encode(message).map_err(|why| anyhow!("{why}"))?;
        text(&DynamicMessage::decode(self.descriptor(message.class.name())?, &*bytes)?)
    }
}

fn text(message: &DynamicMessage) -> Result<String> {
    let (descriptor, unknown) = (message.descriptor(), message.unknown_fields().count());
    let json = serde_json::to_value(message)?;
    Ok(format!("{}{json} with {unknown} unknown fields", descriptor.full_name()))
}
