//! The inputs, and the files that they hold.

mod folder;
pub(crate) mod names;
mod neighbours;
pub(crate) mod origin;
pub(crate) mod pipe;
pub(crate) mod source;

use cipin_storage::{Found, Kind, Location, Stamp};

use self::folder::{FolderFile, FolderListing};
use self::origin::Origin;
use crate::{Notice, Reader, Result, Source};

/// One thing that the listing found. There may be millions, so only the commonest kind is held inline.
pub(crate) enum Listed {
    InFolder(FolderFile),
    /// A file that the user named.
    Named(Box<(Origin, Location)>, Stamp),
    Notice(Box<Notice>),
    /// An input that can be read only once, and whose size is unknown.
    Once(Box<(Origin, Source)>),
}

impl Listed {
    /// Whether it is named as a PDF or Word file.
    pub fn is_document(&self) -> bool {
        match self {
            Self::InFolder(file) => names::is_document(file.name.as_encoded_bytes()),
            Self::Named(file, _) => names::is_document(file.0.name.as_bytes()),
            Self::Notice(_) | Self::Once(_) => false,
        }
    }
    /// The bytes of a file.
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::InFolder(FolderFile { stamp, .. }) | Self::Named(_, stamp) => Some(stamp.size()),
            Self::Notice(_) | Self::Once(_) => None,
        }
    }
}

/// The files of some inputs, in order.
pub struct Corpus {
    pub(crate) listed: Vec<Listed>,
}

impl Corpus {
    /// Lists the inputs. The folder `output` is left out, should it lie inside one of them.
    pub fn list(sources: Vec<Source>, reader: &Reader, output: Option<&Location>) -> Result<Self> {
        let output = output.map(Location::resolve).transpose()?;
        let mut listed = Vec::new();
        for (input, source) in sources.into_iter().enumerate() {
            let mut origin = Origin::new(input, &source.name(), true);
            let Some(Found {
                location,
                kind,
                stamp,
                ..
            }) = source.location().map(Found::at)
            else {
                listed.push(Listed::Once(Box::new((origin, source))));
                continue;
            };
            match kind? {
                Kind::File(_) => {
                    let folder =
                        location.with_path(location.path().parent().unwrap_or(location.path()));
                    origin.label = names::folder_name(&folder).into();
                    listed.push(Listed::Named(Box::new((origin, location)), stamp));
                }
                Kind::Folder => {
                    FolderListing {
                        reader,
                        input,
                        output: output.as_ref(),
                        listed: &mut listed,
                    }
                    .list(&location)?;
                }
                Kind::Stream => listed.push(Listed::Once(Box::new((origin, source)))),
            }
        }
        if reader.encoding.is_none() {
            neighbours::share_encodings(&listed);
        }
        listed.shrink_to_fit();
        Ok(Self { listed })
    }

    /// The bytes of all files as they are stored, unless an input is a stream.
    pub fn size(&self) -> Option<u64> {
        let has_stream = self
            .listed
            .iter()
            .any(|listed| matches!(listed, Listed::Once(_)));
        (!has_stream).then(|| self.listed.iter().filter_map(Listed::size).sum())
    }

    /// About how much memory the listing takes.
    pub fn bytes(&self) -> usize {
        let beyond_itself = |listed: &Listed| match listed {
            Listed::InFolder(file) => file.bytes(),
            _ => 256,
        };
        self.listed
            .iter()
            .map(|listed| size_of::<Listed>() + beyond_itself(listed))
            .sum()
    }
}
