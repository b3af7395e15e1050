//! A file, a pipe or a buffer as blocks of whole lines of UTF-8.

use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::path::PathBuf;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::fault::Fault;
use crate::error::{Error, Result};
use crate::limits::MAX_LINE_BYTES;
use crate::refuse;
use crate::runtime::Job;

pub enum Source {
    Path(PathBuf),
    /// Standard input, after these bytes that were already taken from it.
    Stdin(Vec<u8>),
    Bytes(Vec<u8>),
}

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// Files that people may bring in place of text, by their first bytes.
const NOT_TEXT: [(&[u8], &str); 6] = [
    (
        b"PK\x03\x04",
        "a zip archive, a spreadsheet or a misnamed .npz file; unpack it or save it as CSV",
    ),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet; save it as CSV"),
    (b"PAR1\x15", "Parquet, which needs a name that ends in .parquet"),
    (b"BZh91AY", "compressed with bzip2; unpack it or use gzip"),
    (b"\xfd7zXZ", "compressed with xz; unpack it or use gzip"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it or use gzip"),
];

pub struct Blocks<'a> {
    reader: Box<dyn Read + Send + 'a>,
    /// The start of a line whose end has not been read.
    partial: Vec<u8>,
    block_bytes: usize,
    compressed: bool,
    /// The size of the file, or 0 if it is not known.
    pub size: usize,
    pub encoding: &'static Encoding,
    pub job: &'a Job,
}

impl<'a> Blocks<'a> {
    pub fn open(
        source: Source,
        encoding: Option<&str>,
        block_bytes: usize,
        job: &'a Job,
    ) -> Result<Self> {
        let encoding = encoding.map_or(Ok(UTF_8), find_encoding)?;
        let size = match &source {
            Source::Path(path) => path.metadata()?.len() as usize,
            _ => 0,
        };
        let mut reader: Box<dyn Read + Send> = match source {
            Source::Path(path) => Box::new(Watched::new(open_file(path)?, job)?),
            Source::Stdin(start) => {
                Box::new(Cursor::new(start).chain(Watched::new(stdin_file()?, job)?))
            }
            Source::Bytes(bytes) => Box::new(Cursor::new(bytes)),
        };
        let magic = peek(&mut reader, 8)?;
        if let Some((_, what)) = NOT_TEXT.iter().find(|(start, _)| magic.starts_with(start)) {
            refuse!("this is not text: it is {what}");
        }
        let compressed = magic.starts_with(GZIP_MAGIC);

        if compressed {
            reader = Box::new(MultiGzDecoder::new(reader));
        }
        let start = peek(&mut reader, 3).map_err(|error| explain(error, compressed))?;
        let encoding = Encoding::for_bom(&start).map_or(encoding, |(encoding, _)| encoding);
        // UTF-8 passes through untouched, so that a bad byte can be reported with its line.
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding((encoding != UTF_8).then_some(encoding))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(reader);
        // Asked for only a few bytes, the decoder can lose the end of the text.
        let reader = Box::new(BufReader::new(decoder));
        Ok(Self { reader, partial: Vec::new(), block_bytes, compressed, size, encoding, job })
    }

    /// About `size` bytes of whole lines, up to the size of a block; none at the end. A line past
    /// the limit comes back unfinished, for [`check_text`] to refuse.
    pub fn next_block(&mut self, size: usize) -> Result<Option<Vec<u8>>> {
        let (mut block, size) = (std::mem::take(&mut self.partial), size.min(self.block_bytes));
        while block.len() <= MAX_LINE_BYTES {
            self.job.check()?;
            let searched = block.len().saturating_sub(1);
            block.reserve(size);
            let read = self.reader.by_ref().take(size as u64).read_to_end(&mut block);
            if read.map_err(|error| explain(error, self.compressed))? == 0 {
                break;
            }
            // A final CR may be half of a CRLF.
            let end = block.len() - usize::from(block.ends_with(b"\r"));
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', &block[searched..end]) {
                self.partial = block.split_off(searched + last + 1);
                break;
            }
        }
        Ok((!block.is_empty()).then_some(block))
    }

    /// Puts back the end of what has been handed out.
    pub fn unread(&mut self, text: &[u8]) {
        put_back(&mut self.reader, [text, &std::mem::take(&mut self.partial)].concat());
    }
}

/// The first bytes, which the reader will give again.
fn peek<'a>(reader: &mut Box<dyn Read + Send + 'a>, count: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    reader.by_ref().take(count).read_to_end(&mut start)?;
    put_back(reader, start.clone());
    Ok(start)
}

fn put_back<'a>(reader: &mut Box<dyn Read + Send + 'a>, bytes: Vec<u8>) {
    let rest = std::mem::replace(reader, Box::new(io::empty()));
    *reader = Box::new(Cursor::new(bytes).chain(rest));
}

fn explain(error: io::Error, compressed: bool) -> Error {
    if compressed && error.raw_os_error().is_none() {
        return Error::Input(format!("the gzip data is cut off or damaged ({error})"));
    }
    error.into()
}

/// Refuses what did not decode, what is not text, and a line past the limit.
pub fn check_text(text: &[u8], encoding: &'static Encoding) -> std::result::Result<(), Fault> {
    let mut bad = str::from_utf8(text).err().map(|error| error.valid_up_to());
    if encoding != UTF_8 {
        bad = bad.or_else(|| memchr::memmem::find(text, "\u{fffd}".as_bytes()));
    }
    let too_long = |line: &[u8]| line.len() > MAX_LINE_BYTES;
    if text.len() > MAX_LINE_BYTES
        && let Some(line) = text.split(|byte| b"\r\n".contains(byte)).find(|line| too_long(line))
    {
        let message = format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes");
        return Err(Fault::at(text, line.as_ptr().addr() - text.as_ptr().addr(), message));
    }
    if let Some(at) = memchr::memchr(0, &text[..bad.unwrap_or(text.len())]) {
        let message = "there is a NUL byte, so this is an archive, a damaged file, or UTF-16 text \
                       that needs --encoding utf-16le";
        return Err(Fault::at(text, at, message.into()));
    }
    bad.map_or(Ok(()), |at| {
        let name = encoding.name();
        let message =
            format!("the text is not {name}; name its encoding, such as --encoding windows-1252");
        Err(Fault::at(text, at, message))
    })
}

/// Takes Python's spellings, such as `latin-1` and `utf_8_sig`, as well as the web's.
fn find_encoding(name: &str) -> Result<&'static Encoding> {
    let label = name.to_lowercase().replace('_', "-").replace("-sig", "");
    let label = match label.replace('-', "").as_str() {
        "utf16" | "utf16le" => "utf-16le",
        "utf16be" => "utf-16be",
        "macroman" => "macintosh",
        "cp932" => "shift_jis",
        _ => &label,
    };
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    match find(label).or_else(|| find(&label.replace('-', ""))) {
        Some(encoding) => Ok(encoding),
        None => refuse!("--encoding {name} is unknown; try utf-8, utf-16 or windows-1252"),
    }
}

/// A file that reports progress, and that gives up waiting for a pipe when the job is cancelled.
struct Watched<'a> {
    file: File,
    job: &'a Job,
    is_regular: bool,
    /// A terminal would wait for more after its end.
    has_ended: bool,
}

impl<'a> Watched<'a> {
    fn new(file: File, job: &'a Job) -> io::Result<Self> {
        let metadata = file.metadata()?;
        job.expect(metadata.len());
        Ok(Self { file, job, is_regular: metadata.is_file(), has_ended: false })
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended {
            self.job.check().map_err(io::Error::other)?;
            if self.is_regular || has_input(&self.file) {
                match self.file.read(buffer) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                    Err(error) => return Err(error),
                    Ok(count) => {
                        self.has_ended = count == 0 && !buffer.is_empty();
                        self.job.advance(count as u64);
                        return Ok(count);
                    }
                }
            }
        }
        Ok(0)
    }
}

/// Waits a moment for input, or for its end.
#[cfg(unix)]
fn has_input(file: &File) -> bool {
    use std::os::fd::AsRawFd;
    let mut request = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer is to one live `pollfd`, as the count says.
    unsafe { libc::poll(&mut request, 1, 50) > 0 }
}

/// On Windows, Ctrl-C itself ends a read from the console, and stops the other end of a pipe.
#[cfg(not(unix))]
fn has_input(_: &File) -> bool {
    true
}

fn open_file(path: PathBuf) -> io::Result<File> {
    let mut options = File::options();
    // Opening a named pipe would wait for its writer, deaf to Ctrl-C.
    #[cfg(target_os = "linux")]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options.read(true).open(path)
}

fn stdin_file() -> io::Result<File> {
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    copy.map(File::from)
}
