//! The option that would help, as a value. Each front end spells it in its own way.

/// What a user could do about an error: `action`, and then the option.
///
/// The command words one as "To go on without it, add `--skip-bad`", and Python with `skip_bad=True`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    /// The start of a sentence that the option ends.
    pub action: &'static str,
    /// Its name in Rust and in Python, such as `skip_bad`.
    pub option: &'static str,
    /// What to give it.
    pub value: OptionValue,
}

/// The value of an option in some [`Advice`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OptionValue {
    /// The option is only named.
    Unstated,
    /// The option is a switch, to be turned on.
    On,
    /// A whole number.
    Number(u64),
    /// One string.
    Text(String),
    /// Several strings.
    List(Vec<String>),
    /// A name with its string.
    Pair(String, String),
}

impl Advice {
    /// Advice about an option with any value.
    pub fn new(action: &'static str, option: &'static str, value: impl Into<OptionValue>) -> Self {
        Self {
            action,
            option,
            value: value.into(),
        }
    }
}

impl From<&str> for OptionValue {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}
