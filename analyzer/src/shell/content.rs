//! The bytes that flow through a pipe or into a file.

use std::path::PathBuf;
use std::sync::Arc;

use super::word::{self, DOWNLOAD, OUTPUT};

const MAX_EDITED_BYTES: usize = 4 << 20;
const MAX_REPLACEMENTS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    pub(super) chunks: Vec<Chunk>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Chunk {
    /// Text that the command shows. It may have unknown parts.
    Text(Arc<str>),
    /// The content of a file at that moment.
    File(PathBuf),
    /// The same after replacements: the old text, the new one, and how many times at most.
    Edited(PathBuf, Arc<[(String, String, usize)]>),
    /// A program's output.
    Unknown(char),
}

impl Content {
    /// The bytes, if the command shows them. `read` gives the content of a file. A variable of unknown value inside
    /// shown text becomes a plain name, so that the text around it can still be judged.
    pub fn bytes(&self, mut read: impl FnMut(&PathBuf) -> Option<Vec<u8>>) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for chunk in &self.chunks {
            match chunk {
                Chunk::Text(text) if word::is_known(text) => bytes.extend_from_slice(text.as_bytes()),
                Chunk::Text(text) if text.trim().chars().all(word::is_marker) => return None,
                Chunk::Text(text) => bytes.extend_from_slice(text.replace(word::is_marker, "value").as_bytes()),
                Chunk::File(path) => bytes.extend(read(path)?),
                Chunk::Edited(path, replacements) => {
                    let mut text = String::from_utf8(read(path)?).ok()?;
                    for (old, new, most) in replacements.iter() {
                        let growth = text.matches(old.as_str()).take(*most).count() * new.len();
                        text = (text.len() + growth < MAX_EDITED_BYTES).then(|| text.replacen(old, new, *most))?;
                    }
                    bytes.extend(text.into_bytes());
                }
                Chunk::Unknown(_) => return None,
            }
        }
        Some(bytes)
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    pub(super) fn text(text: impl Into<Arc<str>>) -> Self {
        Self { chunks: vec![Chunk::Text(text.into())] }
    }

    pub(super) fn unknown(marker: char) -> Self {
        Self { chunks: vec![Chunk::Unknown(marker)] }
    }

    /// A file's content with one more replacement.
    pub(super) fn replaced(&self, old: &str, new: &str, most: usize) -> Option<Self> {
        let (path, earlier) = match &self.chunks[..] {
            [Chunk::File(path)] => (path, &[][..]),
            [Chunk::Edited(path, earlier)] if earlier.len() < MAX_REPLACEMENTS => (path, &earlier[..]),
            _ => return None,
        };
        let all = earlier.iter().cloned().chain([(old.to_owned(), new.to_owned(), most)]).collect();
        (word::is_known(old) && word::is_known(new)).then(|| Self { chunks: vec![Chunk::Edited(path.clone(), all)] })
    }

    pub(super) fn append(&mut self, other: Content) {
        self.chunks.extend(other.chunks);
    }

    pub(super) fn size(&self) -> usize {
        self.chunks.iter().map(|chunk| if let Chunk::Text(text) = chunk { 16 + text.len() } else { 16 }).sum()
    }

    pub(super) fn is_download(&self) -> bool {
        self.chunks.iter().any(|chunk| match chunk {
            Chunk::Text(text) => !word::is_known(text) && text.contains(DOWNLOAD),
            Chunk::File(_) | Chunk::Edited(..) => false,
            Chunk::Unknown(marker) => *marker == DOWNLOAD,
        })
    }

    /// The content as the text of a word.
    pub(super) fn flatten(&self) -> String {
        let mut flat = String::new();
        for chunk in &self.chunks {
            match chunk {
                Chunk::Text(text) => flat.push_str(text),
                Chunk::File(_) | Chunk::Edited(..) => flat.extend([OUTPUT, '\n']),
                Chunk::Unknown(marker) => flat.extend([*marker, '\n']),
            }
        }
        flat
    }
}
