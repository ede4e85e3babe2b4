//! Everything that a key, a click or the palette can ask for.

use crate::review::Destination;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Tiers,
    Review,
    Budget,
    Next,
    Health,
    History,
}

impl View {
    pub const ALL: [Self; 6] = [Self::Tiers, Self::Review, Self::Budget, Self::Next, Self::Health, Self::History];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
}

impl Motion {
    /// Where this leads from `at` among `count` things, of which `page` fit on the screen.
    pub fn from(self, at: usize, count: usize, page: usize) -> usize {
        let target = match self {
            Self::Up => at.saturating_sub(1),
            Self::Down => at.saturating_add(1),
            Self::PageUp => at.saturating_sub(page.max(1)),
            Self::PageDown => at.saturating_add(page.max(1)),
            Self::Top => 0,
            Self::Bottom => count,
        };
        target.min(count.saturating_sub(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Show(View),
    Go(Motion),
    /// Moves the text of the right-hand pane, wherever the focus is.
    Scroll(Motion),
    Left,
    Right,
    OtherPane,
    PreviousTier,
    NextTier,
    Open,
    Back,
    Palette,
    Commands,
    Help,
    Quit,
    Suspend,
    Refresh,
    Reveal,

    Approve,
    Dismiss,
    Snooze,
    ApproveAll,
    DismissAll,
    SnoozeAll,
    Select,
    Target,
    Folded,
    Older,
    Write,
    Undo,

    NewEntry,
    Promote,
    Move,
    Remove,
    Edit,
    EditOutside,
    Related,
    Send(Destination),

    Fit,
    Session,
    Runtime,
    Snapshot,
    Purge,
    Dream,
    Init,
    Log,
    AddNote,
    AddProject,
    AddAgent,
    Organize,
    Categorize,
    Reflect,
    AddMessage,
    EndConversation,
    Resume,
}
