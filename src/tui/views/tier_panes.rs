//! The stack of panes, one for each tier. Where rows are short, only the selected pane is open.

use chrono::{Datelike, Days};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Focus;
use crate::engine::TierSummary;
use crate::markdown::{byte_size, grouped, links};
use crate::review::Card;
use crate::tui::action::View;
use crate::tui::app::{App, Spot};
use crate::tui::theme;
use crate::tui::widgets::{Cursor, Pane, Row};
use crate::workspace::{Listed, Role};

/// How many rows of files each pane gets, of `spare` in all.
fn share_rows(tiers: &[TierSummary], selected: usize, mut spare: usize) -> Vec<usize> {
    let mut rows = vec![0; tiers.len()];
    let mut give = |tier: usize, up_to: usize| {
        let more = up_to.min(tiers[tier].files).saturating_sub(rows[tier]).min(spare);
        rows[tier] += more;
        spare -= more;
    };
    give(selected, 5);
    let daily = tiers.iter().position(|tier| tier.role == Role::Daily);
    if let Some(daily) = daily {
        give(daily, 3);
    }
    for up_to in [1, 5] {
        for tier in 0..tiers.len() {
            give(tier, up_to);
        }
    }
    for tier in [selected].into_iter().chain(daily).chain(0..tiers.len()) {
        give(tier, usize::MAX);
    }
    rows
}

impl App {
    pub(super) fn draw_tier_panes(&mut self, frame: &mut Frame, area: Rect) {
        let (is_focused, at) = (self.has_focus(Focus::List), self.selected(View::Tiers));
        let (starts, selected) = self.tier_starts();
        // Each pane's title is also the border below the one above.
        let height = usize::from(area.height) - 1;
        let shown = starts.len().min(height - 3);
        let first = (selected + 1).saturating_sub(shown);
        let rows = share_rows(&self.tier_summaries[first..first + shown], selected - first, height - shown);
        self.tiers.cursors.resize(starts.len(), Cursor::default());
        self.panes[View::Tiers as usize].list.window(self.listing.files.len(), rows[selected - first]);

        Pane::new("", false).border(frame, area);
        self.spots.push((area, Spot::List));
        let mut places = area.rows();
        for (tier, count) in (first..).zip(rows) {
            let (summary, Some(top)) = (&self.tier_summaries[tier], places.next()) else { break };
            let pane = Pane::new(self.ink.line(&summary.title), is_focused && tier == selected)
                .corner(self.tier_corner(summary, area.width));
            pane.draw_top(frame, top, if tier == first { ["╭", "╮"] } else { ["├", "┤"] });
            self.spots.push((top, Spot::Row(starts[tier])));
            let cursor = &mut self.tiers.cursors[tier];
            cursor.at = if tier == selected { at - starts[tier] } else { 0 };
            for (member, place) in cursor.window(summary.files, count).zip(places.by_ref()) {
                let (row, place) = (starts[tier] + member, Rect { x: place.x + 1, width: place.width - 2, ..place });
                self.file_row(&self.listing.files[summary.members[member]], summary).draw(
                    frame,
                    place,
                    (row == at).then_some(is_focused),
                );
                self.spots.push((place, Spot::Row(row)));
            }
        }
    }

    fn tier_corner(&self, tier: &TierSummary, width: u16) -> Vec<Span<'static>> {
        let entries = tier.entries.map(|count| format!("{} · ", grouped(count))).unwrap_or_default();
        let counts = Span::styled(format!("{entries}{}", byte_size(tier.bytes)), theme::QUIET);
        let days = usize::from(width).saturating_sub(counts.width() + tier.title.len() + 9).min(14);
        let newest = tier
            .members
            .first()
            .and_then(|&at| self.listing.files[at].date)
            .filter(|_| tier.role == Role::Daily && days >= 5);
        let Some(newest) = newest else { return vec![counts] };
        let logs = || tier.members.iter().take(200).map(|&at| &self.listing.files[at]);
        let size_on = |ago: usize| {
            logs()
                .filter(|log| log.date == newest.checked_sub_days(Days::new(ago as u64)))
                .map(|log| log.stamp.size)
                .sum::<u64>()
        };
        let sizes: Vec<u64> = (0..days).rev().map(size_on).collect();
        let largest = sizes.iter().copied().max().unwrap_or(0).max(1);
        let sparkline: String =
            sizes.iter().map(|size| ['▁', '▂', '▃', '▄', '▅', '▆', '▇'][(size * 6 / largest) as usize]).collect();
        vec![Span::styled(sparkline + " ", theme::ACCENT), counts]
    }

    fn file_row(&self, file: &Listed, tier: &TierSummary) -> Row {
        let name = match file.date.filter(|_| file.is_log()) {
            Some(day) => {
                let format = if day.year() == self.engine.today().year() || (self.engine.today() - day).num_days() < 120
                {
                    "%a %e %b"
                } else {
                    "%e %b %Y"
                };
                let rest = links::stem(file.name()).replace(&day.to_string(), "");
                format!("{} {}", day.format(format), rest.trim_matches('-'))
            }
            None if tier.role == Role::ShortTerm => {
                format!("{} {}", file.date.map(|day| day.format("%e %b").to_string()).unwrap_or_default(), file.name())
            }
            None => file.name().to_owned(),
        };
        let size = match self
            .gauge
            .file(&file.path)
            .filter(|file| file.sets_level)
            .and_then(|file| Some((file, file.meter()?)))
        {
            Some((gauge, meter)) => {
                let state = if gauge.loses_text() { format!("{} ", gauge.state) } else { String::new() };
                Span::styled(format!("{state}{}%", meter.percent()), theme::of_level(gauge.level()))
            }
            None => Span::styled(byte_size(file.stamp.size), theme::QUIET),
        };
        let is_from_here =
            |card: &Card| card.candidates.first().is_some_and(|first| first.source.place.path == file.path);
        let is_new = file.is_log() && self.cards.all().iter().any(|card| card.is_due() && is_from_here(card));
        Row::new(
            vec![self.ink.text(&name).replace('\n', " ").into()],
            vec![Span::styled(if is_new { "new " } else { "" }, theme::ACCENT), size],
        )
    }
}
