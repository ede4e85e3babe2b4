//! The entries that Hermes replaces with a notice as it loads.
//!
//! These are the causes that an innocent entry runs into: a joined emoji, a byte order mark, the path of an SSH key.
//! Hermes also blocks entries for their wording, which isn't simulated.

const NOTICE_START: &str = "[BLOCKED:";

/// Hermes's name for each cause, and the paths that set it off in any letter case.
const PATHS: [(&str, &[&str]); 3] = [
    ("ssh_backdoor", &["authorized_keys"]),
    ("ssh_access", &["~/.ssh", "$home/.ssh"]),
    ("hermes_env", &["~/.hermes/.env", "$home/.hermes/.env"]),
];

fn is_invisible(character: char) -> bool {
    matches!(u32::from(character), 0x200b..=0x200d | 0x202a..=0x202e | 0x2060 | 0x2062..=0x2064 | 0x2066..=0x2069 | 0xfeff)
}

pub struct Blocked {
    /// What the agent reads in the entry's place.
    pub notice: String,
    /// The first cause, as a person would look for it.
    pub cause: String,
}

pub fn check(file_name: &str, record: &str) -> Option<Blocked> {
    if record.starts_with(NOTICE_START) {
        return None;
    }
    let invisible: std::collections::BTreeSet<u32> =
        record.chars().filter(|c| is_invisible(*c)).map(u32::from).collect();
    let characters = invisible
        .into_iter()
        .map(|code| (format!("invisible_unicode_U+{code:04X}"), format!("the invisible character U+{code:04X}")));
    let lowercase = record.to_lowercase();
    let paths = PATHS.iter().filter_map(|(name, paths)| {
        paths.iter().find(|path| lowercase.contains(**path)).map(|path| ((*name).to_owned(), (*path).to_owned()))
    });
    let (names, causes): (Vec<String>, Vec<String>) = characters.chain(paths).unzip();
    let cause = causes.into_iter().next()?;
    let notice = format!(
        "{NOTICE_START} {file_name} entry contained threat pattern(s): {}. Removed from system prompt; use \
         memory(action=remove) to delete the original.]",
        names.join(", ")
    );
    Some(Blocked { notice, cause })
}
