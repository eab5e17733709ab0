//! The bytes of a file, in a buffer that the next file will use again.
//!
//! Fresh memory costs more than reading into it does.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Deref;
use std::path::Path;

use super::check_size;
use crate::syntax::limits::FILE_BYTES;

/// What a buffer holds beyond the size that its file reports.
const SPARE_BYTES: usize = 32 << 10;
/// A larger buffer is given back.
const LARGEST_KEPT_BUFFER: usize = 4 << 20;

thread_local! {
    /// There may be two, since the analysis of one file reads others.
    static SPARE_BUFFERS: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

pub struct Contents {
    buffer: Vec<u8>,
    length: usize,
}

impl Contents {
    /// Fails past the size limit.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let buffer = SPARE_BUFFERS.with_borrow_mut(Vec::pop).unwrap_or_default();
        let mut contents = Self { buffer, length: 0 };
        loop {
            if contents.length == contents.buffer.len() {
                contents.grow(file.metadata()?.len())?;
            }
            match file.read(&mut contents.buffer[contents.length..]) {
                Ok(0) => return check_size(contents.length).map(|()| contents),
                Ok(count) => contents.length += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }

    fn grow(&mut self, reported_size: u64) -> io::Result<()> {
        let reported = usize::try_from(reported_size).unwrap_or(usize::MAX);
        check_size(reported.max(self.length))?;
        // A device, or a file that is being written, has more bytes than it reports.
        let size = if reported < self.length { FILE_BYTES.min(2 * self.length) } else { reported };
        self.buffer.reserve_exact(size + SPARE_BYTES - self.length);
        self.buffer.resize(size + SPARE_BYTES, 0);
        Ok(())
    }
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        if self.buffer.len() <= LARGEST_KEPT_BUFFER {
            SPARE_BUFFERS.with_borrow_mut(|spares| spares.push(std::mem::take(&mut self.buffer)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_that_is_used_again_shows_only_its_own_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.py");
        for (byte, length) in [(b'a', 10), (b'b', 10 + SPARE_BYTES), (b'c', 200_000), (b'd', 0)] {
            let bytes = vec![byte; length];
            std::fs::write(&path, &bytes).unwrap();
            assert_eq!(*Contents::of(&path).unwrap(), bytes);
        }
    }

    #[cfg(unix)]
    #[test]
    fn an_endless_file_is_refused() {
        let error = Contents::of(Path::new("/dev/zero")).err().unwrap();
        assert!(error.to_string().contains("larger than the limit"));
    }
}
