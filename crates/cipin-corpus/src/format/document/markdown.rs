//! Markdown. It may hold HTML, so it is read as the page that it makes.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::{Visible, html};

pub(crate) fn read(text: &str) -> Visible {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES;
    let mut events = Parser::new_ext(text, options).peekable();
    let has_title = matches!(
        events.peek(),
        Some(Event::Start(Tag::Heading {
            level: HeadingLevel::H1,
            ..
        }))
    );
    let in_title = |event: &Event| has_title && !matches!(event, Event::End(TagEnd::Heading(_)));
    let title = visible_text(std::iter::from_fn(|| events.next_if(in_title)));
    Visible {
        title,
        body: visible_text(events),
    }
}

fn visible_text<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut page = String::new();
    // A `<script>` in the middle of a sentence is being talked about, and must not hide all that follows.
    let mentioned = |event| match event {
        Event::InlineHtml(tag) if html::may_hide(&tag) => Event::Text(tag),
        event => event,
    };
    pulldown_cmark::html::push_html(&mut page, events.map(mentioned));
    html::read(&page).body
}
