//! What every picture shares: its frame, its colours, and users' text.
//!
//! A picture is dark on white by its attributes alone. A page that holds it may recolour it by its classes.

use std::fmt::{Arguments, Write};

/// Okabe and Ito's colours, which the colour-blind can tell apart, and a few more.
const COLOURS: [&str; 10] = [
    "#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9", "#882255",
    "#777777", "#999933",
];

/// A browser takes the height of a line from the first font that it has, and Chinese fonts claim much more than they fill.
const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif";

pub(super) const FONT_SIZE: f64 = 13.0;

#[derive(Default)]
pub(super) struct Svg(String);

impl Svg {
    /// Adds markup. Users' text in it must have been through [`escape`].
    pub fn add(&mut self, markup: Arguments) {
        writeln!(self.0, "{markup}").expect("a string takes any text");
    }

    pub fn text(&mut self, [x, y]: [f64; 2], attributes: &str, text: &str) {
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#,
            escape(text)
        ));
    }

    /// Text that is turned to the left about its anchor.
    pub fn turned_text(
        &mut self,
        at @ [x, y]: [f64; 2],
        degrees: u32,
        attributes: &str,
        text: &str,
    ) {
        self.text(
            at,
            &format!(r#"transform="rotate(-{degrees} {x:.1} {y:.1})" {attributes}"#),
            text,
        );
    }

    /// The picture of the part that lies within these bounds.
    pub fn finish(self, [left, top, width, height]: [f64; 4], title: &str) -> String {
        let (size, title) = (
            format!(r#"width="{width:.0}" height="{height:.0}""#),
            escape(title),
        );
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{left:.0} {top:.0} {width:.0} {height:.0}" role="img" text-rendering="geometricPrecision" color="#000" fill="currentColor" font-size="{FONT_SIZE}" font-family="{FONTS}">
<title>{title}</title><rect class="paper" x="{left:.0}" y="{top:.0}" {size} fill="#fff"/>
{}</svg>
"##,
            self.0
        )
    }
}

/// The attributes that give an element the colour of this number, as its `currentColor`.
pub(super) fn colour(number: usize) -> String {
    let number = number % COLOURS.len();
    format!(r#"class="c{number}" color="{}""#, COLOURS[number])
}

/// Users' text as the text of an element.
pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], " ")
}

/// About how wide a text is in ems, in a usual font.
pub(super) fn ems(text: &str) -> f64 {
    if cipin_text::is_emoji(text) {
        return 1.25;
    }
    let of_character = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | '\'' | '/' => 0.28,
        'f' | 'r' | 't' | '-' => 0.36,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 0.88,
        'A'..='Z' => 0.7,
        ..'\u{1100}' | '–' => 0.58,
        _ => 1.0,
    };
    text.chars().map(of_character).sum()
}
