//! The encoding of a folder's small files, for those that are too short to be judged alone.

use super::Listed;
use super::folder::FolderFile;

use crate::decode::encoding;

/// At most so many of a folder's files are read, and only those up to this size.
const MOST_FILES: usize = 64;
const LARGEST: u64 = 4 << 10;

/// Gives each folder that has a small file the detector's answer for the small files around the first such.
pub(super) fn share_encodings(listed: &[Listed]) {
    for (place, file) in listed
        .iter()
        .enumerate()
        .filter_map(|(place, listed)| Some((place, in_folder(listed)?)))
    {
        if file.stamp.size() <= LARGEST {
            let around = listed[place.saturating_sub(MOST_FILES / 2)..]
                .iter()
                .take(MOST_FILES);
            let neighbours = around
                .filter_map(in_folder)
                .filter(|other| other.is_beside(file));
            // A file that cannot be read fails in its own turn.
            let small = neighbours
                .filter(|file| file.stamp.size() <= LARGEST)
                .filter_map(|file| file.location().read().ok());
            file.usual_encoding()
                .get_or_init(|| encoding::of_neighbours(small));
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
