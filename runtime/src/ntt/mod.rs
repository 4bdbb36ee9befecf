//! All that is particular to Nuclear Throne Together: custom objects, mod loading and the mod API.

pub mod computed_properties;
pub mod custom_objects;
pub mod library;
pub mod loading;
