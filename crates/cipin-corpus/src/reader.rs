use encoding_rs::Encoding;

use crate::decode::encoding;
use crate::list::names::Globs;
use crate::list::origin::Origin;
use crate::record::columns::Columns;
use crate::{Error, Notice, Options, Result};

/// [`Options`], checked and made ready. [`Split::read`](crate::Split::read) and the steps before it take one.
pub struct Reader {
    pub(crate) options: Options,
    pub(crate) columns: Columns,
    pub(crate) globs: Globs,
    pub(crate) encoding: Option<&'static Encoding>,
}

impl Reader {
    /// Refuses options that are wrong in themselves.
    pub fn new(options: Options) -> Result<Self> {
        let encoding = options
            .encoding
            .as_deref()
            .map(encoding::by_label)
            .transpose()?;
        Ok(Self {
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
