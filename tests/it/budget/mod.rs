//! The gauge under each runtime, making things fit, and writing in each runtime's own way.

mod fit;
mod formats;
mod gauge;
mod trust;
