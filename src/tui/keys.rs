//! The one table of keys. It also feeds the footer, the help and the palette.

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Action::{self, *};
use super::action::Motion;
use super::action::View::{self, Budget, Health, History, Next, Review, Tiers};
use crate::error::{Error, Result};
use crate::review::Destination;

#[derive(Clone, Debug)]
pub struct Binding {
    /// Its name under `[keys]` in the settings.
    pub name: &'static str,
    pub action: Action,
    /// Empty for every view.
    pub views: &'static [View],
    pub keys: Vec<String>,
    /// Its word in the footer. Empty keeps it out.
    pub hint: &'static str,
    pub help: &'static str,
}

impl Binding {
    /// Whether it makes sense from any view, since it acts on nothing that is selected.
    pub fn needs_no_selection(&self) -> bool {
        matches!(self.action, Fit | Session | Runtime | Snapshot | Older | Folded)
    }
}

type Row = (&'static str, Action, &'static [View], &'static str, &'static str, &'static str);

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("promote", Promote, &[Tiers], "p", "promote", "Promote the entry to long-term memory"),
    ("move", Move, &[Tiers], "m", "move", "Move the entry to another section or file"),
    ("approve", Approve, &[Review], "a", "approve", "Approve the card"),
    ("dismiss", Dismiss, &[Review], "x", "dismiss", "Dismiss the card for good"),
    ("snooze", Snooze, &[Review], "s", "snooze", "Snooze the card"),
    ("edit", Edit, &[Tiers, Review], "e", "edit", "Edit in place"),
    ("editor", EditOutside, &[Tiers, Review], "E", "", "Edit a private copy in $EDITOR"),
    ("remove", Remove, &[Tiers], "d", "remove", "Remove the entry"),
    ("previous-tier", PreviousTier, &[Tiers], "[", "", "Go to the tier above"),
    ("next-tier", NextTier, &[Tiers], "]", "", "Go to the tier below"),
    ("categorize", Categorize, &[Tiers], "c", "", "Move the file to another type"),
    ("new", NewEntry, &[Tiers], "n", "new", "Add an entry to the file"),
    ("target", Target, &[Review], "t", "target", "Choose a file, section or entry to replace"),
    ("select", Select, &[Review], "space", "select", "Select or unselect an entry of the card"),
    ("related", Related, &[Tiers, Review], "r", "related", "Walk the links and like entries"),
    ("approve-all", ApproveAll, &[Review], "A", "", "Approve all that need no closer look"),
    ("dismiss-all", DismissAll, &[Review], "X", "", "Dismiss all but redact, restore, triage"),
    ("snooze-all", SnoozeAll, &[Review], "S", "", "Snooze every open card"),
    ("folded", Folded, &[Review], "z", "", "Show or hide folded and snoozed cards"),
    ("older", Older, &[Review], "o", "", "Review an older week as well"),
    ("fit", Fit, &[Budget], "f", "fit to budget", "Fit MEMORY.md to its budget"),
    ("session", Session, &[Budget], "s", "session", "Switch to the next kind of session"),
    ("read", Open, &[Budget], "enter", "read", "Go to the unseen lines, or to the section"),
    ("runtime", Runtime, &[Budget], "r", "runtime", "Choose another runtime"),
    ("suggested", Open, &[Next], "enter", "take", "Take the suggestion"),
    ("to-now", Send(Destination::Now), &[Next], "n", "now", "Send to NOW.md"),
    ("to-active", Send(Destination::Active), &[Next], "c", "active", "Send to ACTIVE.md"),
    ("to-reference", Send(Destination::Reference), &[Next], "r", "ref", "Send to REFERENCE.md"),
    ("to-memory", Send(Destination::Memory), &[Next], "p", "memory", "Send to MEMORY.md"),
    ("to-log", Send(Destination::Log), &[Next], "o", "log", "Send to today's log"),
    ("done", Send(Destination::Done), &[Next], "d", "done", "Mark it done, and send it to ARCHIVE.md"),
    ("keep-note", Snooze, &[Next], "s", "keep", "Keep it in NEXT.md"),
    ("jump", Open, &[Health], "enter", "go there", "Go to the finding's place"),
    ("fix", Approve, &[Health], "a", "approve fix", "Approve the finding's fix"),
    ("dismiss-finding", Dismiss, &[Health], "x", "dismiss", "Dismiss the finding for good"),
    ("undo-operation", Undo, &[History], "u", "undo", "Undo the selected operation"),
    ("keep-change", Approve, &[History], "a", "keep", "Keep the agent's change"),
    ("revert-change", Dismiss, &[History], "x", "revert", "Revert the agent's change"),
    ("keep-changes", ApproveAll, &[History], "A", "", "Keep all of the agent's changes"),
    ("restore", Open, &[History], "enter", "restore", "Restore from the snapshot"),
    ("snapshot", Snapshot, &[History], "b", "back up", "Make a snapshot"),

    ("tiers", Show(Tiers), &[], "1", "", "Go to Tiers"),
    ("review", Show(Review), &[], "2", "", "Go to Review"),
    ("budget", Show(Budget), &[], "3", "", "Go to Budget"),
    ("next", Show(Next), &[], "4", "", "Go to Next"),
    ("health", Show(Health), &[], "5", "", "Go to Health"),
    ("history", Show(History), &[], "6", "", "Go to History"),
    ("write", Write, &[], "w", "", "Show the diff, then write what is approved"),
    ("undo", Undo, &[], "u", "", "Take back the last decision or write"),
    ("search", Palette, &[], "/ ctrl-p", "search", "Search entries, headings and files"),
    ("commands", Commands, &[], "> :", "", "Run a command"),
    ("reveal", Reveal, &[], "R", "", "Reveal or mask secrets"),
    ("refresh", Refresh, &[], "ctrl-r", "", "Read everything again"),
    ("help", Help, &[], "?", "", "Show the keys"),
    ("quit", Quit, &[], "q ctrl-c", "", "Quit"),
    ("suspend", Suspend, &[], "ctrl-z", "", "Suspend to the shell"),

    ("up", Go(Motion::Up), &[], "k up", "", "Up"),
    ("down", Go(Motion::Down), &[], "j down", "", "Down"),
    ("page-up", Go(Motion::PageUp), &[], "pageup ctrl-u", "", "A page up"),
    ("page-down", Go(Motion::PageDown), &[], "pagedown ctrl-d", "", "A page down"),
    ("top", Go(Motion::Top), &[], "g home", "", "To the top"),
    ("bottom", Go(Motion::Bottom), &[], "G end", "", "To the bottom"),
    ("scroll-up", Scroll(Motion::Up), &[], "K", "", "Scroll the text up"),
    ("scroll-down", Scroll(Motion::Down), &[], "J", "", "Scroll the text down"),
    ("left", Left, &[], "h left", "", "To the list"),
    ("right", Right, &[], "l right", "", "To the text"),
    ("other-pane", OtherPane, &[], "tab backtab", "", "To the other pane"),
    ("open", Open, &[], "enter", "", "Open"),
    ("back", Back, &[], "esc", "", "Back"),

    ("log", Log, &[], "", "", "Add an entry to today's log"),
    ("add-note", AddNote, &[], "", "", "Add a note to NEXT.md"),
    ("add-project", AddProject, &[], "", "", "Add a project record"),
    ("add-agent", AddAgent, &[], "", "", "Add a sub-agent record"),
    ("organize", Organize, &[], "", "", "Organize loose files by type"),
    ("reflect", Reflect, &[], "", "", "Reflect on the last seven days"),
    ("add-message", AddMessage, &[], "", "", "Add to the live conversation"),
    ("end-conversation", EndConversation, &[], "", "", "End and file the live conversation"),
    ("resume", Resume, &[], "", "", "Show a prompt to resume conversations"),
    ("init", Init, &[], "", "", "Init: create a layout's missing files"),
    ("dream", Dream, &[], "", "", "Dream: run the nightly upkeep now"),
    ("purge", Purge, &[], "", "", "Purge redacted secrets from memtend's copies"),
];

const NAMED_KEYS: [(&str, KeyCode); 15] = [
    ("space", KeyCode::Char(' ')),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("backtab", KeyCode::BackTab),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

/// A key as the table and the settings spell it.
pub fn key_name(key: KeyEvent) -> String {
    let name = match (NAMED_KEYS.iter().find(|(_, code)| *code == key.code), key.code) {
        (Some((name, _)), _) => (*name).to_owned(),
        (_, KeyCode::Char(c)) => c.to_string(),
        (_, KeyCode::F(number)) => format!("f{number}"),
        _ => String::new(),
    };
    let held = [(KeyModifiers::CONTROL, "ctrl-"), (KeyModifiers::ALT, "alt-")]
        .into_iter()
        .filter(|(modifier, _)| key.modifiers.contains(*modifier));
    held.map(|(_, prefix)| prefix).chain([name.as_str()]).collect()
}

/// A key as people are shown it.
pub fn key_label(name: &str) -> String {
    match name {
        "up" => "↑".into(),
        "down" => "↓".into(),
        "left" => "←".into(),
        "right" => "→".into(),
        _ if name.chars().count() == 1 => name.into(),
        _ => name
            .split('-')
            .map(|part| {
                part.chars().take(1).flat_map(char::to_uppercase).chain(part.chars().skip(1)).collect::<String>()
            })
            .collect::<Vec<_>>()
            .join("-"),
    }
}

fn is_key(name: &str) -> bool {
    let bare = name.trim_start_matches("ctrl-").trim_start_matches("alt-");
    bare.chars().count() == 1
        || NAMED_KEYS.iter().any(|(known, _)| *known == bare)
        || bare.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok())
}

pub struct Keymap(Vec<Binding>);

impl Keymap {
    /// `chosen` maps names to keys, with spaces between several.
    pub fn new(chosen: &BTreeMap<String, String>) -> Result<Self> {
        let spelt = |key: &str| if key.chars().count() == 1 { key.to_owned() } else { key.to_lowercase() };
        let split = |keys: &str| keys.split_whitespace().map(spelt).collect::<Vec<_>>();
        let binding = |&(name, action, views, keys, hint, help): &Row| Binding {
            name,
            action,
            views,
            keys: split(keys),
            hint,
            help,
        };
        let mut bindings: Vec<Binding> = TABLE.iter().map(binding).collect();
        for (name, keys) in chosen {
            let wrong = |what: String| {
                Error::new(
                    format!("[keys] in memtend.toml {what}"),
                    "the help (?) shows each action's name; a key is like x, ctrl-x, enter or f5",
                )
            };
            let at = bindings
                .iter()
                .position(|binding| binding.name == name)
                .ok_or_else(|| wrong(format!("names the unknown action \"{name}\"")))?;
            let (keys, views) = (split(keys), bindings[at].views);
            if let Some(key) = keys.iter().find(|key| !is_key(key)) {
                return Err(wrong(format!("gives {name} the unknown key \"{key}\"")));
            }
            // The chosen key is taken from whatever would get it first.
            let shadows =
                |other: &&mut Binding| views.is_empty() || other.views.iter().any(|view| views.contains(view));
            for other in bindings.iter_mut().filter(shadows) {
                other.keys.retain(|key| !keys.contains(key));
            }
            bindings[at].keys = keys;
        }
        Ok(Self(bindings))
    }

    pub fn all(&self) -> &[Binding] {
        &self.0
    }

    /// With no view, only the keys that work everywhere.
    pub fn action(&self, view: Option<View>, key: KeyEvent) -> Option<Action> {
        let name = key_name(key);
        self.in_view(view).find(|binding| binding.keys.contains(&name)).map(|binding| binding.action)
    }

    pub fn in_view(&self, view: Option<View>) -> impl Iterator<Item = &Binding> {
        self.0
            .iter()
            .filter(move |binding| binding.views.is_empty() || view.is_some_and(|view| binding.views.contains(&view)))
    }

    /// The key for an action, or else the way to it through the palette.
    pub fn label(&self, action: Action) -> String {
        // One that works in every view comes first.
        let binding =
            self.0.iter().filter(|binding| binding.action == action).min_by_key(|binding| !binding.views.is_empty());
        binding.map_or_else(String::new, |binding| {
            binding.keys.first().map_or_else(|| format!(">{}", binding.name), |key| key_label(key))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_view_gives_one_key_to_two_actions() {
        let keymap = Keymap::new(&BTreeMap::new()).unwrap();
        for view in View::ALL {
            let mut taken = BTreeMap::new();
            for binding in keymap.in_view(Some(view)) {
                for key in &binding.keys {
                    assert_eq!(*taken.entry(key).or_insert(binding.action), binding.action, "{key} in {view:?}");
                }
            }
        }
    }

    #[test]
    fn the_manual_names_every_action() {
        let manual = include_str!("../../docs/keys.md");
        assert_eq!(
            TABLE.iter().map(|row| row.0).filter(|name| !manual.contains(&format!("`{name}`"))).collect::<Vec<_>>(),
            [""; 0]
        );
    }
}
