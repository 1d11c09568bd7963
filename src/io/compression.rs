//! Unpacks gzip, bzip2, xz and Zstandard files, which are recognised by their first bytes.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::GzDecoder;
use infer::archive::{is_bz2, is_gz, is_xz, is_zst};
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::FrameDecoderError::ReadFrameHeaderError;
use ruzstd::decoding::errors::ReadFrameHeaderError::SkipFrame;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// The size of the buffer in front of each source of bytes.
pub(super) const BUFFER_BYTES: usize = 1 << 16;
/// Any file may unpack to this many bytes.
const FREE_BYTES: u64 = 32_000_000;
/// Beyond that, it may grow by at most this factor. Corpora grow about 4 times, and k-best lists up to 50.
const MAX_GROWTH: u64 = 200;
/// The memory that an xz file may ask for, in kibibytes. The strongest preset needs a quarter of it.
const MAX_XZ_MEMORY: u32 = 260 << 10;

/// A buffered source of bytes.
pub(super) type Source = Box<dyn BufRead + Send>;

/// Returns the unpacked bytes of `source`, or its own bytes if it is not compressed.
pub(super) fn unpacked(source: impl Read + Send + 'static) -> io::Result<Source> {
    let packed_bytes = Arc::new(AtomicU64::new(0));
    let counted = Counted { source, count: packed_bytes.clone() };
    let mut source: Source = Box::new(BufReader::with_capacity(BUFFER_BYTES, counted));
    let (format, decoder): (_, Box<dyn Read + Send>) = match source.fill_buf()? {
        start if is_gz(start) => ("gzip", Box::new(GzipMembers(GzDecoder::new(source)))),
        start if is_bz2(start) => ("bzip2", Box::new(MultiBzDecoder::new(source))),
        start if is_xz(start) => ("xz", Box::new(XzReader::new_mem_limit(source, true, MAX_XZ_MEMORY))),
        start if is_zst(start) => {
            ("Zstandard", Box::new(ZstandardFrames { source, decoder: FrameDecoder::new() }))
        }
        _ => return Ok(source),
    };
    let unpacker = Unpacker { format, decoder, packed_bytes, unpacked_bytes: 0 };
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, unpacker)))
}

/// Counts the bytes that are read from a source.
struct Counted<R> {
    source: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.count.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

/// Words a decoder's errors for the user, and stops a small file that would fill the memory.
struct Unpacker {
    format: &'static str,
    decoder: Box<dyn Read + Send>,
    packed_bytes: Arc<AtomicU64>,
    unpacked_bytes: u64,
}

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let format = self.format;
        let length = self.decoder.read(buffer).map_err(|error| match error.kind() {
            _ if error.raw_os_error().is_some() => error,
            io::ErrorKind::UnexpectedEof => invalid(format!("the {format} file is cut short")),
            _ => invalid(format!("the {format} file is damaged or cut short ({error})")),
        })?;
        self.unpacked_bytes += length as u64;
        if self.unpacked_bytes > FREE_BYTES + MAX_GROWTH * self.packed_bytes.load(Ordering::Relaxed) {
            return Err(invalid(format!(
                "the {format} file unpacks to more than {MAX_GROWTH} times its size; \
                 if that is intended, unpack it first"
            )));
        }
        Ok(length)
    }
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

/// Reads the members of a gzip file in turn. Like `gzip` itself, it allows zeros after a member.
struct GzipMembers(GzDecoder<Source>);

impl Read for GzipMembers {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let source = self.0.get_mut();
            while source.fill_buf()?.first() == Some(&0) {
                source.consume(1);
            }
            if source.fill_buf()?.is_empty() {
                return Ok(0);
            }
            let rest = self.0.reset(Box::new(io::empty()));
            self.0.reset(rest);
        }
    }
}

/// Reads the frames of a Zstandard file in turn, and compares their checksums.
struct ZstandardFrames {
    source: Source,
    decoder: FrameDecoder,
}

impl Read for ZstandardFrames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { source, decoder } = self;
        while decoder.can_collect() == 0 {
            if !decoder.is_finished() {
                decoder.decode_blocks(&mut *source, BlockDecodingStrategy::UptoBlocks(1)).map_err(invalid)?;
                continue;
            }
            if decoder
                .get_checksum_from_data()
                .is_some_and(|sum| Some(sum) != decoder.get_calculated_checksum())
            {
                return Err(invalid("wrong checksum"));
            }
            if source.fill_buf()?.is_empty() {
                return Ok(0);
            }
            match decoder.reset(&mut *source) {
                // Such a frame holds no text. Parallel compressors write them.
                Err(ReadFrameHeaderError(SkipFrame { length, .. })) => {
                    io::copy(&mut source.take(length.into()), &mut io::sink())?;
                }
                started => started.map_err(invalid)?,
            }
        }
        decoder.read(buffer)
    }
}
