//! The schemas that clients get, derived from a tool's types.
//!
//! They are flat and open, with one type for each property. Some client breaks on each of `$ref`,
//! `$schema`, `anyOf`, a list of types and a closed object.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    #[default]
    Object,
    Null,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Property {
    #[serde(rename = "type", deserialize_with = "first_type")]
    pub kind: Type,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Box<Property>>,
    #[serde(
        rename = "enum",
        deserialize_with = "without_null",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub choices: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimum: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maximum: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Of an argument that is an object.
    #[serde(
        serialize_with = "as_object",
        deserialize_with = "in_order",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub properties: Vec<(String, Property)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ObjectSchema {
    #[serde(rename = "type")]
    kind: Type,
    #[serde(serialize_with = "as_object", deserialize_with = "in_order")]
    pub properties: Vec<(String, Property)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
}

impl ObjectSchema {
    pub fn of_input<Args: JsonSchema>() -> Self {
        derive::<Args, _>()
    }

    /// Only each field's name and type, since an assistant pays for the list in every conversation.
    /// Nothing is required: clients discard a result that has a field more or less.
    pub fn of_output<Output: JsonSchema>() -> Self {
        let full: Self = derive::<Output, _>();
        let type_only = |(name, property): (String, Property)| {
            (
                name,
                Property {
                    kind: property.kind,
                    ..Property::default()
                },
            )
        };
        Self {
            properties: full.properties.into_iter().map(type_only).collect(),
            ..Self::default()
        }
    }

    pub fn of_object(object: &Property) -> Self {
        Self {
            kind: Type::Object,
            properties: object.properties.clone(),
            required: object.required.clone(),
        }
    }

    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, property)| property)
    }

    pub fn to_map(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(map)) => map,
            _ => unreachable!("a struct of plain fields"),
        }
    }
}

/// The words by which an enum's values go.
pub fn choices<Enum: JsonSchema>() -> Vec<String> {
    derive::<Enum, Property>().choices
}

/// Reads the parts that we keep out of the full JSON Schema of `T`.
fn derive<T: JsonSchema, Flat: serde::de::DeserializeOwned>() -> Flat {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let full = settings.into_generator().into_root_schema_for::<T>();
    serde_json::from_value(full.to_value()).expect("a schema of plain types")
}

/// An `Option` has the types `[T, "null"]`.
fn first_type<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Type, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Types {
        One(Type),
        OrNull([Type; 2]),
    }
    let (Types::One(kind) | Types::OrNull([kind, _])) = Types::deserialize(deserializer)?;
    Ok(kind)
}

fn without_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let choices = Vec::<Option<String>>::deserialize(deserializer)?;
    Ok(choices.into_iter().flatten().collect())
}

fn in_order<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<(String, Property)>, D::Error> {
    let mut properties = Vec::new();
    for (name, schema) in Map::deserialize(deserializer)? {
        let property = serde_json::from_value(schema).map_err(serde::de::Error::custom)?;
        properties.push((name, property));
    }
    Ok(properties)
}

fn as_object<S: Serializer>(
    properties: &[(String, Property)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(properties.iter().map(|(name, property)| (name, property)))
}
