//! What two versions of a text have in common at either end.

/// Whole blocks are compared first, which is many times faster than bytes.
const BLOCK: usize = 128;

/// The lengths of the common start and, in what is left, of the common end.
pub(crate) fn common_ends(a: &str, b: &str) -> (usize, usize) {
    let start = common_start(a.as_bytes(), b.as_bytes());
    (start, common_end(&a.as_bytes()[start..], &b.as_bytes()[start..]))
}

pub(crate) fn common_start(a: &[u8], b: &[u8]) -> usize {
    let blocks = BLOCK * a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count()
}

pub(crate) fn common_end(a: &[u8], b: &[u8]) -> usize {
    let blocks = BLOCK * a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[..a.len() - blocks], &b[..b.len() - blocks]);
    blocks + a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}
