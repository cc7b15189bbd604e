use encoding_rs::Encoding;
use regex::{Regex, RegexBuilder};

use crate::decode::encoding;
use crate::list::names::Globs;
use crate::list::origin::Origin;
use crate::record::columns::Columns;
use crate::record::path::PathPattern;
use crate::{Error, Notice, Options, Problem, Result, Timezone};

/// [`Options`], checked and made ready. [`Split::read`](crate::Split::read) and the steps before it take one.
pub struct Reader {
    pub(crate) options: Options,
    pub(crate) columns: Columns,
    pub(crate) globs: Globs,
    pub(crate) encoding: Option<&'static Encoding>,
    pub(crate) pattern: Option<Regex>,
    pub(crate) path: Option<PathPattern>,
    pub(crate) timezone: Timezone,
    /// The names of a document's kept columns.
    pub(crate) kept: Vec<String>,
}

impl Reader {
    /// Refuses options that are wrong in themselves.
    pub fn new(options: Options) -> Result<Self> {
        let encoding = options
            .encoding
            .as_deref()
            .map(encoding::by_label)
            .transpose()?;
        let is_unusable =
            |delimiter: &String| delimiter.is_empty() || delimiter.contains(['\n', '\r', '"']);
        if options.delimiter.as_ref().is_some_and(is_unusable) {
            return Err(Error::Options(Problem::BadDelimiter));
        }
        Ok(Self {
            pattern: options
                .pattern
                .as_deref()
                .map(compile)
                .transpose()
                .map_err(Error::Options)?,
            path: options
                .path
                .as_deref()
                .map(PathPattern::new)
                .transpose()
                .map_err(Error::Options)?,
            timezone: options
                .timezone
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(Error::Options)?
                .unwrap_or_default(),
            kept: options.kept_names(),
            columns: Columns::new(&options),
            globs: Globs::new(&options)?,
            encoding,
            options,
        })
    }

    /// What it was made from.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Under `skip_bad`, turns a file's failure into a notice. A file that the user named and that only needs an
    /// option is not bad, and skipping it would give an empty result.
    pub(crate) fn skip_file(&self, origin: &Origin, error: Error) -> Result<Notice> {
        let (file, problem) = match error {
            Error::Bad { file, problem, .. } if self.options.skip_bad => (file, problem),
            Error::Unsuitable { file, problem } if self.options.skip_bad && !origin.is_named => {
                (file, problem)
            }
            error => return Err(error),
        };
        Ok(Notice::Skipped {
            file,
            line: None,
            cause: problem.to_string(),
        })
    }
}

/// `^`, `$` and `.` know lines, however they end.
fn compile(pattern: &str) -> Result<Regex, Problem> {
    let regex = RegexBuilder::new(pattern)
        .multi_line(true)
        .crlf(true)
        .build();
    let regex = regex.map_err(|error| Problem::BadPattern(error.to_string()))?;
    let has_names = regex.capture_names().any(|name| name.is_some());
    has_names.then_some(regex).ok_or(Problem::NoGroups)
}
