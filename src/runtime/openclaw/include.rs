//! Reading `openclaw.json`: JSON5, in which `$include` pulls in other files.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::runtime::config::{self, ConfigError};
use crate::runtime::files;

const INCLUDE: &str = "$include";
const AGENTS: &str = "agents";
/// Far above any real config. They keep a damaged one from exhausting the stack or the user's patience.
const MAX_FILES: usize = 100;
const MAX_NESTING: usize = 64;

/// The `agents` section with its includes resolved, or null. The other sections hold keys, so
/// they are dropped at once and their includes are never opened.
pub fn read_agents(path: &Path) -> Result<Value, ConfigError> {
    let Some(config) = parse(path)? else {
        return Ok(Value::Null);
    };
    let mut resolver = Resolver { open: vec![files::real(path)], files_read: 0 };
    match resolver.resolve(config, path, 0)? {
        Value::Object(mut sections) => Ok(sections.remove(AGENTS).unwrap_or_default()),
        _ => Err(ConfigError::new(path, "not a JSON5 object")),
    }
}

fn parse(path: &Path) -> Result<Option<Value>, ConfigError> {
    let Some(text) = config::read(path)? else {
        return Ok(None);
    };
    if nesting(&text) > MAX_NESTING {
        return Err(ConfigError::new(path, "nested too deeply"));
    }
    json5::from_str(&text)
        .map(Some)
        .map_err(|error| ConfigError::syntax(path, "JSON5", error.position().map(|position| position.line + 1)))
}

/// An estimate, since it counts brackets in strings too. The parser recurses without a limit.
fn nesting(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        match byte {
            b'[' | b'{' => *depth += 1,
            b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

struct Resolver {
    /// The chain of files that led here, by real path.
    open: Vec<PathBuf>,
    files_read: usize,
}

impl Resolver {
    /// `depth` is how far `value` lies below the top of the whole config.
    fn resolve(&mut self, value: Value, file: &Path, depth: usize) -> Result<Value, ConfigError> {
        match value {
            _ if depth > MAX_NESTING => Err(ConfigError::new(file, "nested too deeply")),
            Value::Array(items) => items.into_iter().map(|item| self.resolve(item, file, depth + 1)).collect(),
            Value::Object(fields) => self.resolve_object(fields, file, depth),
            scalar => Ok(scalar),
        }
    }

    /// Later includes win over earlier ones, and the object's own fields over them all.
    fn resolve_object(
        &mut self,
        mut fields: Map<String, Value>,
        file: &Path,
        depth: usize,
    ) -> Result<Value, ConfigError> {
        let targets = match fields.shift_remove(INCLUDE) {
            Some(Value::Array(targets)) => targets,
            target => Vec::from_iter(target),
        };
        let mut merged = Value::Object(Map::new());
        for target in targets {
            let target = target.as_str().ok_or_else(|| ConfigError::new(file, "an $include is not a path"))?;
            merge(&mut merged, self.include(&file.parent().unwrap_or(file).join(target), file, depth)?);
        }
        for (key, value) in fields.into_iter().filter(|(key, _)| depth > 0 || key == AGENTS) {
            let value = self.resolve(value, file, depth + 1)?;
            merge(&mut merged, Value::Object(Map::from_iter([(key, value)])));
        }
        Ok(merged)
    }

    fn include(&mut self, path: &Path, from: &Path, depth: usize) -> Result<Value, ConfigError> {
        let real = files::real(path);
        if self.open.contains(&real) {
            return Err(ConfigError::new(from, "its includes form a cycle"));
        }
        self.files_read += 1;
        if self.files_read > MAX_FILES {
            return Err(ConfigError::new(from, "too many includes"));
        }
        let value = parse(&real)?.ok_or_else(|| ConfigError::new(from, "an included file is missing or empty"))?;
        self.open.push(real);
        let resolved = self.resolve(value, path, depth);
        self.open.pop();
        resolved
    }
}

fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(over)) => base.extend(over),
        (base, over) => *base = over,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::runtime::testing::Machine;

    #[test]
    fn includes_merge_in_order_under_the_objects_own_fields() {
        let machine = Machine::new();
        machine.write("main", "{$include: 'parts/all', keys: {$include: 'absent'}} // JSON5");
        machine.write("parts/all", "{agents: {$include: ['a', 'b'], defaults: {z: 3,}}}");
        machine.write("parts/a", "{defaults: {x: 1, y: 1, z: 1}, list: [1]}");
        machine.write("parts/b", "{defaults: {y: 2, z: 2}, list: [2]}");
        let expected = json!({"defaults": {"x": 1, "y": 2, "z": 3}, "list": [1, 2]});
        assert_eq!(read_agents(&machine.path("main")).unwrap(), expected);
    }

    #[test]
    fn damage_is_reported() {
        for (text, cause) in [
            ("{agents: {$include: 'back'}}", "cycle"),
            ("{$include: 'absent'}", "missing"),
            ("{$include: 7}", "not a path"),
            ("{$include: '.'}", "not a regular file"),
            ("[]", "not a JSON5 object"),
            (&"[".repeat(100_000), "nested too deeply"),
        ] {
            let machine = Machine::new();
            machine.write("main", text);
            machine.write("back", "{$include: './main'}");
            let problem = read_agents(&machine.path("main")).unwrap_err().with_defaults("");
            assert!(problem.contains(cause), "{problem}");
        }
    }
}
