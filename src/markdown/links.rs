//! References from text to files.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    Markdown,
    /// `[[name]]`. Most of these are chat tags, so one that leads nowhere is not broken.
    Wiki,
    /// A path in prose or code.
    Mention,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub kind: LinkKind,
    /// The path, decoded and without its fragment.
    pub target: String,
    /// Where the path stands in the text.
    pub span: Range<usize>,
    /// The line that the reference names, as in `notes.md:12` or `notes.md#L12`.
    pub line: Option<usize>,
}

/// Links and mentions of local files, in order.
pub fn find(text: &str) -> Vec<Link> {
    let links = explicit(text);
    // An image can stand within a link, so only the outermost spans are in order of both start and end.
    let mut outermost: Vec<&Range<usize>> = links.iter().map(|(whole, _)| whole).collect();
    outermost.dedup_by(|inner, outer| inner.start < outer.end);
    let is_linked = |at: usize| {
        outermost.get(outermost.partition_point(|link| link.end <= at)).is_some_and(|link| link.contains(&at))
    };
    let mentions: Vec<Link> = mentions(text).filter(|mention| !is_linked(mention.span.start)).collect();
    let mut all: Vec<Link> = links.into_iter().filter_map(|(_, link)| link).chain(mentions).collect();
    all.sort_by_key(|link| link.span.start);
    all
}

/// A quick test that spares most texts the parser.
pub fn may_have_explicit(text: &str) -> bool {
    ["](", "[[", "]: "].iter().any(|mark| text.contains(mark))
}

/// The span of each link and link definition, with its target if that is a local file.
fn explicit(text: &str) -> Vec<(Range<usize>, Option<Link>)> {
    if !may_have_explicit(text) {
        return Vec::new();
    }
    let local = |kind: LinkKind, whole: &Range<usize>, destination: &str| {
        let path = destination.split(['#', '?']).next().unwrap_or_default();
        let is_local = !path.is_empty() && !path.contains(':') && !path.starts_with("www.");
        text.get(whole.clone()).and_then(|source| source.rfind(path)).filter(|_| is_local).map(|at| Link {
            kind,
            target: percent_decode_str(path).decode_utf8_lossy().into_owned(),
            span: whole.start + at..whole.start + at + path.len(),
            line: line_number(&destination[path.len()..]),
        })
    };
    let events = Parser::new_ext(text, Options::ENABLE_WIKILINKS).into_offset_iter();
    // A note such as `[TODO]: later` has the form of a definition too.
    let definitions = events.reference_definitions().iter().filter(|(_, definition)| definition.dest.contains(".md"));
    let mut links: Vec<_> = definitions
        .map(|(_, definition)| (definition.span.clone(), local(LinkKind::Markdown, &definition.span, &definition.dest)))
        .collect();
    links.extend(events.filter_map(|(event, whole)| {
        let Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) = event else {
            return None;
        };
        let link = match link_type {
            LinkType::WikiLink { .. } => local(LinkKind::Wiki, &whole, &dest_url),
            LinkType::Inline => local(LinkKind::Markdown, &whole, &dest_url),
            _ => None,
        };
        Some((whole, link))
    }));
    links.sort_by_key(|(whole, _)| whole.start);
    links
}

fn mentions(text: &str) -> impl Iterator<Item = Link> {
    const EXTENSIONS: [&str; 24] = [
        "md", "json", "jsonl", "txt", "csv", "toml", "yaml", "yml", "py", "sh", "rs", "ts", "js", "go", "sql", "html",
        "css", "pdf", "xlsx", "log", "conf", "png", "jpg", "zip",
    ];
    let is_path_char = |c: char| (c.is_alphanumeric() && c < '\u{3000}') || matches!(c, '/' | '.' | '-' | '_' | '~');
    text.split(move |c| !is_path_char(c)).filter_map(move |word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let path = word.trim_end_matches('.');
        let (stem, extension) = path.rsplit_once('.')?;
        let is_product = extension == "js" && !stem.contains('/') && stem.starts_with(char::is_uppercase);
        let is_file = !stem.is_empty() && !path.starts_with("//") && !is_product;
        let span = start..start + path.len();
        (is_file && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))).then(|| Link {
            kind: LinkKind::Mention,
            target: path.into(),
            line: line_number(&text[span.end..]),
            span,
        })
    })
}

fn line_number(after: &str) -> Option<usize> {
    let digits = after.strip_prefix(':').or_else(|| after.strip_prefix("#L"))?;
    digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The folder of a workspace path, with its final `/`.
pub fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}

pub fn file_name(path: &str) -> &str {
    &path[folder(path).len()..]
}

/// A file's name without its extension.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The workspace path that `target` names from the file `from`, unless it leaves the workspace.
pub fn join(from: &str, target: &str) -> Option<String> {
    if target.starts_with(['/', '~']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder(from).split('/').chain(target.split('/')) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

impl Link {
    /// The workspace paths that this may mean, likeliest first. Agents also write paths from the root.
    pub fn candidates(&self, from: &str) -> Vec<String> {
        let needs_extension = self.kind == LinkKind::Wiki && !self.target.ends_with(".md");
        let target = format!("{}{}", self.target, if needs_extension { ".md" } else { "" });
        [from, "", "memory/"]
            .into_iter()
            .take(if self.kind == LinkKind::Markdown { 2 } else { 3 })
            .filter_map(|base| join(base, &target))
            .collect()
    }

    /// Its path from the workspace, if it climbs out of that.
    pub fn outside(&self, from: &str) -> Option<String> {
        let climbs_out = self.target.starts_with("../") && join(from, &self.target).is_none();
        climbs_out.then(|| format!("{}{}", folder(from), self.target))
    }
}

/// A link target that leads from the file `from` to the workspace path `to`.
pub fn relative(from: &str, to: &str) -> String {
    let here: Vec<&str> = folder(from).split_terminator('/').collect();
    let there: Vec<&str> = to.split('/').collect();
    let shared = here.iter().zip(&there[..there.len() - 1]).take_while(|(a, b)| a == b).count();
    let path = "../".repeat(here.len() - shared) + &there[shared..].join("/");
    path.replace('%', "%25").replace(' ', "%20").replace('(', "%28").replace(')', "%29").replace('#', "%23")
}

/// `text` with each link for which `new_target` gives a path pointed there.
pub fn retarget(text: &str, mut new_target: impl FnMut(&Link) -> Option<String>) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for link in find(text) {
        if let Some(target) = new_target(&link).filter(|_| link.span.start >= copied) {
            out.extend([&text[copied..link.span.start], &target]);
            copied = link.span.end;
        }
    }
    out + &text[copied..]
}
