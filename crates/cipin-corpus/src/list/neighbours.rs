//! The encoding of a folder's small files, for those that are too short to be judged alone.

use encoding_rs::Encoding;

use super::Listed;
use super::folder::FolderFile;
use crate::decode::binary::NotText;
use crate::decode::encoding::{self, SAMPLE};

/// At most so many of a folder's files are read, and only those up to this size.
const MOST_FILES: usize = 64;
const LARGEST: u64 = 4 << 10;

/// Gives each folder that has a very short file the detector's answer for the small files around the first such.
pub(super) fn share_encodings(listed: &[Listed]) {
    for (place, file) in listed
        .iter()
        .enumerate()
        .filter_map(|(place, listed)| Some((place, in_folder(listed)?)))
    {
        if file.stamp.size() < SAMPLE as u64 {
            let around = listed[place.saturating_sub(MOST_FILES / 2)..]
                .iter()
                .take(MOST_FILES);
            let neighbours = around
                .filter_map(in_folder)
                .filter(|other| other.is_beside(file));
            file.usual_encoding()
                .get_or_init(|| encoding_of(neighbours));
        }
    }
}

fn in_folder(listed: &Listed) -> Option<&FolderFile> {
    if let Listed::InFolder(file) = listed {
        Some(file)
    } else {
        None
    }
}

/// `None` if the files are mostly UTF-8, which needs no help.
fn encoding_of<'a>(files: impl Iterator<Item = &'a FolderFile>) -> Option<&'static Encoding> {
    let (mut sample, mut utf8_bytes) = (Vec::new(), 0);
    // A file that cannot be read fails in its own turn.
    let small = files
        .filter(|file| file.stamp.size() <= LARGEST)
        .filter_map(|file| file.location().read().ok());
    for text in small.filter(|text| !text.is_ascii() && NotText::of(text).is_none()) {
        match str::from_utf8(&text) {
            Ok(_) => utf8_bytes += text.len(),
            Err(_) => sample.extend(text.into_iter().chain([b'\n'])),
        }
        if sample.len().max(utf8_bytes) >= SAMPLE {
            break;
        }
    }
    (sample.len() > utf8_bytes).then(|| encoding::guess(&sample).ok())?
}
